// Draws whole frames with kernels, into the device's memory. It needs no OpenGL.
#pragma once

#include "inkvis/film/compositor.hpp"
#include "inkvis/raster/rasteriser.hpp"
#include "inkvis/rays/blender.hpp"
#include "render/painter.hpp"

namespace inkvis {

/// What a layer gives to the picture of a stack. It holds until the layer is painted again.
struct LayerPicture {
  std::vector<BlendedFilm> films;
  /// Volume rendering or maximum intensity, which has yet to be traced.
  std::optional<BlendedVolume> medium;
};

class ComputePainter final : public Painter {
 public:
  /// Meshes of more than `max_triangles` are refused. They go into `buffers`, or without those into its own.
  explicit ComputePainter(Device& device, uint64_t max_triangles = kMaxMeshSize.triangles,
                          BufferSet* buffers = nullptr);

  MeshStore& store() override { return store_; }
  void release_meshes() override;
  bool can_spoil(const Projection& view) const override;
  void paint(const Shot& shot) override;
  Painted finish() override;
  std::vector<uint32_t> read_colours() const override;
  std::optional<double> depth_at(int x, int y, const Projection& view) const override;

  /// The last frame, as `read_colours` would give it, but in the device's memory.
  const uint32_t* picture() const { return picture_.as<uint32_t>(); }
  int width() const { return composition_.width; }
  int height() const { return composition_.height; }
  /// How many it has painted.
  uint64_t frames() const { return frames_; }
  /// Of the last shot that was a layer. Such a shot makes no picture.
  const LayerPicture& layer_picture() const { return layer_picture_; }
  /// Enqueues the picture of a stack, from its blended film. The shot gives the background and the outline.
  void present(const Shot& shot, const Film& film);

 private:
  Cut find_cut(const Shot& shot);
  Film draw_meshes(const Shot& shot);
  Film trace(const Shot& shot, const RayRequest& request, const Film& meshes);
  void paint_layer(const Shot& shot, const Film& meshes);
  void compose(const Shot& shot, Composition next);

  Device& device_;
  OwnBuffers own_buffers_{MeshStore::slot_count, device_.memory()};
  MeshStore store_;
  /// Made anew to give its memory back.
  std::optional<Rasteriser> rasteriser_;
  RayRenderer ray_renderer_;
  Compositor compositor_{device_};
  Timer timer_{device_};
  /// A coarse picture is picked from while the fine one is made.
  FilmBuffer traced_{device_};
  FilmBuffer traced_coarsely_{device_};
  Buffer cut_values_{device_.overhead_memory()};
  Buffer picture_{device_.overhead_memory()};
  /// Of the last frame that was finished, or else empty.
  Composition composition_;
  LayerPicture layer_picture_;
  uint64_t frames_ = 0;
  /// What `finish` has to collect.
  bool is_rasterising_ = false;
  bool is_tracing_ = false;
};

}  // namespace inkvis
