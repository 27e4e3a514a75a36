// `sort`: one stable radix pass moves the indices of kept items to the front. `sort-tuned`: the same for words.
#include <climits>

#include "inkvis/compaction/radix_sort.hpp"
#include "inkvis/lab/cuda/cell_runs.cuh"

namespace inkvis::cuda {
namespace {

/// A key is an item's index with the top bit set where it is dropped, so no values travel beside the keys.
constexpr int kFlagBit = 31;
constexpr uint32_t kDropped = 1U << kFlagBit;

template <class Flags>
__global__ void __launch_bounds__(kListThreads) write_keys(Flags flags, uint4* keys) {
  await_earlier_kernel();
  const auto first = static_cast<uint32_t>(grid_thread() * 4);
  if (first >= flags.items()) return;
  const auto key = [&](uint32_t i) { return (first + i) | (flags.flag(first + i) ^ 1) << kFlagBit; };
  keys[first / 4] = {key(0), key(1), key(2), key(3)};
}

/// Each thread stops at the first dropped key that it meets; the one at the boundary writes the count.
template <class List>
__global__ void __launch_bounds__(kListThreads) copy_front(const uint32_t* keys, uint64_t size, List list) {
  await_earlier_kernel();
  uint64_t i = grid_thread();
  for (; i < size && keys[i] < kDropped; i += static_cast<uint64_t>(gridDim.x) * kListThreads) list.put(i, keys[i]);
  if (i == 0 || (i <= size && keys[i - 1] < kDropped)) *list.count = i;
}

template <class T>
struct GatheredElements {
  lab::Array<T> array;
  uint64_t* count;
  __device__ void put(uint64_t place, uint32_t index) const { array.output[place] = array.input[index]; }
};

template <class Flags, class List>
void split_by_sorting(Job& job, const Flags& flags, const List& list) {
  const uint64_t items = flags.items();
  if (items > INT_MAX) return job.refuse();
  auto* keys = job.take<uint32_t>(items);
  auto* spare = job.take<uint32_t>(items);
  job.launch("sort: keys", write_keys<Flags>, tiles_for(items, 4 * kListThreads), flags,
             reinterpret_cast<uint4*>(keys));
  job.call_library([&] { return RadixSort::scratch_bytes(items, kFlagBit); },
                   [&](std::span<std::byte> scratch) {
                     keys = RadixSort{job.queue, scratch.data(), scratch.size()}.keys(keys, spare, items, kFlagBit);
                   });
  job.launch("sort: copy", copy_front<List>, job.queue.multiprocessors() * 8, keys, items, list);
}

}  // namespace

struct RadixSplit {
  static void select_cells(Job& job, const CellSelection& cells) { select_by_cell_flags(job, cells, list_flags); }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    split_by_sorting(job, ArrayFlags(array), GatheredElements<T>{array, count});
  }

  static void list_flags(Job& job, const StoredFlags& flags, const ItemList& list) {
    split_by_sorting(job, flags, list);
  }
};

struct RadixSplitWords {
  static void select_cells(Job& job, const CellSelection& cells) {
    select_by_word_flags(job, cells, RadixSplit::list_flags);
  }
};

template const StrategyKernels* kernels_of<RadixSplit>();
template const StrategyKernels* kernels_of<RadixSplitWords>();

}  // namespace inkvis::cuda
