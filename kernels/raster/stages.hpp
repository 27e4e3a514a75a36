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
  virtual void draw(const Shader& shader, int width, int height, RasterReport& report) = 0;
};

std::unique_ptr<Stages> make_cuda_stages(Device& device, uint64_t least_room);
std::unique_ptr<Stages> make_cpu_stages(Device& device);

}  // namespace inkvis::raster
