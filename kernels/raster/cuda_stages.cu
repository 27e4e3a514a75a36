// The rasteriser on a GPU: launches its kernels strip by strip, and finds room for their lists.
#include "inkvis/core/error.hpp"
#include "inkvis/raster/cuda_kernels.cuh"
#include "inkvis/raster/stages.hpp"

namespace inkvis::raster {
namespace {

struct ListCounts {
  uint64_t opaque_bands, translucent_bands;
  uint32_t pools[FragmentLists::kPools * FragmentLists::kCounterStride];
};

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

  void draw(const Shader& shader, int width, int height, RasterReport& report) override;

 private:
  /// Returns false if it may not have that much.
  bool make_room(const Needs& needs);
  /// Returns whether everything fitted in `needs`. If not, it raises them.
  bool draw_strip(const Shader& shader, const Strip& strip, Needs& needs, RasterReport& report);

  Device& device_;
  uint64_t least_room_;
  Buffer scratch_{device_.overhead_memory()};
  Buffer counts_{device_.overhead_memory()};
  Buffer host_counts_{device_.staging_memory()};
  /// The lists start each picture with the room that they had in the last.
  Needs last_needs_;
};

bool CudaStages::make_room(const Needs& needs) {
  if (needs.nodes >= Fragment::kNone) return false;
  if (needs.bytes() <= scratch_.size()) return true;
  if (needs.bytes() > least_room_ && needs.bytes() > (device_.available_bytes() + scratch_.size()) / 4) return false;
  scratch_.reserve(needs.bytes());
  return true;
}

bool CudaStages::draw_strip(const Shader& shader, const Strip& strip, Needs& needs, RasterReport& report) {
  auto* counts = counts_.reserve_for<ListCounts>(1);
  const NearestKeys nearest{scratch_.as<uint64_t>()};
  auto* bands = reinterpret_cast<BandList::Band*>(nearest.keys + needs.samples);
  auto* heads = reinterpret_cast<uint32_t*>(bands + needs.bands);
  FragmentLists lists{nearest};
  const Divider by_width(strip.width);

  device_.fill(counts, 0, sizeof(ListCounts));
  device_.fill(nearest.keys, 0, needs.samples * sizeof(uint64_t));
  find_visible(device_, shader, strip, nearest, {bands, needs.bands, &counts->opaque_bands}, is_opaque);
  if (needs.is_translucent) {
    lists = {nearest, heads, reinterpret_cast<Fragment*>(heads + needs.samples), counts->pools,
             static_cast<uint32_t>(needs.nodes / FragmentLists::kPools)};
    device_.fill(heads, 0xff, needs.samples * sizeof(uint32_t));
    find_visible(device_, shader, strip, lists, {bands, needs.bands, &counts->translucent_bands}, is_translucent);
    launch(device_, "shade and blend", needs.samples / kSamples,
           ShadePixel<true>{shader, strip, by_width, lists, report.film});
  } else {
    launch(device_, "shade", needs.samples / kSamples, ShadePixel<false>{shader, strip, by_width, lists, report.film});
  }

  // The one wait: only the counts cross, to tell whether the lists had room.
  auto* counted = host_counts_.reserve_for<ListCounts>(1);
  device_.copy(counted, counts, sizeof(ListCounts));
  uint64_t fragments = 0, fullest = 0;
  for (uint32_t pool = 0; pool < FragmentLists::kPools; ++pool) {
    fragments += counted->pools[pool * FragmentLists::kCounterStride];
    fullest = greater<uint64_t>(fullest, counted->pools[pool * FragmentLists::kCounterStride]);
  }
  const uint64_t most_bands = greater(counted->opaque_bands, counted->translucent_bands);
  if (most_bands <= needs.bands && fullest <= lists.pool_size) {
    report.bands += counted->opaque_bands + counted->translucent_bands;
    report.fragments += fragments;
    return true;
  }
  needs.bands = greater(needs.bands, with_headroom(most_bands));
  needs.nodes = greater(needs.nodes, with_headroom(fullest) * FragmentLists::kPools);
  return false;
}

void CudaStages::draw(const Shader& shader, int width, int height, RasterReport& report) {
  const uint64_t pixels = static_cast<uint64_t>(width) * height;
  const bool translucent = report.film.front != nullptr;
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
    } else if (draw_strip(shader, {width, {first * kSamples, (first + rows) * kSamples}}, needs, report)) {
      first += rows;
      ++report.strips;
    }
  }
  last_needs_ = needs;
}

}  // namespace

std::unique_ptr<Stages> make_cuda_stages(Device& device, uint64_t least_room) {
  return std::make_unique<CudaStages>(device, least_room);
}

}  // namespace inkvis::raster
