// The CPU counterparts of the compaction strategies, on TBB's threads.
#pragma once

#include <span>

#include "inkvis/compaction/cpu/list.hpp"
#include "inkvis/lab/array.hpp"
#include "inkvis/lab/cpu/cells.hpp"

namespace inkvis::cpu {

struct Strategy {
  StrategyInfo info;
  /// Null for the two of the product, which has that itself.
  const CellMethod* cells;
  uint64_t (*select_array)(const lab::AnyArray&);
  /// Returns the number of items kept.
  uint64_t (*list)(const Producer&, const ItemList&, std::byte* scratch);
  uint64_t (*scratch_bytes)(uint64_t items) = [](uint64_t) { return uint64_t{0}; };
};

uint64_t list_by_sort(const Producer& producer, const ItemList& list, std::byte* scratch);
uint64_t sort_scratch(uint64_t items);

std::span<const Strategy> strategies();

/// Throws Error for an unknown name.
const Strategy& strategy_named(std::string_view name);

}  // namespace inkvis::cpu
