// A mesh as the plain arrays that other libraries take.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// In the device's memory, with three entries for each vertex or triangle. One that is null is left out.
struct MeshArrays {
  Float3* positions = nullptr;
  /// Of unit length, and pointing outward.
  Float3* normals = nullptr;
  Int3* faces = nullptr;
};

/// Which side sees a triangle's corners go counter-clockwise.
enum class Facing { outward, inward };

/// Writes them in world space, and returns when they are there.
void write_arrays(Device& device, const MeshSpan& mesh, const Geometry& geometry, const MeshArrays& arrays,
                  Facing facing = Facing::outward);

}  // namespace inkvis
