#include "inkvis/compaction/cpu/single_pass.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <thread>

namespace inkvis::cpu {

void SinglePass::run(const std::function<void(uint64_t)>& body) {
  const uint64_t workers = std::min<uint64_t>(tbb::this_task_arena::max_concurrency(), tiles_);
  tbb::parallel_for(uint64_t{0}, workers, [&](uint64_t) { take_tiles(body); });
}

void SinglePass::take_tiles(const std::function<void(uint64_t)>& body) {
  for (uint64_t tile; (tile = next_tile_.fetch_add(1, std::memory_order_relaxed)) < tiles_;) body(tile);
}

SinglePass::Counts SinglePass::place(uint64_t tile, Counts counts) {
  constexpr int kSpinsBeforeYield = 2000;
  const auto has_turn = [&] {
    return ordered_ ? turn_.load(std::memory_order_acquire) == tile : turn_.exchange(1, std::memory_order_acquire) == 0;
  };
  if (!ordered_ && counts == Counts{}) return {};
  for (int spins = 0; !has_turn(); ++spins) {
    if (spins > kSpinsBeforeYield) std::this_thread::yield();
  }
  const Counts start = totals_;
  for (size_t i = 0; i < counts.size(); ++i) totals_[i] += counts[i];
  turn_.store(ordered_ ? tile + 1 : 0, std::memory_order_release);
  return start;
}

}  // namespace inkvis::cpu
