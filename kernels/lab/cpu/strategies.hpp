// The CPU counterparts of the compaction strategies, on TBB's threads.
#pragma once

#include <span>

#include "inkvis/compaction/cpu/list.hpp"
#include "inkvis/core/buffer.hpp"

namespace inkvis::cpu {

struct Strategy {
  StrategyInfo info;
  uint64_t (*scratch_bytes)(uint64_t items);
  /// Returns the number of items kept.
  uint64_t (*list)(const Producer&, const ItemList&, Buffer& scratch);
};

std::span<const Strategy> strategies();

/// Throws Error for an unknown name.
const Strategy& strategy_named(std::string_view name);

}  // namespace inkvis::cpu
