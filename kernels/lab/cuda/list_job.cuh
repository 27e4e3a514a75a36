// What a rival strategy is given to work with. compaction/list.cuh says what a producer is.
#pragma once

#include <limits>

#include "inkvis/compaction/list.cuh"

namespace inkvis::cuda {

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

/// Hands out aligned pieces of one block; with no block it only measures.
class ScratchLayout {
 public:
  explicit ScratchLayout(std::byte* block = nullptr) : start_(reinterpret_cast<uintptr_t>(block)) {}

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
