#include "inkvis/surface/extractor.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/surface/chain.hpp"

namespace inkvis {
namespace {

std::unique_ptr<surface::Chain> make_chain([[maybe_unused]] Device& device) {
#if INKVIS_WITH_CUDA
  if (device.on_gpu()) return surface::make_cuda_chain(device);
#endif
#if INKVIS_WITH_CPU
  if (!device.on_gpu()) return surface::make_cpu_chain(device);
#endif
  assertion_failed("the build has this device's chain", __FILE__, __LINE__);
}

}  // namespace

SurfaceExtractor::SurfaceExtractor(Device& device, surface::MakeSelector rivals)
    : device_(device), rivals_(rivals), chain_(make_chain(device)) {}

SurfaceExtractor::SurfaceExtractor(SurfaceExtractor&&) noexcept = default;
SurfaceExtractor::~SurfaceExtractor() = default;

surface::Selector* SurfaceExtractor::selector_for(std::string_view strategy) {
  if (!selector_ || strategy != selector_name_) selector_.reset();
  if (selector_ || is_ink(strategy)) return selector_.get();
  if (rivals_ == nullptr) refuse_strategy(strategy, kInkStrategies);
  selector_ = rivals_(device_, strategy);
  selector_name_ = strategy;
  return selector_.get();
}

void SurfaceExtractor::start(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) {
  INKVIS_ASSERT(started_ == 0 || (device_.on_gpu() && is_ink(request.strategy) && !selector_));
  surface::require_aligned(volume);
  device_.enter_thread();
  chain_->start({volume, request, &target, selector_for(request.strategy)});
  ++started_;
}

SurfaceReport SurfaceExtractor::finish() {
  INKVIS_ASSERT(started_ > 0);
  --started_;
  device_.enter_thread();
  return chain_->finish();
}

}  // namespace inkvis
