// `atomic`: one atomic add per item.
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

/// `zero` hides from the compiler that a warp's lanes share one counter. It would otherwise merge their additions,
/// and this would measure `ballot` again.
template <class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_by_atomics(const __grid_constant__ Producer producer, ItemList list, uint32_t zero) {
  auto* counter = reinterpret_cast<unsigned long long*>(list.count) + (threadIdx.x & zero);
  const uint64_t slot = grid_thread();
  for (uint32_t keep = produce(producer, slot); keep != 0; keep &= keep - 1) {
    list.put(atomicAdd(counter, 1ULL), producer.item(slot, lowest_bit(keep)));
  }
}

}  // namespace

struct AtomicPerItem {
  template <class Producer>
  static void list(const Producer& producer, const ListJob& job) {
    job.queue.clear(job.list.count, sizeof(uint64_t));
    job.queue.launch("atomic", list_by_atomics<Producer>, tiles_for(producer.max_slots), kListThreads, producer,
                     job.list, 0U);
  }
};

template const StrategyKernels* kernels_of<AtomicPerItem>();

}  // namespace inkvis::cuda
