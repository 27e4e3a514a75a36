// The CPU counterparts of the compaction strategies, on TBB's threads.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/buffer.hpp"

namespace inkvis::cpu {

/// Offers items in words of 32, a tile of words at a time.
struct Producer {
  uint64_t words = 0;
  uint32_t tile_words = 0;
  /// Does the work of `count` words from `first`, and sets a bit in `keep` for each item to list. Strategies that
  /// compact after the kernel may ask twice.
  std::function<void(uint64_t first, uint32_t count, uint32_t* keep)> produce;
  /// What goes in the list for each item; null lists the item's own number.
  const uint64_t* names = nullptr;

  static Producer of_flags(const uint32_t* flags, uint64_t words);
};

/// Items past `capacity` are dropped, but counted.
struct ItemList {
  uint64_t* items;
  uint64_t capacity;
};

struct Strategy {
  StrategyInfo info;
  uint64_t (*scratch_bytes)(uint64_t items);
  /// Returns the number of items kept.
  uint64_t (*list)(const Producer&, const ItemList&, Buffer& scratch);
  /// Whether it also does the counting pass, in the same sweep.
  bool fuses = false;

  void reserve_scratch(Buffer& scratch, uint64_t items) const;
};

std::span<const Strategy> strategies();

/// Throws Error for an unknown name.
const Strategy& strategy_named(std::string_view name);

/// Hands out tiles to threads, and ranges of three counters to tiles, in one pass.
class SinglePass {
 public:
  using Counts = std::array<uint64_t, 3>;

  SinglePass(uint64_t tiles, Ordering ordering) : tiles_(tiles), ordered_(ordering == Ordering::kept) {}

  /// Calls `body(tile)` for every tile, on all threads. Each call must `place` once.
  void run(const std::function<void(uint64_t tile)>& body);
  /// One thread's part of `run`: takes tiles until there are none left.
  void take_tiles(const std::function<void(uint64_t tile)>& body);
  /// Where the tile's ranges start. When ordered, waits for the tile before it, which is always running.
  Counts place(uint64_t tile, Counts counts);
  Counts totals() const { return totals_; }

 private:
  uint64_t tiles_;
  bool ordered_;
  alignas(64) std::atomic<uint64_t> next_tile_{0};
  /// Ordered: the tile whose turn it is. Unordered: 1 while a tile is adding, as three counters need more than a word.
  alignas(64) std::atomic<uint64_t> turn_{0};
  Counts totals_{};
};

}  // namespace inkvis::cpu
