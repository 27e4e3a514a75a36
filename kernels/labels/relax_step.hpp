// One step of smoothing, for the nodes of one parity. The CPU does the same arithmetic as a GPU, in vectors.
#pragma once

#include "inkvis/labels/net.hpp"

namespace inkvis::labelling {

struct RelaxStep {
  const Node* nodes;
  Site* sites;
  /// Those of the other parity.
  const Site* beside;
  const NetTables* tables;
  /// The share of the way that a node goes.
  float weight;
  /// By label, or null. A wall feels the difference between its two labels' pressures as it does its own.
  const float* pressures;

  /// Of the states of those that it follows.
  INKVIS_HD uint64_t sum_for(const Node& node) const {
    uint64_t sum = 0;
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      const int64_t follows = -static_cast<int64_t>(node.follows >> face & 1);
      sum += read_only(&beside[node.across(face) & follows].state) & follows;
    }
    return sum;
  }

  INKVIS_HD float pressure_on(const Node& node) const {
    return read_only(pressures + node.labels[1]) - read_only(pressures + node.labels[0]);
  }

  /// Returns the node's new state.
  INKVIS_HD uint64_t move(uint64_t number, const Node& node, uint64_t sum) const {
    const NodeShape shape = node;
    const uint64_t earlier = sites[number].state;
    const float share = tables->shares[shape.follows], pressure = pressures != nullptr ? pressure_on(node) : 0;
    const Lanes pull = tables->pulls[shape.follows], bearing = tables->bearings[shape.pins][shape.corners],
                limit = tables->limits[shape.pins][shape.corners == 0 ? 1 : 0];
    const auto mean = [&](int i) { return static_cast<float>(Site::lane(sum, i)) * share + pull.at[i]; };
    uint64_t state = 0;
    INKVIS_UNROLL
    for (int i = 0; i < 4; ++i) {
      const float before = static_cast<float>(Site::lane(earlier, i)) - Site::kVoxel;
      const float way = mean(i) + bearing.at[i] * (mean(3) + pressure) - before;
      state |= Site::as_lane(way * weight + before, limit.at[i], i);
    }
    return sites[number].state = state;
  }
};

void relax_on_host(const RelaxStep& step, uint64_t begin, uint64_t end);

}  // namespace inkvis::labelling
