#include "inkvis/surface/request.hpp"

#include <string>

#include "inkvis/core/error.hpp"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::surface {

void require_addressable(MeshSize size) {
  if (kMaxMeshSize.holds(size)) return;
  throw TooLarge("this level gives " + std::to_string(size.triangles) + " triangles, more than one mesh can hold (" +
                 std::to_string(kMaxMeshSize.triangles) + "); try another level, --crop or --bin");
}

bool index_pays(const SurfaceRequest& request, const StoredLevel& level) {
  return request.index != nullptr && request.index->mixed_share(RangeTest(level)) <= tuning::kMaxMixedShare;
}

}  // namespace inkvis::surface
