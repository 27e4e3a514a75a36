// Puts a CUDA strategy to work on live rays.
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

/// Runs the pass, and sets the bit of each ray that it keeps in `flags`, which start as zeros or are null.
template <class Pass>
__global__ void __launch_bounds__(kListThreads) run_and_flag(const __grid_constant__ Pass pass, uint32_t* flags) {
  const uint64_t slot = grid_thread();
  const bool keep = produce(pass, slot);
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

class RivalLister final : public rays::Lister {
 public:
  RivalLister(Device& device, const Strategy& strategy)
      : queue_(*device.queue()),
        kernels_(*strategy.kernels),
        bench_(device, strategy.info.name),
        flags_(device.memory()) {}

  uint64_t prepare(uint64_t rays) override {
    if (kernels_.list_flags != nullptr) flags_.reserve(rays / 8);
    rays::AnyPass any{rays::PassKind::generate, rays::PassContext(), {}};
    any.context.scene.frame.rays = rays;
    return flags_.size() + bench_.prepare([&](Job& job) { list(job, any); });
  }

  bool run(const rays::AnyPass& any) override {
    if (kernels_.list_rays == nullptr) {
      auto* flags = flags_.as<uint32_t>();
      if (flags != nullptr) queue_.clear(flags, any.context.scene.frame.rays / 8);
      any.visit([&]<class Pass>(const Pass& pass) {
        queue_.launch("ray pass", run_and_flag<Pass>, tiles_for(pass.max_slots), kListThreads, pass, flags);
      });
    }
    bench_.run([&](Job& job) { list(job, any); });
    return kernels_.makes_list;
  }

 private:
  void list(Job& job, const rays::AnyPass& any) const {
    const uint64_t rays = any.context.scene.frame.rays;
    const ItemList list{any.output.items, rays, any.output.count};
    if (kernels_.list_rays != nullptr) kernels_.list_rays(job, any, list);
    if (kernels_.list_flags != nullptr) kernels_.list_flags(job, {flags_.as<uint32_t>(), rays / 32}, list);
  }

  Queue& queue_;
  const StrategyKernels& kernels_;
  Workbench bench_;
  Buffer flags_;
};

}  // namespace
}  // namespace inkvis::cuda

std::unique_ptr<inkvis::rays::Lister> inkvis::lab::make_cuda_ray_lister(Device& device, std::string_view strategy) {
  // A thread has one ray, and so a tuned form has nothing to add.
  const std::string_view textbook = cuda::strategy_named(strategy).info.textbook;
  return std::make_unique<cuda::RivalLister>(device, cuda::strategy_named(textbook.empty() ? strategy : textbook));
}
