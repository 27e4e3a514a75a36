#include "inkvis/backend/backend.hpp"

#include "inkvis/lab/rivals.hpp"

#if INKVIS_WITH_CUDA
#include "inkvis/core/cuda.hpp"
#endif

namespace inkvis {

Backend::Backend(std::unique_ptr<Device> device)
    : device_(std::move(device)), extractor_(*device_, lab::make_selector) {
#if INKVIS_WITH_CUDA
  if (on_gpu()) memory_ = &cuda::device_memory();
#endif
}

std::vector<StrategyInfo> Backend::strategies() const { return lab::strategies(on_gpu()); }

uint64_t Backend::prepare_rays(uint64_t rays, std::string_view strategy) {
  return rays::make_lister(*device_, strategy, lab::make_ray_lister)->prepare(rays);
}

std::unique_ptr<Backend> make_cuda_backend(int ordinal) { return std::make_unique<Backend>(make_cuda_device(ordinal)); }

std::unique_ptr<Backend> make_cpu_backend(int threads) { return std::make_unique<Backend>(make_cpu_device(threads)); }

}  // namespace inkvis
