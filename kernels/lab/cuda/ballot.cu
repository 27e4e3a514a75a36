// `ballot`: each lane offers one item at a time, and the warp places them all with one atomic add.
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

using namespace compaction;

template <class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_by_ballots(const __grid_constant__ Producer producer, ItemList list) {
  const uint64_t slot = grid_thread();
  uint32_t keep = produce(producer, slot);
  for (uint32_t offers; (offers = __ballot_sync(kAllLanes, keep != 0)) != 0; keep &= keep - 1) {
    unsigned long long start = 0;
    if (lane_index() == 0) start = atomicAdd(reinterpret_cast<unsigned long long*>(list.count), count_bits(offers));
    start = __shfl_sync(kAllLanes, start, 0);
    if (keep != 0) list.put(start + count_bits(offers & lanes_before()), producer.item(slot, lowest_bit(keep)));
  }
}

}  // namespace

struct BallotPerWarp {
  template <class Producer>
  static void list(const Producer& producer, const ListJob& job) {
    job.queue.clear(job.list.count, sizeof(uint64_t));
    job.queue.launch("ballot", list_by_ballots<Producer>, tiles_for(producer.max_slots), kListThreads, producer,
                     job.list);
  }
};

template const StrategyKernels* kernels_of<BallotPerWarp>();

}  // namespace inkvis::cuda
