// `sort`: one stable radix pass moves the indices of kept items to the front.
#include <climits>

#include "inkvis/compaction/radix_sort.hpp"
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

/// A key is an item's index with the top bit set where it is dropped, so no values travel beside the keys.
constexpr int kFlagBit = 31;
constexpr uint32_t kDropped = 1U << kFlagBit;

__global__ void __launch_bounds__(kListThreads) write_keys(StoredFlags flags, uint4* keys) {
  const auto first = static_cast<uint32_t>(grid_thread() * 4);
  if (first >= flags.items()) return;
  const uint32_t dropped = ~flags(first / 32) >> (first % 32);
  const auto key = [&](uint32_t i) { return (first + i) | (dropped >> i) << kFlagBit; };
  keys[first / 4] = {key(0), key(1), key(2), key(3)};
}

/// Each thread stops at the first dropped key that it meets; the one at the boundary writes the count.
__global__ void __launch_bounds__(kListThreads) copy_front(const uint32_t* keys, uint64_t size, ItemList list) {
  uint64_t i = grid_thread();
  for (; i < size && keys[i] < kDropped; i += static_cast<uint64_t>(gridDim.x) * kListThreads) list.put(i, keys[i]);
  if (i == 0 || (i <= size && keys[i - 1] < kDropped)) *list.count = i;
}

}  // namespace

struct RadixSplit {
  static uint64_t scratch_bytes(uint64_t items) {
    if (items > INT_MAX) return kTooManyItems;
    ScratchLayout layout;
    layout.take<uint32_t>(2 * (items + 32));
    return layout.used() + RadixSort::scratch_bytes(items + 31, kFlagBit);
  }

  static void list(const StoredFlags& flags, const ListJob& job) {
    ScratchLayout layout(job.scratch.data());
    auto* keys = layout.take<uint32_t>(2 * flags.items());
    job.queue.launch("sort: keys", write_keys, tiles_for(flags.items() / 4), kListThreads, flags,
                     reinterpret_cast<uint4*>(keys));
    const RadixSort sort{job.queue, job.scratch.data() + layout.used(), job.scratch.size() - layout.used()};
    const uint32_t* sorted = sort.keys(keys, keys + flags.items(), flags.items(), kFlagBit);
    job.queue.launch("sort: copy", copy_front, job.queue.multiprocessors() * 8, kListThreads, sorted, flags.items(),
                     job.list);
  }
};

template const StrategyKernels* kernels_of<RadixSplit>();

}  // namespace inkvis::cuda
