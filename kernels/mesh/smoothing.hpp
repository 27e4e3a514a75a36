// Takes the steps of the voxels out of a mesh, and leaves its volume.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/progress.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Moves the vertices of a mesh in the device's memory, and renews their normals. Each closed piece keeps its volume
/// within 0.5%. Vertices stay within `box`; caps and open borders stay on their planes. The result is the same on every
/// run. If it throws TooLarge or Cancelled, the mesh is as it was.
void smooth_in_place(Device& device, const MeshSpan& mesh, const Geometry& geometry, Box box, int passes,
                     Progress& progress);

}  // namespace inkvis
