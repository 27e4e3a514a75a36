#include "inkvis/lab/rivals.hpp"

#include "inkvis/lab/cpu/strategies.hpp"

namespace inkvis::lab {

std::vector<StrategyInfo> strategies(bool on_gpu) {
  std::vector<StrategyInfo> infos;
  const auto add = [&](auto table) {
    for (const auto& strategy : table) infos.push_back(strategy.info);
  };
  if (on_gpu) add(cuda::strategies());
#if INKVIS_WITH_CPU
  if (!on_gpu) add(cpu::strategies());
#endif
  return infos;
}

std::vector<StrategyInfo> array_strategies(bool on_gpu) {
  std::vector<StrategyInfo> infos = strategies(on_gpu);
#if INKVIS_WITH_CUDA
  if (on_gpu) std::erase_if(infos, [](const StrategyInfo& info) { return !has_cuda_array_form(info.name); });
#endif
  return infos;
}

std::unique_ptr<surface::Selector> make_selector(Device& device, std::string_view strategy) {
#if INKVIS_WITH_CUDA
  if (device.on_gpu()) return make_cuda_selector(device, strategy);
#endif
#if INKVIS_WITH_CPU
  if (!device.on_gpu()) return make_cpu_selector(device, strategy);
#endif
  refuse_strategy(strategy, kInkStrategies);
}

std::unique_ptr<rays::Lister> make_ray_lister(Device& device, std::string_view strategy) {
#if INKVIS_WITH_CUDA
  if (device.on_gpu()) return make_cuda_ray_lister(device, strategy);
#endif
#if INKVIS_WITH_CPU
  if (!device.on_gpu()) return make_cpu_ray_lister(device, strategy);
#endif
  refuse_strategy(strategy, kInkStrategies);
}

std::unique_ptr<ArraySelector> make_array_selector(Device& device, std::string_view strategy) {
#if INKVIS_WITH_CUDA
  if (device.on_gpu()) return make_cuda_array_selector(device, strategy);
#endif
#if INKVIS_WITH_CPU
  if (!device.on_gpu()) return make_cpu_array_selector(device, strategy);
#endif
  refuse_strategy(strategy, kInkStrategies);
}

void reserve_scratch(Device& device, Buffer& scratch, std::string_view strategy, uint64_t bytes) {
  if (bytes <= scratch.size()) return;
  require_scratch(strategy, bytes, scratch.size() + device.available_bytes());
  scratch.reserve(bytes);
}

}  // namespace inkvis::lab
