// The block-level primitive: a kernel compacts its own output before it exits.
//
// Every thread of a one-dimensional block of `Threads` threads must reach each call, as they hold barriers. A block
// opens one tile per workspace and appends to it once; at most one of a kernel's tiles may be ordered.
#pragma once

#include <new>
#include <type_traits>

#include "inkvis/compaction/grid.cuh"

namespace inkvis::compaction {

/// Sums over a block, per counter.
template <int Counters>
struct BlockSums {
  /// Of the warps before the calling one.
  uint32_t before[Counters];
  uint32_t total[Counters];
};

/// `count` is the calling warp's total, the same in all its lanes. A barrier must separate two calls.
template <int Threads, int Counters>
__device__ __forceinline__ BlockSums<Counters> sum_warps(const uint32_t (&count)[Counters]) {
  constexpr int kWarps = Threads / kWarpSize;
  __shared__ uint32_t warp_counts[Counters][kWarps];
  if (lane_index() == 0) {
#pragma unroll
    for (int counter = 0; counter < Counters; ++counter) warp_counts[counter][warp_index()] = count[counter];
  }
  __syncthreads();  // Publishes `warp_counts`.
  BlockSums<Counters> sums;
#pragma unroll
  for (int counter = 0; counter < Counters; ++counter) {
    const uint32_t other = lane_index() < kWarps ? warp_counts[counter][lane_index()] : 0;
    sums.before[counter] = warp_sum(lane_index() < warp_index() ? other : 0);
    sums.total[counter] = warp_sum(other);
  }
  return sums;
}

/// Reserves ranges of one or more outputs for a block, and leaves the writing to the caller.
template <int Threads, Order kOrder>
class Reservation {
  static_assert(Threads % kWarpSize == 0 && Threads > 0 && Threads <= 1024, "a block is 1 to 32 whole warps");

 public:
  /// Exactly the blocks with blockIdx.x < tiles must construct one, and there must be at least one.
  __device__ explicit Reservation(const Workspace& workspace, uint32_t tiles = gridDim.x) : grid_(workspace, tiles) {}

  /// Which share of the input this block must work on. Use it in place of blockIdx.x.
  __device__ uint32_t index() const { return grid_.tile(); }

  /// Gives every thread the `start` of the block's ranges, whose sizes are `count` (the same in all threads).
  /// `meanwhile()` runs while other blocks are waited for, and is followed by a barrier. `on_totals(totals)` runs in
  /// one thread of the grid.
  template <int Counters, class Meanwhile, class OnTotals>
  __device__ __forceinline__ void place(const uint64_t (&count)[Counters], uint64_t (&start)[Counters],
                                        Meanwhile meanwhile, OnTotals on_totals) {
    static_assert(Counters <= kMaxCounters && Counters <= Threads / kWarpSize, "each counter takes a warp");
    __shared__ uint64_t starts[Counters];
    const int counter = static_cast<int>(warp_index());
    uint64_t own = 0;
#pragma unroll
    for (int i = 0; i < Counters; ++i) own = i == counter ? count[i] : own;

    if (counter < Counters) grid_.announce(counter, own);
    meanwhile();
    if (counter < Counters) {
      const uint64_t found = grid_.start(counter, own);
      if (lane_index() == 0) starts[counter] = found;
    }
    __syncthreads();  // Publishes `starts`, and whatever `meanwhile` wrote.

    uint64_t ends[Counters];
#pragma unroll
    for (int i = 0; i < Counters; ++i) {
      start[i] = starts[i];
      ends[i] = start[i] + count[i];
    }
    if (threadIdx.x == Threads - 1 && grid_.finish(ends)) on_totals(ends);
  }

  /// Where the calling thread's `count` outputs start. The grid's total goes to `total`, unless that is null.
  __device__ __forceinline__ uint64_t reserve(uint32_t count, uint64_t* total) {
    const uint32_t through = warp_inclusive_sum(count);
    const auto sums = sum_warps<Threads, 1>({from_last_lane(through)});
    return place_one(sums.total[0], total, [] {}) + sums.before[0] + (through - count);
  }

 protected:
  template <class Meanwhile>
  __device__ __forceinline__ uint64_t place_one(uint32_t count, uint64_t* total, Meanwhile meanwhile) {
    uint64_t start[1];
    place<1>({count}, start, meanwhile, [total](const uint64_t (&totals)[1]) {
      if (total != nullptr) *total = totals[0];
    });
    return start[0];
  }

 private:
  std::conditional_t<kOrder == Order::kept, detail::LookBack, detail::Collate> grid_;
};

/// Where a kernel's output goes. Items past `capacity` are dropped, but `*count` still includes them.
template <class T, Order kOrder>
struct Sink {
  static_assert(std::is_trivially_copyable_v<T>, "items are moved as bytes");

