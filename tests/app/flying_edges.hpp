// VTK's Flying Edges: an independent oracle for the tests, and the CPU baseline for the benchmark.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/core/volume_view.hpp"

namespace inkvis {

/// With normals, on host samples, at a level in stored units. VTK runs on TBB, whose limit on threads it obeys.
MeshSize flying_edges(const VolumeView& volume, double level);

}  // namespace inkvis
