// The part of the rasteriser that each kind of device does in its own way.
#pragma once

#include <memory>

#include "inkvis/device/device.hpp"
#include "inkvis/raster/shading.hpp"

namespace inkvis::raster {

class Stages {
 public:
  virtual ~Stages() = default;
  /// Fills `report.film`, whose front is null unless there are translucent surfaces, and then the rest of the report.
  /// If it `may_spoil`, it need only enqueue that, and `finish` then completes the report.
  virtual void draw(const Shader& shader, bool may_spoil, RasterReport& report) = 0;
  /// Returns whether the film is whole.
  virtual bool finish(RasterReport& /*report*/) { return true; }
};

std::unique_ptr<Stages> make_cuda_stages(Device& device, uint64_t least_room);
std::unique_ptr<Stages> make_cpu_stages(Device& device);

}  // namespace inkvis::raster
