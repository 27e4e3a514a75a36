// In-kernel compaction on the CPU's threads.
#pragma once

#include <array>
#include <atomic>
#include <functional>

#include "inkvis/compaction/strategy.hpp"

namespace inkvis::cpu {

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
