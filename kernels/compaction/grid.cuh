// How a tile (one block's share of the work) learns where its output starts. Each launch leaves the workspace ready
// for the next, so nothing is reset from the host and a captured launch can be replayed.
//
// The ordered form follows Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back", 2016.
#pragma once

#include "inkvis/compaction/warp.cuh"

namespace inkvis::compaction {

enum class Order {
  /// `ink-collate`: order is kept within a tile, and tiles land as they finish.
  within_tile,
  /// `ink-compact`: order is kept throughout.
  kept
};

/// A launch can place up to this many kinds of output at once.
inline constexpr int kMaxCounters = 3;

/// Device memory that starts as zeros. One launch at a time may use it.
struct Workspace {
  struct Control {
    /// The number of earlier ordered launches in the high half, the next tile number in the low half.
    unsigned long long ticket;
    unsigned long long sums[kMaxCounters];
    unsigned int finished;
  };

  Control* control;
  /// kMaxCounters status words for each of `max_tiles` tiles.
  unsigned long long* status;
  uint32_t max_tiles;
};

namespace detail {

/// One atomic per tile and counter. Its members are called by the whole of warp `counter`.
class Collate {
 public:
  __device__ Collate(const Workspace& workspace, uint32_t tiles) : control_(workspace.control), tiles_(tiles) {}

  __device__ uint32_t tile() const { return blockIdx.x; }

  __device__ void announce(int counter, uint64_t count) {
    if (lane_index() == 0 && count != 0) start_ = atomicAdd(&control_->sums[counter], count);
  }

  /// Lane 0 holds the result.
  __device__ uint64_t start(int /*counter*/, uint64_t /*count*/) const { return start_; }

  /// For one thread, once every counter's start is known. True in exactly one tile, with `ends` turned into totals.
  template <int Counters>
  __device__ bool finish(uint64_t (&ends)[Counters]) const {
    if (count_finished() != tiles_ - 1) return false;
    for (int counter = 0; counter < Counters; ++counter) ends[counter] = atomicExch(&control_->sums[counter], 0ULL);
    return true;
  }

 private:
  /// Releases this tile's additions, which the block's barrier put before this thread, and acquires the earlier tiles'.
  /// Returns how many those are.
  __device__ uint32_t count_finished() const {
    uint32_t earlier = 0;
#if __CUDA_ARCH__ >= 700
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(&control_->finished), "r"(tiles_ - 1)
                 : "memory");
#else
    __threadfence();
    earlier = atomicInc(&control_->finished, tiles_ - 1);
    __threadfence();
#endif
    return earlier;
  }

  Workspace::Control* control_;
  uint32_t tiles_;
  uint64_t start_ = 0;
};

/// Decoupled look-back, with the members of Collate. A status word holds, from the top, a 42-bit value, the launch's
/// 20-bit epoch and a state; flag and value travel as one word, so no fence orders them.
class LookBack {
 public:
  /// Tiles are numbered in the order that blocks start, so a tile only ever waits for blocks that are running.
  __device__ LookBack(const Workspace& workspace, uint32_t tiles) : workspace_(workspace), tiles_(tiles) {
    __shared__ unsigned long long drawn;
    if (threadIdx.x == 0) {
      if (tiles > workspace.max_tiles) __trap();
      drawn = atomicAdd(&workspace.control->ticket, 1ULL);
    }
    __syncthreads();  // Publishes `drawn`.
    tile_ = static_cast<uint32_t>(drawn);
    epoch_ = static_cast<uint32_t>(drawn >> 32) % kEpochs;
    if (tile_ == tiles - 1 && threadIdx.x == 0) prepare_next_launch();
  }

  __device__ uint32_t tile() const { return tile_; }

  __device__ void announce(int counter, uint64_t count) const {
    if (lane_index() == 0) *status(tile_, counter) = word(kOwnCount, count);
  }

