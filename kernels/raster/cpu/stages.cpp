// The rasteriser on the CPU. Triangles are sorted into strips of the picture, and one thread then draws and shades a
// strip within its cache, with no atomics.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "inkvis/raster/cpu/strip_shading.hpp"
#include "inkvis/raster/stages.hpp"

namespace inkvis::raster {
namespace {

/// Of samples. At 1920 pixels across, their keys take 480 KiB.
constexpr int kStripRows = 32;
/// The most samples in a triangle's bounds that are tested one by one.
constexpr int kMostTests = 48;

class CpuStages final : public Stages {
 public:
  explicit CpuStages(Device& device) : device_(device) {}

  void draw(const Shader& shader, bool /*may_spoil*/, RasterReport& report) override {
    const int width = report.film.width;
    const Strip whole{width, {0, report.film.height * kSamples}};
    report.strips = divide_up(whole.rows.end, kStripRows);
    for (Bins& bins : bins_) {
      for (std::vector<uint32_t>& bin : bins) bin.clear();
    }
    const bool translucent = std::ranges::any_of(shader.surfaces.all, is_translucent);
    std::atomic<uint64_t> bands = 0, fragments = 0;
    device_.on_threads([&] {
      for (int surface = 0; surface < kMaxSurfaces; ++surface) sort_into_bins(shader, whole, surface, report.strips);
      tbb::parallel_for(0, report.strips, [&](int number) {
        StripSamples& visible = visible_.local();
        const Strip strip{width, whole.rows.within({number * kStripRows, (number + 1) * kStripRows})};
        bands += draw_opaque(shader, strip, number, visible);
        visible.heads.clear();
        if (translucent) {
          bands += draw_translucent(shader, strip, number, visible);
          uint64_t own = 0;
          for (const PixelFragment& fragment : visible.fragments) own += fragment.samples();
          fragments += own;
        }
        shade_strip(shader, strip, visible, report.film);
      });
    });
    report.bands = bands;
    report.fragments = fragments;
    count_memory();
  }

 private:
  /// The triangles that one thread has found: for each strip, the opaque ones and then the translucent ones.
  using Bins = std::vector<std::vector<uint32_t>>;

  void sort_into_bins(const Shader& shader, const Strip& whole, int owner, size_t strips) {
    const RasterSurface& surface = shader.surfaces.all[owner];
    if (!is_opaque(surface) && !is_translucent(surface)) return;
    tbb::parallel_for(tbb::blocked_range<uint32_t>(0, surface.mesh.size.triangles, 4096), [&](const auto& range) {
      Bins& bins = bins_.local();
      bins.resize(2 * strips);
      for (uint32_t triangle = range.begin(); triangle < range.end(); ++triangle) {
        ClipPoint corners[3];
        project_triangle(shader.lens, surface.mesh, triangle, corners);
        const Run rows = set_up(corners, whole, 0).rows;
        for (int strip = rows.first / kStripRows; strip * kStripRows < rows.end; ++strip)
          bins[2 * strip + (is_opaque(surface) ? 0 : 1)].push_back(shader.surfaces.first_triangles[owner] + triangle);
      }
    });
  }

  /// Calls `put(sample, nearness, triangle)` for all that is in one bin. Returns how many triangles were large.
  template <class Put>
  uint64_t draw_bin(const Shader& shader, const Strip& strip, size_t bin, Put put) const {
    uint64_t large = 0;
    for (const Bins& bins : bins_) {
      if (bin >= bins.size()) continue;
      for (const uint32_t triangle : bins[bin]) {
        ClipPoint corners[3];
        shader.surfaces.project(shader.lens, triangle, corners);
        const auto put_own = [put, triangle](uint32_t sample, float nearness) { put(sample, nearness, triangle); };
        const SetUp found = set_up(corners, strip, kMostTests);
        if (found.is_small) {
          Edges<int32_t>(found.screen).draw_by_tests(strip, put_own);
        } else {
          draw_rows(corners, strip, found.rows, put_own);
          ++large;
        }
      }
    }
    return large;
  }

  uint64_t draw_opaque(const Shader& shader, const Strip& strip, size_t number, StripSamples& visible) const {
    visible.keys.assign(static_cast<size_t>(strip.width) * strip.rows.size(), 0);
    return draw_bin(shader, strip, 2 * number,
                    [keys = visible.keys.data()](uint32_t sample, float nearness, uint32_t triangle) {
                      keys[sample] = greater(keys[sample], key_of(nearness, triangle));
                    });
  }

  uint64_t draw_translucent(const Shader& shader, const Strip& strip, size_t number, StripSamples& visible) const {
    visible.heads.assign(visible.keys.size() / kSamples, Fragment::kNone);
    visible.fragments.clear();
    return draw_bin(
        shader, strip, 2 * number + 1,
        [keys = visible.keys.data(), heads = visible.heads.data(), &fragments = visible.fragments](
            uint32_t sample, float nearness, uint32_t triangle) {
          if (nearness <= nearness_in(keys[sample])) return;
          // One triangle is drawn at a time, so if it has a fragment here, that is the newest.
          uint32_t& head = heads[sample / kSamples];
          if (head == Fragment::kNone || fragments[head].triangle != triangle)
            fragments.push_back({{}, triangle, std::exchange(head, static_cast<uint32_t>(fragments.size()))});
          fragments[head].nearness[sample % kSamples] = nearness;
        });
  }

  void count_memory() {
    uint64_t bytes = 0;
    for (const Bins& bins : bins_) {
      for (const std::vector<uint32_t>& bin : bins) bytes += bin.capacity() * sizeof(uint32_t);
    }
    for (const auto& [keys, heads, fragments] : visible_)
      bytes += keys.capacity() * sizeof(uint64_t) + heads.capacity() * sizeof(uint32_t) +
               fragments.capacity() * sizeof(PixelFragment);
    share_.reset(bytes);
  }

  Device& device_;
  tbb::enumerable_thread_specific<Bins> bins_;
  tbb::enumerable_thread_specific<StripSamples> visible_;
  BudgetShare share_{&device_.budget(), MemoryBudget::Use::overhead};
};

}  // namespace

std::unique_ptr<Stages> make_cpu_stages(Device& device) { return std::make_unique<CpuStages>(device); }

}  // namespace inkvis::raster
