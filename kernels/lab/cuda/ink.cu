// `ink-collate` and `ink-compact` on stored flags. For cells and rays, the product has them itself.
#include "inkvis/compaction/ink_list.cuh"
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {

template <compaction::Order kOrder>
struct Ink {
  static void list(const StoredFlags& flags, const ListJob& job) {
    list_by_ink<kOrder>(flags, job.list, job.queue, job.compactor);
  }
};

struct InkCollate : Ink<compaction::Order::within_tile> {};
struct InkCompact : Ink<compaction::Order::kept> {};

template const StrategyKernels* kernels_of<InkCollate>();
template const StrategyKernels* kernels_of<InkCompact>();

}  // namespace inkvis::cuda
