#include "inkvis/rays/flags.cuh"

#include "inkvis/compaction/list_job.cuh"

namespace inkvis::cuda {
namespace {

template <class Pass>
__global__ void __launch_bounds__(kListThreads) run_and_flag(const __grid_constant__ Pass pass, uint32_t* flags) {
  const uint64_t slot = grid_thread();
  const bool keep = produce(pass, slot) != 0;
  if (flags == nullptr || !keep) return;
  // Lists are in order, so a warp's rays share a few words: one lane sets each word's bits.
  const uint32_t ray = pass.ray_in(slot);
  const uint32_t peers = __match_any_sync(__activemask(), ray / 32);
  uint32_t bits = 0;
#if __CUDA_ARCH__ >= 800
  bits = __reduce_or_sync(peers, 1U << ray % 32);
#else
  for (uint32_t left = peers; left != 0; left &= left - 1) bits |= __shfl_sync(peers, 1U << ray % 32, lowest_bit(left));
#endif
  if (compaction::lane_index() == lowest_bit(peers)) atomicOr(flags + ray / 32, bits);
}

}  // namespace

void flag_rays(const rays::AnyPass& any, uint32_t* flags, Queue& queue) {
  any.visit([&]<class Pass>(const Pass& pass) {
    queue.launch("ray pass", run_and_flag<Pass>, tiles_for(pass.max_slots), kListThreads, pass, flags);
  });
}

}  // namespace inkvis::cuda
