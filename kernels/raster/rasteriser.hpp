// Draws meshes with kernels, on either kind of device and without OpenGL.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/device/resident_table.hpp"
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

  /// The same in two halves. On a GPU, `start` only enqueues the work, with the room that the last picture needed, so
  /// its film may turn out spoiled. `finish` waits, and gives nothing in that case; `draw` will then succeed.
  Film start(const Geometry& geometry, const RasterRequest& request);
  std::optional<RasterReport> finish();

 private:
  void enqueue(const Geometry& geometry, const RasterRequest& request, bool may_spoil);
  raster::Shader make_shader(const Geometry& geometry, const RasterRequest& request);

  Device& device_;
  std::unique_ptr<raster::Stages> stages_;
  FilmBuffer film_{device_};
  ResidentTable tables_{device_};
  ResidentTable colour_map_{device_};
  /// Of the last picture.
  RasterReport report_;
};

}  // namespace inkvis
