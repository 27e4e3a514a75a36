// The rasteriser on the CPU. Triangles are sorted into strips of the picture, and one thread then draws and shades a
// strip within its cache, with no atomics.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "inkvis/raster/pixel.hpp"
#include "inkvis/raster/stages.hpp"

namespace inkvis::raster {
namespace {

/// Of samples. At 1920 pixels across, their keys take 480 KiB.
constexpr int kStripRows = 32;
/// The most samples in a triangle's bounds that are tested one by one.
constexpr int kMostTests = 48;

/// Collects the points at which each triangle is to be shaded, so that it is set up once and they are shaded in
/// vectors.
class ShadingQueue {
 public:
  explicit ShadingQueue(const Shader& shader) : shader_(shader) {}

  /// By the next `flush`, `pixel` will have that share of the triangle's colour added.
  void add(uint32_t triangle, float x, float y, float share, Colour& pixel) {
    Entry& entry = entries_[triangle * 0x9e3779b9U >> (32 - kEntryBits)];
    if (entry.triangle != triangle) {
      shade(entry);
      entry.triangle = triangle;
      entry.facet = shader_.facet(triangle);
    } else if (entry.size > 0 && entry.pixels[entry.size - 1] == &pixel) {
      entry.shares[entry.size - 1] += share;
      return;
    } else if (entry.size == kPoints) {
      shade(entry);
    }
    entry.xs[entry.size] = x;
    entry.ys[entry.size] = y;
    entry.shares[entry.size] = share;
    entry.pixels[entry.size++] = &pixel;
  }

  void flush() {
    for (Entry& entry : entries_) shade(entry);
  }

 private:
  static constexpr int kEntryBits = 6;
  static constexpr int kPoints = 32;
  static constexpr int kLanes = 4;

  struct Entry {
    uint32_t triangle = UINT32_MAX;
    int size = 0;
    Facet facet{};
    float xs[kPoints]{}, ys[kPoints]{}, shares[kPoints]{};
    Colour* pixels[kPoints]{};
  };

  void shade(Entry& entry) const {
    if (entry.size == 0) return;
    float channels[3][kPoints];
    const auto shade_point = [&](int i, bool by_value) __attribute__((always_inline)) {
      const Float3 colour = shader_.shade(entry.facet, entry.xs[i], entry.ys[i], by_value);
      for (int channel = 0; channel < 3; ++channel) channels[channel][i] = colour[channel];
    };
    if (shader_.colouring == Colouring::by_value) {
      for (int i = 0; i < entry.size; ++i) shade_point(i, true);
    } else {
      for (int i = 0; i < divide_up(entry.size, kLanes) * kLanes; ++i) shade_point(i, false);
    }
    for (int i = 0; i < entry.size; ++i)
      *entry.pixels[i] =
          *entry.pixels[i] + Colour{{channels[0][i], channels[1][i], channels[2][i]}, 1} * entry.shares[i];
    entry.size = 0;
  }

  const Shader& shader_;
  Entry entries_[1 << kEntryBits];
};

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
    std::atomic<uint64_t> bands = 0, fragments = 0;
    device_.on_threads([&] {
      for (int surface = 0; surface < kMaxSurfaces; ++surface) sort_into_bins(shader, whole, surface, report.strips);
      tbb::parallel_for(0, report.strips, [&](int number) {
        Scratch& scratch = scratch_.local();
        const Strip strip{width, whole.rows.within({number * kStripRows, (number + 1) * kStripRows})};
        bands += find_visible(shader, strip, number, report.film.front != nullptr, scratch);
        fragments += scratch.fragments.size();
        shade(shader, strip, scratch, report.film);
      });
    });
    report.bands = bands;
    report.fragments = fragments;
    count_memory();
  }

 private:
  /// The triangles that one thread has found: for each strip, the opaque ones and then the translucent ones.
  using Bins = std::vector<std::vector<uint32_t>>;

  struct Scratch {
    std::vector<uint64_t> keys;
    std::vector<uint32_t> heads;
    std::vector<Fragment> fragments;
  };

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

  uint64_t find_visible(const Shader& shader, const Strip& strip, size_t number, bool has_translucent,
                        Scratch& scratch) const {
    const size_t samples = static_cast<size_t>(strip.width) * strip.rows.size();
    scratch.keys.assign(samples, 0);
    scratch.fragments.clear();
    uint64_t* keys = scratch.keys.data();
    const uint64_t large =
        draw_bin(shader, strip, 2 * number, [keys](uint32_t sample, float nearness, uint32_t triangle) {
          keys[sample] = greater(keys[sample], key_of(nearness, triangle));
        });
    if (!has_translucent) return large;
    scratch.heads.assign(samples, Fragment::kNone);
    return large +
           draw_bin(shader, strip, 2 * number + 1,
                    [keys, &scratch](uint32_t sample, float nearness, uint32_t triangle) {
                      if (nearness <= nearness_in(keys[sample])) return;
                      const auto place = static_cast<uint32_t>(scratch.fragments.size());
                      scratch.fragments.push_back({nearness, triangle, std::exchange(scratch.heads[sample], place)});
                    });
  }

  static void shade(const Shader& shader, const Strip& strip, const Scratch& scratch, const Film& film) {
    ShadingQueue queue(shader);
    size_t sample = 0, pixel = static_cast<size_t>(strip.rows.first / kSamples) * strip.width;
    for (int first_row = strip.rows.first; first_row < strip.rows.end; first_row += kSamples) {
      for (int column = 0; column < strip.width; ++column, ++pixel, sample += kSamples) {
        const PixelSamples samples{column,
                                   first_row,
                                   pixel,
                                   &scratch.keys[sample],
                                   film.front != nullptr ? &scratch.heads[sample] : nullptr,
                                   scratch.fragments.data()};
        CutPixel cut = cut_in(shader, samples);
        describe_pixel(shader, samples, cut.first_seen, film);
        film.colours[pixel] = cut.back;
        if (film.front != nullptr) film.front[pixel] = cut.front;
        for (int i = 0; film.front != nullptr && i < kSamples; ++i) {
          if (samples.heads[i] == Fragment::kNone || cut.shares[i] == 0) continue;
          cut.shares[i] *= blend_layers(
              shader.surfaces, samples.fragments, samples.heads[i], [&](uint32_t triangle, int /*layer*/, float share) {
                queue.add(triangle, samples.x(i), samples.y(i), share * cut.shares[i], film.front[pixel]);
              });
        }
        group_samples(samples.keys, cut.shares, column, first_row,
                      [&](uint32_t triangle, float x, float y, float share) {
                        queue.add(triangle, x, y, share, film.colours[pixel]);
                      });
      }
    }
    queue.flush();
  }

  void count_memory() {
    uint64_t bytes = 0;
    for (const Bins& bins : bins_) {
      for (const std::vector<uint32_t>& bin : bins) bytes += bin.capacity() * sizeof(uint32_t);
    }
    for (const auto& [keys, heads, fragments] : scratch_)
      bytes += keys.capacity() * sizeof(uint64_t) + heads.capacity() * sizeof(uint32_t) +
               fragments.capacity() * sizeof(Fragment);
    share_.reset(bytes);
  }

  Device& device_;
  tbb::enumerable_thread_specific<Bins> bins_;
  tbb::enumerable_thread_specific<Scratch> scratch_;
  BudgetShare share_{&device_.budget(), MemoryBudget::Use::overhead};
};

}  // namespace

std::unique_ptr<Stages> make_cpu_stages(Device& device) { return std::make_unique<CpuStages>(device); }

}  // namespace inkvis::raster
