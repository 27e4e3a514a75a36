// Takes the surface out of the cells that a file marks as no data.
#pragma once

#include "inkvis/core/bit_grid.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Removes the triangles in `hidden` cells, caps included, and the vertices that only they use. It works in place,
/// keeps order, and returns the new size when it is done. `mesh` was extracted within `box`; it and `hidden` are in
/// the device's memory. Throws TooLarge.
MeshSize drop_hidden_cells(Device& device, const MeshSpan& mesh, BitGridView hidden, Box box);

}  // namespace inkvis
