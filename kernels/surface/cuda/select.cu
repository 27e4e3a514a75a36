#include "inkvis/surface/cuda/select.cuh"

namespace inkvis::cuda {

uint32_t selection_overhang(const surface::BitPlane& plane) {
  return plane.row_words + compaction::kWarpSize * surface::tuning::kSelectWords;
}

void select_in_kernel(const Selection& selection, compaction::Order order, Queue& queue,
                      compaction::Compactor& compactor) {
  if (order == compaction::Order::kept) {
    selecting::launch_selection<compaction::Order::kept, true>("select, ordered", selection, queue, compactor);
  } else {
    selecting::launch_selection<compaction::Order::within_tile, true>("select", selection, queue, compactor);
  }
}

}  // namespace inkvis::cuda
