// Fewer triangles for the same shape.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "mesh/host_mesh.hpp"

namespace inkvis {

/// Collapses edges by quadric error in world space, down to `triangles` or as near as it can get.
void simplify(HostMesh& mesh, uint64_t triangles, const Geometry& geometry, Progress& progress);

}  // namespace inkvis
