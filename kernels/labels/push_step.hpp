// One round's move of a node, along the voxel normals of its labels. The CPU does the same arithmetic as a GPU, in
// cpu/pushing.hpp.
#pragma once

#include "inkvis/labels/net.hpp"

namespace inkvis::labelling {

/// In place of a push, this over a share: the label's nodes go back toward rest, and keep that share of their offsets.
inline constexpr float kRetreat = 1e30F;

struct PushNode {
  NetView net;
  /// By label, in the state's units for each of the voxel normal's.
  const float* pushes;

  INKVIS_HD void operator()(uint64_t number) const {
    const Node node = net.nodes[number];
    Float3 push;
    float furthest = kRetreat;
    const auto feel = [&](uint32_t label, uint32_t corners) {
      const float own = pushes[label];
      furthest = greater(furthest, own);
      push = push + voxel_normal(corners, node.pins) * (own < kRetreat ? own : 0);
    };
    feel(node.labels[0], net.for_each_part_but_first(number, node, feel));
    const Float3 before = net.sites[number].offset() * Site::kVoxel;
    const Float3 offset = (before * (kRetreat / furthest)).as<int>().as<float>() + push;
    net.sites[number].state = Site::as_lane(offset.x, Site::kMostOffset, 0) |
                              Site::as_lane(offset.y, Site::kMostOffset, 1) |
                              Site::as_lane(offset.z, Site::kMostOffset, 2);
  }
};

}  // namespace inkvis::labelling
