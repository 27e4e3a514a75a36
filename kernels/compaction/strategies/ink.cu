// `ink-collate` and `ink-compact`: the library's primitive, in its two orders.
#include "inkvis/compaction/strategy_kernels.cuh"
#include "inkvis/surface/cuda/stages.cuh"

namespace inkvis::cuda {
namespace {

using namespace compaction;

template <Order kOrder, class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_in_kernel(const __grid_constant__ Producer producer, ItemList list, Workspace workspace) {
  const uint32_t tiles = tiles_for(producer.slots());
  if (blockIdx.x >= tiles) return;
  auto tile = open_tile<kListThreads>(Sink<uint64_t, kOrder>{workspace, list.items, list.capacity, list.count}, tiles);
  const uint64_t slot = tile.thread();
  const uint32_t keep = produce(producer, slot);
  if constexpr (Producer::kItems == 1) {
    tile.append(keep != 0 ? producer.item(slot, 0) : 0, keep != 0);
  } else {
    list.put_kept(tile.reserve(count_bits(keep), list.count), producer, slot, keep);
  }
}

template <Order kOrder>
struct Ink {
  template <class Producer>
  static void list(const Producer& producer, const ListJob& job) {
    const uint32_t tiles = tiles_for(producer.max_slots);
    if (kOrder == Order::kept) job.compactor.reserve(tiles);
    job.queue.launch(kOrder == Order::kept ? "ink-compact" : "ink-collate", list_in_kernel<kOrder, Producer>, tiles,
                     kListThreads, producer, job.list, job.compactor.workspace());
  }

  static void select_cells(const Selection& selection, Queue& queue, Compactor& compactor) {
    select_in_kernel(selection, kOrder, queue, compactor);
  }
};

}  // namespace

struct InkCollate : Ink<Order::within_tile> {};
struct InkCompact : Ink<Order::kept> {};

template const StrategyKernels* kernels_of<InkCollate>();
template const StrategyKernels* kernels_of<InkCompact>();

}  // namespace inkvis::cuda
