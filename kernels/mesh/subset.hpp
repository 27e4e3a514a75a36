// Closes up a mesh of which some triangles have been collapsed.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Removes the triangles whose first two indices are equal, and the vertices that only they use. It works in place in
/// the device's memory, keeps order, and returns the new size when it is done. If it throws TooLarge, nothing has
/// changed.
MeshSize drop_collapsed(Device& device, const MeshSpan& mesh);

}  // namespace inkvis
