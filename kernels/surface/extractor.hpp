// The marching-cubes chain on one device: classify, select, emit.
#pragma once

#include <memory>
#include <string>

#include "inkvis/device/device.hpp"
#include "inkvis/surface/request.hpp"

namespace inkvis {
namespace surface {

class Chain;

/// Stands in for the chain's own select stage. cuda/selector.cuh and cpu/selector.hpp say what one does.
class Selector {
 public:
  virtual ~Selector() = default;
};

/// Makes the named strategy's selector for that kind of device. Throws Error for a name that it does not know.
using MakeSelector = std::unique_ptr<Selector> (*)(Device& device, std::string_view strategy);

}  // namespace surface

/// Keeps its scratch memory from one extraction to the next. The device must outlive it.
class SurfaceExtractor {
 public:
  /// Without `rivals`, it has only the two ink strategies.
  explicit SurfaceExtractor(Device& device, surface::MakeSelector rivals = nullptr);
  SurfaceExtractor(SurfaceExtractor&&) noexcept;
  ~SurfaceExtractor();

  /// Builds the whole surface in `target`, growing it as needed, and returns when it is there. Throws TooLarge.
  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) {
    start(volume, request, target);
    return finish();
  }

  /// The same in two halves. On a GPU, `start` only enqueues the chain, into the room that `target` has now; `finish`
  /// waits for it, and repeats the stages that found too little. What the arguments refer to must last until then.
  /// A GPU may have several started, which share the scratch memory and are finished in the same order.
  void start(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target);
  SurfaceReport finish();

  Device& device() const { return device_; }

 private:
  /// Null for an ink strategy.
  surface::Selector* selector_for(std::string_view strategy);

  Device& device_;
  surface::MakeSelector rivals_;
  std::unique_ptr<surface::Chain> chain_;
  std::unique_ptr<surface::Selector> selector_;
  std::string selector_name_;
  int started_ = 0;
};

}  // namespace inkvis
