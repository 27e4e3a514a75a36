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
  /// Shown in place of the raw surfaces, if it was made from this layer.
  SharedSurfaceSet surface_set;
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
  /// Needs the interop's OpenGL context to be current. Meshes of more than `max_triangles` are traced instead.
  explicit Renderer(GlInterop& interop, uint64_t max_triangles = 0x7fffffff / 3)
      : interop_(interop), store_(interop, max_triangles) {}

  /// `scene` has its defaults resolved. Throws TooLarge only if there is no room for rays either.
  void draw(const Scene& scene, const SharedVolume& volume, const FrameOptions& options);

  /// Gives their memory back; the next frame makes them again.
  void release_meshes();

  GlInterop& interop() const { return interop_; }
  const FrameStatus& status() const { return status_; }
  /// Premultiplied.
  const gl::Framebuffer& picture() const { return resolved_; }
  /// The world position of the opaque surface at a pixel, counted from the lower left.
  std::optional<Double3> pick(int x, int y) const;

 private:
  static constexpr int kMultisamples = 4;

  /// Only triangles need multisampling.
  const gl::Framebuffer& canvas() const { return has_meshes_ ? multisampled_ : resolved_; }
  void draw_passes(const Scene& scene, const SharedVolume& volume, const FrameOptions& options);
  void update_meshes(const Scene& scene, const SharedVolume& volume, const SharedSurfaceSet& surface_set);
  void draw_rays(const Scene& scene, RayMode mode, const Volume& volume, const FrameOptions& options,
                 bool behind_meshes);

  GlInterop& interop_;
  MeshStore store_;
  MeshPass meshes_;
  OutlinePass outline_;
  RayPass rays_{interop_};
  gl::Framebuffer multisampled_{kMultisamples};
  gl::Framebuffer resolved_;
  gl::Framebuffer limits_;
  bool has_meshes_ = false;
  Projection view_{};
  FrameStatus status_;

  /// What the store holds. Weak, so that an old volume is freed as soon as its other users let go.
  std::weak_ptr<const Volume> stored_volume_;
  std::string stored_file_;
  std::optional<Extraction> stored_extraction_;
  std::string stored_strategy_;
  bool stored_finished_ = false;
  std::string refusal_;
  /// Set where the meshes fitted, but drawing them with these opacities did not.
  std::optional<std::vector<float>> opacities_without_room_;
};

}  // namespace inkvis