  Workspace workspace;
  T* items;
  uint64_t capacity;
  uint64_t* count;
};

/// A thread's part of a tile that is read in `Rounds` coalesced runs of `Width` items each.
template <class T, int Rounds, int Width>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) Batch {
  static constexpr int kSize = Rounds * Width;
  static_assert(kSize <= 32, "one bit of a 32-bit mask stands for each item");

  /// Items must be set before they are read; T needs no default constructor.
  __device__ Batch() {}  // NOLINT(modernize-use-equals-default)

  /// Where item `i` lies in its tile: a warp's items are consecutive, round by round and then lane by lane.
  __device__ static uint32_t position(int i) {
    return ((warp_index() * Rounds + i / Width) * kWarpSize + lane_index()) * Width + i % Width;
  }

  union {
    T items[kSize];
  };
};

template <int Threads, class T, Order kOrder>
class Tile : public Reservation<Threads, kOrder> {
 public:
  __device__ Tile(const Sink<T, kOrder>& sink, uint32_t tiles)
      : Reservation<Threads, kOrder>(sink.workspace, tiles), sink_(sink) {}

  /// The calling thread's number in the whole grid, in tile order.
  __device__ uint64_t thread() const { return static_cast<uint64_t>(this->index()) * Threads + threadIdx.x; }

  /// One item per thread.
  __device__ __forceinline__ void append(const T& item, bool keep) {
    const uint32_t kept = __ballot_sync(kAllLanes, keep);
    const auto sums = sum_warps<Threads, 1>({static_cast<uint32_t>(__popc(kept))});
    const uint64_t start = this->place_one(sums.total[0], sink_.count, [] {});
    if (keep) put(start + sums.before[0] + __popc(kept & lanes_before()), item);
  }

  /// Consecutive items per thread; bit i of `keep` keeps item i.
  template <int Size>
  __device__ __forceinline__ void append(const T (&items)[Size], uint32_t keep) {
    static_assert(Size <= 32, "one bit of a 32-bit mask stands for each item");
    append_rounds<1, Size>(items, keep);
  }

  template <int Rounds, int Width>
  __device__ __forceinline__ void append(const Batch<T, Rounds, Width>& batch, uint32_t keep) {
    append_rounds<Rounds, Width>(batch.items, keep);
  }

  /// Any number of items per thread, fewer than 2^32 per block. Calls `make(0)` to `make(count - 1)` in order.
  template <class Make>
  __device__ __forceinline__ void append_many(uint32_t count, Make make) {
    const uint64_t start = this->reserve(count, sink_.count);
    for (uint32_t i = 0; i < count; ++i) put(start + i, make(i));
  }

