#include "inkvis/surface/cuda/select.cuh"

namespace inkvis::cuda {

using namespace selecting;

uint32_t selection_overhang(const BitPlane& plane) { return plane.row_words + kThreads * tuning::kSelectWords; }

void select_in_kernel(const Selection& selection, Order order, Queue& queue, Compactor& compactor) {
  if (order == Order::kept) {
    launch_selection<Order::kept, true>("select, ordered", selection, queue, compactor);
  } else {
    launch_selection<Order::within_tile, true>("select", selection, queue, compactor);
  }
}

}  // namespace inkvis::cuda
