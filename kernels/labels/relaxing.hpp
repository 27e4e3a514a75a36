// Smooths a surface net. The results are the same on both back ends. Only .cu files may include this.
#pragma once

#include "inkvis/core/progress.hpp"
#include "inkvis/labels/net.hpp"
#include "inkvis/labels/walls.hpp"

namespace inkvis::labelling {

/// Tables by label. They outlast an extraction, since a GPU takes longer to allocate them than to use them.
struct LabelTables {
  explicit LabelTables(const Memory& memory)
      : sums(memory), accounts(memory), pushes(memory), needs(memory), audit(memory) {}

  Buffer sums, accounts, pushes, needs, audit;
};

/// Moves the sites of a net in the device's memory. An odd number of steps is rounded up. Returns whether it has
/// counted each label's voxels into `tables.accounts`.
bool relax(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables, Progress& progress);

}  // namespace inkvis::labelling
