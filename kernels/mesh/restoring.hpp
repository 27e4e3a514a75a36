// Gives each piece of a mesh whose vertices have moved the volume that it had before.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/mesh/rings.hpp"

namespace inkvis {

/// `from` plus `way`, but for any coordinate that would reach a face of the box.
INKVIS_HD Float3 moved_within(Box box, Float3 from, Float3 way) {
  Float3 to = from + way;
  INKVIS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (!(to[axis] > static_cast<float>(box.low[axis]) && to[axis] < static_cast<float>(box.high[axis])))
      to[axis] = from[axis];
  }
  return to;
}

/// Offsets each closed piece of `moved` along its normals, but not on the faces of `box`, until it holds what it does
/// in `mesh`. Then writes it there, with new normals. A piece that cannot be brought within 0.5% is left as it was. If
/// this throws TooLarge, all are.
void restore_volumes(Device& device, const MeshSpan& mesh, Vertex* moved, RingsView rings, const Geometry& geometry,
                     Box box);

}  // namespace inkvis
