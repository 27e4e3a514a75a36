// Puts a CUDA strategy to work on live rays.
#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/lab/rivals.hpp"

namespace inkvis::cuda {
namespace {

/// Runs the pass, and sets the bit of each ray that it keeps in `flags`, which start as zeros or are null.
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

class RivalLister final : public rays::Lister {
 public:
  RivalLister(Device& device, const Strategy& strategy)
      : device_(device), queue_(*device.queue()), name_(strategy.info.name), kernels_(*strategy.kernels) {}

  uint64_t prepare(uint64_t rays) override {
    lab::reserve_scratch(device_, scratch_, name_, kernels_.scratch_bytes(rays));
    if (kernels_.list_rays == nullptr && kernels_.list_flags != nullptr) flags_.reserve(rays / 8);
    return scratch_.size() + flags_.size();
  }

  bool run(const rays::AnyPass& any) override {
    const uint64_t rays = any.context.scene.frame.rays;
    const ListJob job{queue_, compactor_, scratch_, {any.output.items, rays, any.output.count}};
    if (kernels_.list_rays != nullptr) {
      kernels_.list_rays(any, job);
      return true;
    }
    auto* flags = flags_.as<uint32_t>();
    if (flags != nullptr) queue_.clear(flags, rays / 8);
    any.visit([&]<class Pass>(const Pass& pass) {
      queue_.launch("ray pass", run_and_flag<Pass>, tiles_for(pass.max_slots), kListThreads, pass, flags);
    });
    if (flags != nullptr) kernels_.list_flags({flags, rays / 32}, job);
    return flags != nullptr;
  }

 private:
  Device& device_;
  Queue& queue_;
  std::string_view name_;
  const StrategyKernels& kernels_;
  compaction::Compactor compactor_{1, check_compactor};
  Buffer scratch_{device_.memory()};
  Buffer flags_{device_.memory()};
};

}  // namespace
}  // namespace inkvis::cuda

std::unique_ptr<inkvis::rays::Lister> inkvis::lab::make_cuda_ray_lister(Device& device, std::string_view strategy) {
  return std::make_unique<cuda::RivalLister>(device, cuda::strategy_named(strategy));
}
