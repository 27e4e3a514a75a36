// Smooths a surface net, and keeps each label's volume. The results are the same on both back ends. Only .cu files may
// include this.
#pragma once

#include "inkvis/core/progress.hpp"
#include "inkvis/device/scanner.hpp"
#include "inkvis/labels/net.hpp"
#include "inkvis/labels/walls.hpp"

namespace inkvis::labelling {

/// Tables by label. They outlast an extraction, since a GPU takes longer to allocate them than to use them.
struct LabelTables {
  explicit LabelTables(const Memory& memory)
      : sums(memory), accounts(memory), pushes(memory), needs(memory), audit(memory) {}

  Buffer sums, accounts, pushes, needs, audit;
};

/// Moves the sites of a net in the device's memory. An odd number of steps is rounded up.
void relax(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables, Progress& progress);

/// Then brings every label to within 1% of its voxels' volume, or 5% if it has under 27. `scratch` has 9 bytes for
/// each node. Returns how many were off.
uint32_t restore_volumes(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables,
                         Scanner& scanner, void* scratch, Progress& progress);

}  // namespace inkvis::labelling
