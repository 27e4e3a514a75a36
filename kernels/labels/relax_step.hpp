// One step of smoothing, for the nodes of one parity. The CPU does the same arithmetic as a GPU, in one vector.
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

  struct Inputs {
    uint64_t state;
    float share;
    Lanes pull, bearing, limit;
  };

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

  INKVIS_HD Inputs inputs_of(uint64_t number) const {
    const NodeShape node = nodes[number];
    return {sites[number].state, tables->shares[node.follows], tables->pulls[node.follows],
            tables->bearings[node.pins][node.corners], tables->limits[node.pins][node.corners == 0 ? 1 : 0]};
  }
};

void relax_on_host(Device& device, const RelaxStep& step, uint64_t count);

}  // namespace inkvis::labelling
