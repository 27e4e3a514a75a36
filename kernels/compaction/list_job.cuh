// What a strategy is given: a producer of items, and a place for their list.
//
// A producer works slot by slot, one thread each, and offers up to kItems items per slot:
//   static constexpr int kItems;                                  1 or 32
//   uint64_t max_slots;                                           known on the host
//   __device__ uint64_t slots() const;                            at most max_slots
//   __device__ uint32_t operator()(uint64_t slot) const;          does the slot's work; bit i keeps item i
//   __device__ uint64_t item(uint64_t slot, uint32_t i) const;    what goes in the list
#pragma once

#include <limits>

#include "inkvis/compaction.cuh"
#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/cuda.hpp"
#include "inkvis/core/portable.hpp"

namespace inkvis::cuda {

inline constexpr int kListThreads = 256;

/// Device memory. Items past `capacity` are dropped, but counted.
struct ItemList {
  uint64_t* items;
  uint64_t capacity;
  uint64_t* count;

  __device__ void put(uint64_t place, uint64_t item) const {
    if (place < capacity) items[place] = item;
  }

  /// Puts a slot's kept items from `place` on.
  template <class Producer>
  __device__ void put_kept(uint64_t place, const Producer& producer, uint64_t slot, uint32_t keep) const {
    for (; keep != 0; keep &= keep - 1) put(place++, producer.item(slot, lowest_bit(keep)));
  }
};

struct ListJob {
  Queue& queue;
  compaction::Compactor& compactor;
  /// At least the strategy's `scratch_bytes`, with any contents.
  Buffer& scratch;
  ItemList list;
};

/// One stored bit per item. It is what the strategies that compact after the kernel read, and a producer too.
struct StoredFlags {
  static constexpr int kItems = 32;
  const uint32_t* words;
  uint64_t max_slots;

  __device__ uint64_t slots() const { return max_slots; }
  __device__ uint32_t operator()(uint64_t slot) const { return words[slot]; }
  __device__ uint64_t item(uint64_t slot, uint32_t i) const { return slot * kItems + i; }

  __host__ __device__ uint64_t items() const { return max_slots * kItems; }
  __device__ uint32_t flag(uint64_t item) const { return words[item / kItems] >> (item % kItems) & 1; }
};

/// As `scratch_bytes`: the strategy cannot take that many items.
inline constexpr uint64_t kTooManyItems = std::numeric_limits<uint64_t>::max() / 2;

/// Grows `scratch` to `bytes`, or throws TooLarge without trying if the device cannot give that much.
inline void reserve_strategy_scratch(Buffer& scratch, std::string_view strategy, uint64_t bytes) {
  if (bytes <= scratch.size()) return;
  require_scratch(strategy, bytes, scratch.size() + available_device_bytes());
  scratch.reserve(bytes);
}

/// At least one, so that a count is always written.
__host__ __device__ inline uint32_t tiles_for(uint64_t slots, uint32_t slots_per_tile = kListThreads) {
  return static_cast<uint32_t>(greater<uint64_t>(divide_up<uint64_t>(slots, slots_per_tile), 1));
}

__device__ inline uint64_t grid_thread() { return static_cast<uint64_t>(blockIdx.x) * blockDim.x + threadIdx.x; }

template <class Producer>
__device__ uint32_t produce(const Producer& producer, uint64_t slot) {
  return slot < producer.slots() ? producer(slot) : 0;
}

/// Hands out aligned pieces of one block; with no block it only measures.
class Carver {
 public:
  explicit Carver(std::byte* block = nullptr) : start_(reinterpret_cast<uintptr_t>(block)) {}

  template <class T>
  T* take(uint64_t count) {
    const uint64_t place = used_;
    used_ += divide_up<uint64_t>(count * sizeof(T), 256) * 256;
    return reinterpret_cast<T*>(start_ + place);  // NOLINT(performance-no-int-to-ptr): null may not be offset.
  }

  uint64_t used() const { return used_; }

 private:
  uintptr_t start_;
  uint64_t used_ = 0;
};

}  // namespace inkvis::cuda