  /// Reads this tile's share of `input` into `batch`, and returns a mask of the items that lie before `size`.
  /// The others repeat the input's last item, so that all can be computed on.
  template <class U, int Rounds, int Width>
  __device__ __forceinline__ uint32_t load(const U* input, uint64_t size, Batch<U, Rounds, Width>& batch) const {
    constexpr int kSize = Rounds * Width;
    const uint64_t first = static_cast<uint64_t>(this->index()) * (Threads * kSize);
    if constexpr (kOrder == Order::kept) prefetch_later_tile<Threads * kSize>(input, size, first);
    input += first;
    if constexpr (Width * sizeof(U) == sizeof(uint4)) {
      if (first + Threads * kSize <= size && reinterpret_cast<uintptr_t>(input) % sizeof(uint4) == 0) {
#pragma unroll
        for (int i = 0; i < kSize; i += Width) {
          const uint4 run = __ldcs(reinterpret_cast<const uint4*>(input + batch.position(i)));
          memcpy(static_cast<void*>(&batch.items[i]), &run, sizeof run);
        }
        return low_bits(kSize);
      }
    }
    if (size == 0) {
      memset(static_cast<void*>(batch.items), 0, sizeof batch.items);
      return 0;
    }
    const int64_t last = static_cast<int64_t>(size - first) - 1;
    uint32_t present = 0;
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const bool exists = batch.position(i) <= last;
      new (&batch.items[i]) U(input[exists ? batch.position(i) : last]);
      present |= static_cast<uint32_t>(exists) << i;
    }
    return present;
  }

 private:
  /// Tiles up to this size pass through shared memory, so that their writes are coalesced.
  static constexpr size_t kMaxStagedBytes = 40 << 10;
  /// They do so in pieces of up to this size, so that a GeForce holds five tiles at once, and Turing four.
  static constexpr size_t kPieceBytes = kSharedKilobytes > 100 ? kMaxStagedBytes
                                                               : (kSharedKilobytes > 64 ? 18 : 15) << 10;

  __device__ static constexpr uint32_t low_bits(int count) { return count == 32 ? ~0U : (1U << count) - 1; }

  /// Ordered tiles spend much of their time waiting for each other. Fetching a later tile into the L2 cache keeps
  /// memory busy meanwhile, and makes that tile's own loads, which others will wait for, short.
  template <int Items, class U>
  __device__ __forceinline__ static void prefetch_later_tile(const U* input, uint64_t size, uint64_t first) {
    constexpr uint32_t kLineBytes = 128;
    uint32_t multiprocessors = 0;
    asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
    first += static_cast<uint64_t>(multiprocessors) * Items;
    if (first + Items > size) return;
    for (uint32_t byte = threadIdx.x * kLineBytes; byte < Items * sizeof(U); byte += Threads * kLineBytes) {
      asm volatile("prefetch.L2 [%0];" ::"l"(reinterpret_cast<const char*>(input + first) + byte));
    }
  }

  __device__ __forceinline__ void put(uint64_t place, const T& item) const {
    if (place < sink_.capacity) new (sink_.items + place) T(item);
  }

  /// Called by the whole block.
  __device__ __forceinline__ void put_staged(uint64_t start, const T* staged, uint32_t size) const {
    if (start >= sink_.capacity) return;
    const uint64_t room = sink_.capacity - start;
    const uint32_t count = room < size ? static_cast<uint32_t>(room) : size;
    // Starting a little early lets every warp write whole cache lines. Places before zero wrap and are skipped.
    const uint32_t lead = start % kWarpSize;
    T* const output = sink_.items + start;
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < count + lead; i += Threads) {
      if (i - lead < count) new (output + (i - lead)) T(staged[i - lead]);
    }
  }

  /// Sets each round's first place within the warp and returns the warp's total. Several rounds share one scan.
  template <int Rounds, int Width>
  __device__ __forceinline__ static uint32_t rank_in_warp(uint32_t keep, uint32_t (&first)[Rounds]) {
    constexpr int kFieldBits = Width * kWarpSize < 256 ? 8 : 16;
    constexpr int kFields = 32 / kFieldBits;
    uint32_t total = 0;
#pragma unroll
    for (int group = 0; group < Rounds; group += kFields) {
      uint32_t counts = 0;
#pragma unroll
      for (int field = 0; field < kFields && group + field < Rounds; ++field) {
        counts |= __popc(keep >> ((group + field) * Width) & low_bits(Width)) << (field * kFieldBits);
      }
      const uint32_t through = warp_inclusive_sum(counts);
      const uint32_t all = from_last_lane(through);
#pragma unroll
      for (int field = 0; field < kFields && group + field < Rounds; ++field) {
        first[group + field] = total + ((through - counts) >> (field * kFieldBits) & low_bits(kFieldBits));
        total += all >> (field * kFieldBits) & low_bits(kFieldBits);
      }
    }
    return total;
  }

  template <int Rounds, int Width>
  __device__ __forceinline__ void append_rounds(const T (&items)[Rounds * Width], uint32_t keep) {
    uint32_t first[Rounds];
    const auto sums = sum_warps<Threads, 1>({rank_in_warp<Rounds, Width>(keep, first)});
    const auto for_each_kept = [&](auto write) {
#pragma unroll
      for (int round = 0; round < Rounds; ++round) {
        uint32_t place = sums.before[0] + first[round];
#pragma unroll
        for (int i = round * Width; i < (round + 1) * Width; ++i) {
          if ((keep >> i & 1) != 0) write(place++, items[i]);
        }
      }
    };

    constexpr uint32_t kItems = Threads * Rounds * Width;
    if constexpr (kItems * sizeof(T) <= kMaxStagedBytes) {
      constexpr uint32_t kPiece = kItems * sizeof(T) <= kPieceBytes ? kItems : kPieceBytes / sizeof(T);
      __shared__ alignas(T) unsigned char bytes[kPiece * sizeof(T)];
      T* const staged = reinterpret_cast<T*>(bytes);
      const auto stage = [&](uint32_t from) {
        for_each_kept([&](uint32_t place, const T& item) {
          if (kPiece == kItems || place - from < kPiece) new (staged + (place - from)) T(item);
        });
      };
      const uint64_t start = this->place_one(sums.total[0], sink_.count, [&] { stage(0); });
      for (uint32_t from = 0;; from += kPiece) {
        const uint32_t left = sums.total[0] - from;
        const bool is_last = kPiece == kItems || left <= kPiece;
        put_staged(start + from, staged, is_last ? left : kPiece);
        if (is_last) break;
        __syncthreads();  // Frees `staged`.
        stage(from + kPiece);
        __syncthreads();  // Publishes it again.
      }
    } else {
      const uint64_t start = this->place_one(sums.total[0], sink_.count, [] {});
      for_each_kept([&](uint32_t place, const T& item) { put(start + place, item); });
    }
  }

  Sink<T, kOrder> sink_;
};

/// Call first in a kernel. `tiles` may be below the grid's size; see Reservation.
template <int Threads, class T, Order kOrder>
__device__ __forceinline__ Tile<Threads, T, kOrder> open_tile(const Sink<T, kOrder>& sink, uint32_t tiles = gridDim.x) {
  return Tile<Threads, T, kOrder>(sink, tiles);
}

}  // namespace inkvis::compaction
