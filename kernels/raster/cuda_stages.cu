// The rasteriser on a GPU: launches its kernels strip by strip, and finds room for their lists.
#include "inkvis/core/error.hpp"
#include "inkvis/raster/cuda_kernels.cuh"
#include "inkvis/raster/stages.hpp"

namespace inkvis::raster {
namespace {

/// The first two stages, for the surfaces that are `wanted`.
template <class Target, class Wanted>
void find_visible(Device& device, const Shader& shader, const Strip& strip, const Target& target, const BandList& list,
                  Wanted wanted) {
  const Surfaces& surfaces = shader.surfaces;
  for (int i = 0; i < kMaxSurfaces; ++i) {
    if (!wanted(surfaces.all[i])) continue;
    for_each(
        device, "set up triangles", surfaces.all[i].mesh.size.triangles,
        SetUpTriangle<Target>{shader.lens, strip, surfaces.all[i].mesh, surfaces.first_triangles[i], target, list});
  }
  launch(device, "draw bands", DrawBands<Target>::kWarps * BandList::kRows,
         DrawBands<Target>{shader.lens, strip, surfaces, target, list});
}

/// What one strip takes.
struct Needs {
  uint64_t samples = 0;
  bool is_translucent = false;
  uint64_t bands = 0;
  uint64_t nodes = 0;

  uint64_t bytes() const {
    return samples * sizeof(uint64_t) + bands * sizeof(BandList::Band) +
           (is_translucent ? samples * sizeof(uint32_t) + nodes * sizeof(Fragment) : 0);
  }
};

class CudaStages final : public Stages {
 public:
  CudaStages(Device& device, uint64_t least_room) : device_(device), least_room_(least_room) {}

  void draw(const Shader& shader, bool may_spoil, RasterReport& report) override;
  bool finish(RasterReport& report) override;

 private:
  /// Returns false if it may not have that much.
  bool make_room(const Needs& needs);
  void enqueue_strip(const Shader& shader, const Strip& strip, const Needs& needs, const Film& film);
  /// Waits for that strip, and returns whether everything fitted in `needs`. If not, it raises them.
  bool count_strip(Needs& needs, RasterReport& report);

