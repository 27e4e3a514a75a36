// `thrust`: an exclusive scan over all items' flags, and a scatter.
// `thrust-tuned`: for cells, a scan over the counts of whole runs; for an array, thrust::copy_if.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

#include "inkvis/lab/cuda/cell_runs.cuh"
#include "inkvis/lab/cuda/thrust_scratch.cuh"

namespace inkvis::cuda {
namespace {

/// Calls `algorithm(policy)`, which works through `items`.
template <class Algorithm>
void call_thrust(Job& job, uint64_t items, Algorithm algorithm) {
  job.call_library([&] { return ThrustScratch::bytes_for(items); },
                   [&](std::span<std::byte> bytes) {
                     ThrustScratch scratch(bytes.data(), bytes.size());
                     algorithm(thrust::cuda::par_nosync(scratch).on(job.queue.stream()));
                     job.queue.launched("thrust", kLibraryScanKernels);
                   });
}

template <class Flags>
struct FlagOf {
  Flags flags;
  __device__ uint32_t operator()(uint64_t item) const { return flags.flag(item); }
};

/// Offsets have 32 bits, so it lists fewer than 2^32 items, out of any number.
template <class Flags>
const uint32_t* scan_flags(Job& job, const Flags& flags) {
  auto* offsets = job.take<uint32_t>(flags.items());
  const auto first = thrust::make_transform_iterator(thrust::counting_iterator<uint64_t>(0), FlagOf<Flags>{flags});
  call_thrust(job, flags.items(), [&](const auto& policy) {
    thrust::exclusive_scan(policy, first, first + static_cast<int64_t>(flags.items()), offsets, 0U);
  });
  return offsets;
}

/// Reads only the offsets of kept items.
__global__ void __launch_bounds__(kListThreads)
    scatter_flags(StoredFlags flags, const uint32_t* offsets, ItemList list) {
  await_earlier_kernel();
  const uint64_t word = grid_thread();
  const uint32_t kept = flags.word(word);
  if (kept != 0) StoredFlags::list_word(list, offsets[word * 32], word, kept);
  if (word + 1 == flags.word_count) *list.count = offsets[word * 32] + count_bits(kept);
}

template <class T>
__global__ void __launch_bounds__(kListThreads)
    scatter_elements(lab::Array<T> array, const uint32_t* offsets, uint64_t* count) {
  await_earlier_kernel();
  const uint64_t i = grid_thread();
  if (i >= array.size) return;
  const T element = array.input[i];
  const bool keep = lab::IsOdd{}(element);
  if (keep) array.output[offsets[i]] = element;
  if (i + 1 == array.size) *count = offsets[i] + (keep ? 1 : 0);
}

}  // namespace

struct ThrustScan {
  static void select_cells(Job& job, const CellSelection& cells) { select_by_cell_flags(job, cells, list_flags); }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    if (array.size == 0) return job.clear(count, sizeof *count);
    job.launch("thrust: scatter", scatter_elements<T>, tiles_for(array.size), array, scan_flags(job, ArrayFlags(array)),
               count);
  }

  static void list_flags(Job& job, const StoredFlags& flags, const ItemList& list) {
    if (flags.items() == 0) return job.clear(list.count, sizeof *list.count);
    job.launch("thrust: scatter", scatter_flags, tiles_for(flags.word_count), flags, scan_flags(job, flags), list);
  }
};

struct ThrustTuned {
  /// One scan runs through the three counters' rows.
  static void select_cells(Job& job, const CellSelection& cells) {
    const CellRuns runs(job, cells);
    const RunTable table(job, runs, 1);
    const uint64_t sums = CellRuns::kCounters * table.runs;
    count_and_write(job, runs, table, [&] {
      call_thrust(job, sums, [&](const auto& policy) {
        thrust::exclusive_scan(policy, table.sums, table.sums + sums, table.starts, uint64_t{0});
      });
    });
  }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* /*count*/) {
    call_thrust(job, array.size * divide_up<size_t>(sizeof(T), 4), [&](const auto& policy) {
      const T* end = thrust::copy_if(policy, array.input, array.input + array.size, array.output, lab::IsOdd{});
      job.count_on_host = end - array.output;
    });
  }
};

template const StrategyKernels* kernels_of<ThrustScan>();
template const StrategyKernels* kernels_of<ThrustTuned>();

}  // namespace inkvis::cuda
