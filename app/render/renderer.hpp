// Draws a scene offscreen, redoing only what has changed. The window and `render` both use it.
#pragma once

#include "render/passes.hpp"

namespace inkvis {

struct FrameOptions {
  int width = 0;
  int height = 0;
  /// Unset: the scene's camera over the whole picture.
  std::optional<RayCamera> camera;
  /// Sample 0 starts the traced picture again; later ones refine it.
  int sample = 0;
  /// Rays are traced for one pixel in so many along each side.
  int coarseness = 1;
  /// In pixels.
  float line_width = 1;
  /// Whether the scene's transparent background applies.
  bool allow_transparent = false;
  /// Shown in place of the raw surfaces, if it was made from this shape.
  SharedProduct product;
};

/// Of the last frame.
struct FrameStatus {
  /// Summed over the surfaces. Unset if no mesh is shown.
  std::optional<SurfaceReport> mesh;
  std::optional<RayReport> rays;
  /// Why rays stand in for a mesh; empty otherwise.
  std::string too_large;
};

class Renderer {
 public:
  /// Needs the bridge's OpenGL context to be current. Meshes of more than `max_triangles` are traced instead.
  explicit Renderer(Bridge& bridge, uint64_t max_triangles = 0x7fffffff / 3)
      : bridge_(bridge), store_(bridge, max_triangles) {}

  /// `scene` is settled. Throws TooLarge only if there is no room for rays either.
  void draw(const Scene& scene, const SharedDataset& dataset, const FrameOptions& options);

  Bridge& bridge() const { return bridge_; }
  const FrameStatus& status() const { return status_; }
  /// Premultiplied.
  const gl::Framebuffer& picture() const { return resolved_; }
  /// The world position of the opaque surface at a pixel, counted from the lower left.
  std::optional<Double3> pick(int x, int y) const;

 private:
  static constexpr int kMultisamples = 4;

  /// Only triangles need multisampling.
  const gl::Framebuffer& canvas() const { return has_meshes_ ? multisampled_ : resolved_; }
  void draw_passes(const Scene& scene, const SharedDataset& dataset, const FrameOptions& options);
  void release_meshes();
  void update_meshes(const Shape& shape, const SharedDataset& dataset, const SharedProduct& product);
  void draw_rays(const Scene& scene, RayMode mode, const Dataset& dataset, const FrameOptions& options,
                 bool behind_meshes);

  Bridge& bridge_;
  MeshStore store_;
  MeshPass meshes_;
  OutlinePass outline_;
  RayPass rays_{bridge_};
  gl::Framebuffer multisampled_{kMultisamples};
  gl::Framebuffer resolved_;
  gl::Framebuffer limits_;
  bool has_meshes_ = false;
  View view_{};
  FrameStatus status_;

  /// What the store holds. Weak, so that an old volume is freed as soon as its other users let go.
  std::weak_ptr<const Dataset> stored_dataset_;
  std::string stored_file_;
  std::optional<Shape> stored_shape_;
  bool stored_finished_ = false;
  std::string refusal_;
  /// Set where the meshes fitted, but drawing them with these opacities did not.
  std::optional<std::vector<float>> crowded_with_;
};

}  // namespace inkvis
