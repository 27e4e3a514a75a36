// Draws meshes with kernels, on either kind of device and without OpenGL.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/device/device.hpp"
#include "inkvis/raster/request.hpp"

namespace inkvis {
namespace raster {
struct Shader;
struct Strip;
}  // namespace raster

/// Owns a film, and the scratch memory that fills it. None of that grows with the number of triangles.
class Rasteriser {
 public:
  /// Scratch may take a quarter of the memory that the device has left, or `least_room` bytes if that is more.
  explicit Rasteriser(Device& device, uint64_t least_room = 24 << 20) : device_(device), least_room_(least_room) {}

  /// Returns when the film is whole. Throws TooLarge.
  RasterReport draw(const Geometry& geometry, const RasterRequest& request);

 private:
  /// What one strip takes.
  struct Needs {
    uint64_t samples = 0;
    bool is_translucent = false;
    uint64_t bands = 0;
    uint64_t nodes = 0;

    uint64_t bytes() const;
  };

  raster::Shader make_shader(const Geometry& geometry, const RasterRequest& request);
  /// Returns false if it may not have that much.
  bool make_room(const Needs& needs);
  /// Returns whether everything fitted in `needs`. If not, it raises them.
  bool draw_strip(const raster::Shader& shader, const raster::Strip& strip, Needs& needs, RasterReport& report);

  Device& device_;
  uint64_t least_room_;
  Buffer front_{device_.overhead_memory()};
  Buffer back_{device_.overhead_memory()};
  Buffer depths_{device_.overhead_memory()};
  Buffer tables_{device_.overhead_memory()};
  Buffer colour_map_{device_.overhead_memory()};
  Buffer scratch_{device_.overhead_memory()};
  Buffer counts_{device_.overhead_memory()};
  Buffer host_counts_{device_.staging_memory()};
  /// The lists start each picture with the room that they had in the last.
  Needs last_needs_;
};

}  // namespace inkvis
