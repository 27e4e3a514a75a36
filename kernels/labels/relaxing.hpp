// Smooths a surface net, and keeps each label's volume. The results are the same on both back ends.
#pragma once

#include "inkvis/core/progress.hpp"
#include "inkvis/labels/net.hpp"
#include "inkvis/labels/walls.hpp"

namespace inkvis::labelling {

/// Moves the sites of a net in the device's memory. An odd number of steps is rounded up.
void relax(Device& device, const NetView& net, int steps, Progress& progress);

/// Then brings every label to within 1% of its voxels' volume, or 5% if it has under 27. `scratch` has 6 bytes for
/// each node.
void restore_volumes(Device& device, const NetView& net, const WallRequest& request, void* scratch, Progress& progress);

}  // namespace inkvis::labelling
