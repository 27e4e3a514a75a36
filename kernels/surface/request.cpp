#include "inkvis/surface/request.hpp"

#include <string>

#include "inkvis/core/error.hpp"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::surface {

void require_aligned(const VolumeView& volume) {
  if (reinterpret_cast<uintptr_t>(volume.samples) % size_of(volume.type) == 0) return;
  throw Error("the address of the " + std::string(name_of(volume.type)) +
              " samples is not a multiple of their size; copy them to aligned memory");
}

void require_addressable(MeshSize size) {
  if (kMaxMeshSize.holds(size)) return;
  throw TooLarge("this level gives " + std::to_string(size.triangles) + " triangles, more than one mesh can hold (" +
                     std::to_string(kMaxMeshSize.triangles) + ")",
                 {Shortage::Kind::mesh, size.bytes()});
}

bool index_pays(const SurfaceRequest& request, const StoredLevel& level) {
  return request.index != nullptr &&
         (request.always_use_index || request.index->mixed_share(RangeTest(level)) <= tuning::kMaxMixedShare);
}

}  // namespace inkvis::surface