  Device& device_;
  uint64_t least_room_;
  Buffer scratch_{device_.overhead_memory()};
  Buffer counts_{device_.overhead_memory()};
  Buffer host_counts_{device_.staging_memory()};
  /// The lists start each picture with the room that they had in the last.
  Needs last_needs_;
  bool is_under_way_ = false;
};

bool CudaStages::make_room(const Needs& needs) {
  if (needs.nodes >= Fragment::kNone) return false;
  if (needs.bytes() <= scratch_.size()) return true;
  if (needs.bytes() > least_room_ && needs.bytes() > (device_.available_bytes() + scratch_.size()) / 4) return false;
  scratch_.reserve(needs.bytes());
  return true;
}

void CudaStages::enqueue_strip(const Shader& shader, const Strip& strip, const Needs& needs, const Film& film) {
  auto* counts = counts_.reserve_for<ListCounts>(1);
  const NearestKeys nearest{scratch_.as<uint64_t>()};
  auto* bands = reinterpret_cast<BandList::Band*>(nearest.keys + needs.samples);
  auto* heads = reinterpret_cast<uint32_t*>(bands + needs.bands);
  FragmentLists lists{nearest};
  const auto shade = [&]<bool kTranslucent>(const char* name, std::bool_constant<kTranslucent>) {
    const Divider by_width(strip.width);
    const uint64_t pixels = needs.samples / kSamples;
    if (shader.cut.points != nullptr || film.ids != nullptr)
      return launch(device_, name, pixels, ShadePixel<kTranslucent, true>{shader, strip, by_width, lists, film});
    if (kTranslucent && film.sheets.counts != nullptr)
      return launch(device_, name, pixels, ShadePixel<true, false, true>{shader, strip, by_width, lists, film});
    launch(device_, name, pixels, ShadePixel<kTranslucent, false>{shader, strip, by_width, lists, film});
  };

  device_.fill(counts, 0, sizeof(ListCounts));
  device_.fill(nearest.keys, 0, needs.samples * sizeof(uint64_t));
  find_visible(device_, shader, strip, nearest, {bands, needs.bands, &counts->opaque_bands}, is_opaque);
  if (needs.is_translucent) {
    lists = {nearest, heads, reinterpret_cast<Fragment*>(heads + needs.samples), counts->pools,
             static_cast<uint32_t>(needs.nodes / FragmentLists::kPools)};
    device_.fill(heads, 0xff, needs.samples * sizeof(uint32_t));
    find_visible(device_, shader, strip, lists, {bands, needs.bands, &counts->translucent_bands}, is_translucent);
    shade("shade and blend", std::true_type{});
  } else {
    shade("shade", std::false_type{});
  }
  launch(device_, "check room", FragmentLists::kPools,
         CheckRoom{shader.surfaces, counts, needs.bands, lists.pool_size});
  device_.start_copy(host_counts_.reserve_for<ListCounts>(1), counts, sizeof(ListCounts));
}

bool CudaStages::count_strip(Needs& needs, RasterReport& report) {
  // The one wait: only the counts cross, to tell whether the lists had room.
  device_.wait();
  const auto* counted = host_counts_.as<ListCounts>();
  uint64_t fragments = 0, fullest = 0;
  for (uint32_t pool = 0; pool < FragmentLists::kPools; ++pool) {
    fragments += counted->pools[pool * FragmentLists::kCounterStride];
    fullest = greater<uint64_t>(fullest, counted->pools[pool * FragmentLists::kCounterStride]);
  }
  const uint64_t most_bands = greater(counted->opaque_bands, counted->translucent_bands);
  if (most_bands <= needs.bands && fullest <= needs.nodes / FragmentLists::kPools) {
    report.bands += counted->opaque_bands + counted->translucent_bands;
    report.fragments += fragments;
    ++report.strips;
    return true;
  }
  needs.bands = greater(needs.bands, with_headroom(most_bands));
  needs.nodes = greater(needs.nodes, with_headroom(fullest) * FragmentLists::kPools);
  return false;
}

void CudaStages::draw(const Shader& shader, bool may_spoil, RasterReport& report) {
  const int width = report.film.width, height = report.film.height;
  const uint64_t pixels = report.film.pixels();
  is_under_way_ = false;
  const bool translucent = report.film.front != nullptr || report.film.sheets.counts != nullptr;
  // A first guess for the lists, which saves most pictures from being drawn twice.
  Needs needs{0, translucent, greater(last_needs_.bands, pixels / 16),
              greater(last_needs_.nodes, translucent ? 4 * pixels : 0)};
  for (int first = 0, most_rows = height; first < height;) {
    const int rows = lesser(most_rows, height - first);
    needs.samples = static_cast<uint64_t>(width) * rows * kSamples;
    if (!make_room(needs)) {
      if (rows == 1)
        throw TooLarge("there is no room to draw so many layers of triangles", {Shortage::Kind::mesh, needs.bytes()});
      most_rows = divide_up(rows, 2);
      needs.bands /= 2;
      needs.nodes /= 2;
      continue;
    }
    enqueue_strip(shader, {width, {first * kSamples, (first + rows) * kSamples}}, needs, report.film);
    is_under_way_ = may_spoil && rows == height;
    if (is_under_way_ || count_strip(needs, report)) first += rows;
  }
  last_needs_ = needs;
  if (may_spoil) report.film.is_spoiled = &counts_.as<ListCounts>()->is_spoiled;
}

bool CudaStages::finish(RasterReport& report) {
  if (std::exchange(is_under_way_, false)) count_strip(last_needs_, report);
  return report.film.is_spoiled == nullptr || host_counts_.as<ListCounts>()->is_spoiled == 0;
}

}  // namespace

std::unique_ptr<Stages> make_cuda_stages(Device& device, uint64_t least_room) {
  return std::make_unique<CudaStages>(device, least_room);
}

}  // namespace inkvis::raster
