// Draws a scene offscreen, redoing only what has changed. The window and `render` both use it.
#pragma once

#include "render/painter.hpp"
#include "render/painter_choice.hpp"

namespace inkvis {

/// Of the last frame.
struct FrameStatus {
  /// Summed over the surfaces. Unset if no mesh is shown.
  std::optional<SurfaceReport> mesh;
  std::optional<RayReport> rays;
  /// Of drawing a live frame that has only meshes.
  double mesh_milliseconds = 0;
  /// Why rays stand in for a mesh; empty otherwise.
  std::string too_large;
};

class Renderer {
 public:
  /// With a `rival`, live frames go to whichever of the two turns out faster. Meshes that a painter refuses are traced.
  explicit Renderer(Painter& usual, Painter* rival = nullptr) : usual_(usual), rival_(rival), painter_(&usual) {}

  /// `scene` has its defaults resolved. Throws TooLarge only if there is no room for rays either.
  void draw(const Scene& scene, const SharedVolume& volume, const FrameOptions& options);

  /// Gives their memory back; the next frame makes them again.
  void release_meshes();

  Device& device() const { return usual_.store().device(); }
  /// The one that has the last frame.
  const Painter& painter() const { return *painter_; }
  const FrameStatus& status() const { return status_; }
  /// The world position of the opaque surface at a pixel, counted from the lower left.
  std::optional<Double3> pick(int x, int y) const;
  /// The same at shares of the picture's width and height.
  std::optional<Double3> pick_at(double across, double up) const;

 private:
  void draw_shot(const Scene& scene, const SharedVolume& volume, const FrameOptions& options);
  /// Returns whether the store has changed.
  bool update_meshes(const Scene& scene, const SharedVolume& volume, const SharedSurfaceSet& surface_set);

  Painter& usual_;
  Painter* rival_;
  Painter* painter_;
  PainterChoice choice_;
  /// Whether the last frame was to show meshes.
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
