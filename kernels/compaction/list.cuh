// A producer of items on a GPU, and a place for their list.
//
// A producer works slot by slot, one thread each, and offers one item per slot:
//   uint64_t max_slots;                                  known on the host
//   __device__ uint64_t slots() const;                   at most max_slots
//   __device__ bool operator()(uint64_t slot) const;     does the slot's work, and says whether its item is kept
//   __device__ uint64_t item(uint64_t slot) const;       what goes in the list
#pragma once

#include "inkvis/compaction.cuh"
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
};

/// At least one, so that a count is always written.
__host__ __device__ inline uint32_t tiles_for(uint64_t slots, uint32_t slots_per_tile = kListThreads) {
  return static_cast<uint32_t>(greater<uint64_t>(divide_up<uint64_t>(slots, slots_per_tile), 1));
}

__device__ inline uint64_t grid_thread() { return static_cast<uint64_t>(blockIdx.x) * blockDim.x + threadIdx.x; }

template <class Producer>
__device__ bool produce(const Producer& producer, uint64_t slot) {
  return slot < producer.slots() && producer(slot);
}

}  // namespace inkvis::cuda
