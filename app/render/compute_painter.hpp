// Draws whole frames with kernels, into the device's memory. It needs no OpenGL.
#pragma once

#include "inkvis/film/compositor.hpp"
#include "inkvis/raster/rasteriser.hpp"
#include "inkvis/rays/renderer.hpp"
#include "render/painter.hpp"

namespace inkvis {

class ComputePainter final : public Painter {
 public:
  /// Meshes of more than `max_triangles` are refused.
  explicit ComputePainter(Device& device, uint64_t max_triangles = kMaxMeshSize.triangles);

  MeshStore& store() override { return store_; }
  void release_meshes() override;
  std::optional<RayReport> paint(const Shot& shot) override;
  void wait() override { device_.wait(); }
  std::vector<uint32_t> read_colours() const override;
  std::optional<double> depth_at(int x, int y, const Projection& view) const override;

  /// The last frame, as `read_colours` would give it, but in the device's memory.
  const uint32_t* picture() const { return picture_.as<uint32_t>(); }
  int width() const { return composition_.width; }
  int height() const { return composition_.height; }
  /// How many it has painted.
  uint64_t frames() const { return frames_; }

 private:
  RasterRequest raster_request(const Shot& shot);

  Device& device_;
  OwnBuffers buffers_{MeshStore::slot_count, device_.memory()};
  MeshStore store_;
  /// Made anew to give its memory back.
  std::optional<Rasteriser> rasteriser_;
  RayRenderer ray_renderer_;
  Compositor compositor_{device_};
  /// Each has all its colours, and then all its depths. A coarse picture is picked from while the fine one is made.
  Buffer traced_{device_.overhead_memory()};
  Buffer traced_coarsely_{device_.overhead_memory()};
  Buffer picture_{device_.overhead_memory()};
  /// Of the last frame that was finished, or else empty.
  Composition composition_;
  uint64_t frames_ = 0;
};

}  // namespace inkvis
