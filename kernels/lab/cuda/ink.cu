// `ink-collate` and `ink-compact` on arrays. For cells and rays, the product has them itself.
#include "inkvis/compaction/select.cuh"
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {

template <compaction::Order kOrder>
struct Ink {
  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    if (kOrder == compaction::Order::kept) job.compactor.reserve(compaction::SelectShape<T>::tiles(array.size));
    if (!job.runs()) return;
    compaction::select<kOrder>(job.compactor, array.input, array.size, lab::IsOdd{}, array.output, array.size, count,
                               job.queue.stream());
    job.queue.launched("ink", 1);
  }
};

struct InkCollate : Ink<compaction::Order::within_tile> {};
struct InkCompact : Ink<compaction::Order::kept> {};

template const StrategyKernels* kernels_of<InkCollate>();
template const StrategyKernels* kernels_of<InkCompact>();

}  // namespace inkvis::cuda
