// Gives each label of a smoothed surface net its volume back. The results are the same on both back ends. Only .cu
// files may include this.
#pragma once

#include "inkvis/labels/marks.hpp"
#include "inkvis/labels/relaxing.hpp"

namespace inkvis::labelling {

/// Marks the odd nodes that name a label which is to be pushed. That takes so little beside reading them, that it rides
/// on a pass which does so anyway.
struct Spotter {
  /// By label, or null if there is nothing to look for.
  const float* chosen = nullptr;
  Marks marks{};

  INKVIS_HD void operator()(uint64_t number, const Node& node) const {
    if (chosen != nullptr && read_only(chosen + node.labels[0]) + read_only(chosen + node.labels[1]) > 0)
      marks.add(number);
  }
};

/// Brings every label to within 1% of its voxels' volume, or 5% if it has under 27, and returns how many were off. It
/// calls `pass_over` once, which must show every odd node to the spotter, and may not touch the sites. `scratch` gets
/// a bit for each node, and `has_counted` is what `relax` returned.
uint32_t restore_volumes(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables,
                         bool has_counted, Buffer& scratch, Progress& progress,
                         const std::function<void(const Spotter&)>& pass_over);

}  // namespace inkvis::labelling
