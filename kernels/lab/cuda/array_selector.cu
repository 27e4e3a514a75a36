// Puts a CUDA strategy to work on a plain array.
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

class RivalArraySelector final : public lab::ArraySelector {
 public:
  RivalArraySelector(Device& device, const Strategy& strategy)
      : device_(device), kernels_(*strategy.kernels), bench_(device, strategy.info.name) {}

  uint64_t prepare(const lab::AnyArray& array) override {
    return bench_.prepare([&](Job& job) { kernels_.select_array(job, array, count_.as<uint64_t>()); });
  }

  uint64_t select(const lab::AnyArray& array) override {
    uint64_t& kept = *count_on_host_.as<uint64_t>();
    bench_.run([&](Job& job) {
      kernels_.select_array(job, array, count_.as<uint64_t>());
      if (job.count_on_host) {
        kept = *job.count_on_host;
        job.queue.waited();
      } else {
        device_.copy(&kept, count_.data(), sizeof kept);
      }
    });
    return kept;
  }

 private:
  Device& device_;
  const StrategyKernels& kernels_;
  Workbench bench_;
  Buffer count_{sizeof(uint64_t), device_.overhead_memory()};
  Buffer count_on_host_{sizeof(uint64_t), pinned_memory()};
};

}  // namespace
}  // namespace inkvis::cuda

bool inkvis::lab::has_cuda_array_form(std::string_view strategy) {
  return cuda::strategy_named(strategy).kernels->select_array != nullptr;
}

std::unique_ptr<inkvis::lab::ArraySelector> inkvis::lab::make_cuda_array_selector(Device& device,
                                                                                  std::string_view strategy) {
  if (!has_cuda_array_form(strategy)) refuse_strategy(strategy, array_strategies(true));
  return std::make_unique<cuda::RivalArraySelector>(device, cuda::strategy_named(strategy));
}
