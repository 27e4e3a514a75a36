// `thrust`: flags, an exclusive scan over all items, and a scatter.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/lab/cuda/thrust_scratch.cuh"

namespace inkvis::cuda {
namespace {

struct FlagOf {
  StoredFlags flags;
  __device__ uint32_t operator()(uint64_t item) const { return flags.flag(item); }
};

/// Reads only the offsets of kept items.
__global__ void __launch_bounds__(kListThreads) scatter(StoredFlags flags, const uint32_t* offsets, ItemList list) {
  const uint64_t slot = grid_thread();
  const uint32_t keep = produce(flags, slot);
  if (keep != 0) list.put_kept(offsets[flags.item(slot, 0)], flags, slot, keep);
  if (slot + 1 == flags.slots()) *list.count = offsets[flags.item(slot, 0)] + count_bits(keep);
}

}  // namespace

/// Offsets have 32 bits, so it lists fewer than 2^32 items, out of any number.
struct ThrustScan {
  static uint64_t scratch_bytes(uint64_t items) { return items * sizeof(uint32_t) + ThrustScratch::bytes_for(items); }

  static void list(const StoredFlags& flags, const ListJob& job) {
    if (flags.items() == 0) return job.queue.clear(job.list.count, sizeof(uint64_t));
    ScratchLayout layout(job.scratch.data());
    auto* offsets = layout.take<uint32_t>(flags.items());
    ThrustScratch scratch(job.scratch.data() + layout.used(), job.scratch.size() - layout.used());
    const auto first = thrust::make_transform_iterator(thrust::counting_iterator<uint64_t>(0), FlagOf{flags});
    thrust::exclusive_scan(thrust::cuda::par_nosync(scratch).on(job.queue.stream()), first,
                           first + static_cast<int64_t>(flags.items()), offsets, 0U);
    job.queue.launched("thrust: scan", kLibraryScanKernels);
    job.queue.launch("thrust: scatter", scatter, tiles_for(flags.max_slots), kListThreads, flags, offsets, job.list);
  }
};

template const StrategyKernels* kernels_of<ThrustScan>();

}  // namespace inkvis::cuda
