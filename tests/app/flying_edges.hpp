// VTK's Flying Edges: an independent oracle for the tests, and the CPU baseline for the benchmark.
#pragma once

#include <vector>

#include "inkvis/core/mesh.hpp"
#include "inkvis/core/volume_view.hpp"

namespace inkvis {

struct OracleVertex {
  Double3 position, normal;
};

/// With normals, on host samples, at a level in stored units. VTK runs on TBB, whose limit on threads it obeys.
/// Its vertices are added to `vertices`, unless that is null.
MeshSize flying_edges(const VolumeView& volume, double level, std::vector<OracleVertex>* vertices = nullptr);

}  // namespace inkvis