  __device__ uint64_t start(int counter, uint64_t count) const {
    if (tile_ >= kBusyTiles) pause(kFirstPause);
    uint64_t sum = 0;
    for (int64_t earlier = int64_t{tile_} - 1 - lane_index();; earlier -= kWarpSize) {
      uint64_t seen = word(kRunningTotal, 0);
      uint32_t totals = 0;
      uint32_t needed = 0;
      // Only the tiles up to the nearest running total matter, so only those are waited for.
      do {
        if (earlier >= 0) seen = *status(earlier, counter);
        const uint32_t state = (seen & kTagMask) ^ (epoch_ << kStateBits);
        totals = __ballot_sync(kAllLanes, state == kRunningTotal);
        needed = totals ^ (totals - 1);
        if ((__ballot_sync(kAllLanes, state == kOwnCount || state == kRunningTotal) & needed) == needed) break;
        pause(tile_ < kBusyTiles ? kShortPause : kLongPause);
      } while (true);
      if ((needed >> lane_index() & 1) != 0) sum += seen >> kTagBits;
      if (totals != 0) break;
    }
    sum = warp_sum(sum);
    if (lane_index() == 0) *status(tile_, counter) = word(kRunningTotal, sum + count);
    return sum;
  }

  template <int Counters>
  __device__ bool finish(uint64_t (& /*ends*/)[Counters]) const {
    return tile_ == tiles_ - 1;
  }

 private:
  static constexpr uint32_t kOwnCount = 1;
  static constexpr uint32_t kRunningTotal = 2;
  static constexpr uint32_t kStateBits = 2;
  static constexpr uint32_t kTagBits = 22;
  static constexpr uint32_t kTagMask = (1U << kTagBits) - 1;
  static constexpr uint32_t kEpochs = 1U << (kTagBits - kStateBits);

  /// Once the device is full, the tiles before this one are seldom ready at its first look, and looking slows them.
  /// The pauses are in nanoseconds.
  static constexpr uint32_t kBusyTiles = 1024;
  static constexpr uint32_t kFirstPause = 1500;
  static constexpr uint32_t kLongPause = 400;
  static constexpr uint32_t kShortPause = 100;

  __device__ static void pause([[maybe_unused]] uint32_t nanoseconds) {
#if __CUDA_ARCH__ >= 700  // CUDA 12 compiles for sm_52 unless told otherwise.
    __nanosleep(nanoseconds);
#endif
  }

  /// A tile's words lie together, which spreads those of one counter over many cache lines. The L2 cache serves one
  /// line's requests in turn, and all the running tiles poll the few hundred words that were written last.
  __device__ volatile unsigned long long* status(uint64_t tile, int counter) const {
    return workspace_.status + tile * kMaxCounters + counter;
  }

  __device__ uint64_t word(uint32_t state, uint64_t value) const {
    return value << kTagBits | epoch_ << kStateBits | state;
  }

  /// Called once all tickets are drawn. Also wipes a slice of the words that no tile is using: over half a cycle of
  /// epochs every word is rewritten or wiped, so a stale one never meets its own epoch again.
  __device__ void prepare_next_launch() const {
    atomicExch(&workspace_.control->ticket, static_cast<unsigned long long>(epoch_ + 1) << 32);
    for (uint32_t tile = epoch_ % (kEpochs / 2); tile < workspace_.max_tiles; tile += kEpochs / 2) {
      for (int counter = 0; counter < kMaxCounters; ++counter) {
        const uint64_t seen = *status(tile, counter);
        const bool stale = (seen & kTagMask) >> kStateBits != epoch_;
        // The swap fails, as it should, if a tile of this launch has written the word meanwhile.
        if (stale && seen != 0) atomicCAS(const_cast<unsigned long long*>(status(tile, counter)), seen, 0ULL);
      }
    }
  }

  Workspace workspace_;
  uint32_t tiles_;
  uint32_t tile_;
  uint32_t epoch_;
};

}  // namespace detail
}  // namespace inkvis::compaction
