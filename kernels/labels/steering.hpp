// Lets the last steps of smoothing give small labels their volumes back.
#pragma once

#include "inkvis/labels/relax_step.hpp"
#include "inkvis/labels/relaxing.hpp"

namespace inkvis::labelling {

/// Whether so many labels would end off their volumes that steering is quicker than leaving it all to restoring.
bool is_worth_steering(const NetView& net, const WallRequest& request);

/// Takes the last step but two, which moves the odd nodes. Returns the labels' pressures for those two, and leaves each
/// label's volume at rest in its account, if it has under 2^32 voxels.
const float* step_and_steer(Device& device, const NetView& net, const RelaxStep& step, uint32_t highest,
                            LabelTables& tables);

}  // namespace inkvis::labelling
