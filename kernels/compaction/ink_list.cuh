// Lists any producer's items in the kernel that finds them.
#pragma once

#include "inkvis/compaction/list.cuh"

namespace inkvis::cuda {

template <compaction::Order kOrder, class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_in_kernel(const __grid_constant__ Producer producer, ItemList list, compaction::Workspace workspace) {
  const uint32_t tiles = tiles_for(producer.slots());
  if (blockIdx.x >= tiles) return;
  auto tile = compaction::open_tile<kListThreads>(
      compaction::Sink<uint64_t, kOrder>{workspace, list.items, list.capacity, list.count}, tiles);
  const uint64_t slot = tile.thread();
  const bool keep = produce(producer, slot);
  tile.append(keep ? producer.item(slot) : 0, keep);
}

template <compaction::Order kOrder, class Producer>
void list_by_ink(const Producer& producer, const ItemList& list, Queue& queue, compaction::Compactor& compactor) {
  constexpr bool kOrdered = kOrder == compaction::Order::kept;
  const uint32_t tiles = tiles_for(producer.max_slots);
  if (kOrdered) compactor.reserve(tiles);
  queue.launch(kOrdered ? "ink-compact" : "ink-collate", list_in_kernel<kOrder, Producer>, tiles, kListThreads,
               producer, list, compactor.workspace());
}

}  // namespace inkvis::cuda
