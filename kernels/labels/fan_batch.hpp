// Where a GPU takes each odd node's fan by itself, a CPU takes a batch, and works them out side by side in vectors.
#pragma once

#include <span>
#include "inkvis/labels/fan.hpp"
#include "inkvis/labels/wide.hpp"

namespace inkvis::labelling {

/// What `for_each_gain` gives for some odd nodes, with an entry for each part, in no fixed order.
template <class Fans>
struct FanBatch {
  static constexpr int kMostParts = 8 * kBatchNodes;
  /// A bit beside the pins.
  static constexpr uint32_t kJunction = 8;

  int size;
  alignas(64) uint32_t labels[kMostParts], corners[kMostParts];
  typename Fans::Sum gains[kMostParts];
  /// These two are of the part's node.
  int columns[kMostParts];
  uint32_t pins[kMostParts];

  /// Each takes at most kBatchNodes nodes, counted from the first odd one.
  void weigh(const NetView& net, uint64_t begin, uint64_t end);
  void weigh(const NetView& net, std::span<const uint32_t> odds);
};

}  // namespace inkvis::labelling
