#include "inkvis/rays/lister.hpp"

namespace inkvis::rays {

std::unique_ptr<Lister> make_lister(Device& device, std::string_view strategy, MakeLister rivals) {
#if INKVIS_WITH_CUDA
  if (is_ink(strategy) && device.on_gpu()) return make_cuda_ink_lister(device, ink_ordering(strategy));
#endif
#if INKVIS_WITH_CPU
  if (is_ink(strategy) && !device.on_gpu()) return make_cpu_ink_lister(device, ink_ordering(strategy));
#endif
  if (rivals == nullptr) refuse_strategy(strategy, kInkStrategies);
  return rivals(device, strategy);
}

}  // namespace inkvis::rays
