// Draws meshes with kernels, on either kind of device and without OpenGL.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/device/device.hpp"
#include "inkvis/raster/request.hpp"

namespace inkvis {
namespace raster {
struct Shader;
class Stages;
}  // namespace raster

/// Owns a film, and the scratch memory that fills it.
class Rasteriser {
 public:
  /// A GPU's scratch may take a quarter of the memory that it has left, or `least_room` bytes if that is more.
  explicit Rasteriser(Device& device, uint64_t least_room = 24 << 20);
  ~Rasteriser();

  /// Returns when the film is whole. Throws TooLarge.
  RasterReport draw(const Geometry& geometry, const RasterRequest& request);

 private:
  raster::Shader make_shader(const Geometry& geometry, const RasterRequest& request);

  Device& device_;
  std::unique_ptr<raster::Stages> stages_;
  Buffer front_{device_.overhead_memory()};
  Buffer back_{device_.overhead_memory()};
  Buffer depths_{device_.overhead_memory()};
  Buffer tables_{device_.overhead_memory()};
  Buffer colour_map_{device_.overhead_memory()};
};

}  // namespace inkvis
