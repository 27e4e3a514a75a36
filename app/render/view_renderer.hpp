// A window's 3D picture: drawn again when the scene changes, and refined while it rests.
#pragma once

#include "inkvis/core/stopwatch.hpp"
#include "render/renderer.hpp"

namespace inkvis {

class ViewRenderer {
 public:
  struct Frame {
    int width;
    int height;
    /// In pixels.
    float line_width;
    /// While the user holds a button, a slow device does not start on the fine picture.
    bool is_held;
    /// The finished surfaces, or null.
    SharedSurfaceSet surface_set;
  };

  enum class State { at_rest, waiting, drew };

  explicit ViewRenderer(Renderer& renderer) : renderer_(renderer) {}

  /// Call it for every frame, and soon again unless it is at rest. `scene` has its defaults resolved.
  State refresh(const Scene& scene, const SharedVolume& volume, const Frame& frame);
  /// Call it when something else has used the renderer.
  void forget() { drawn_ = {}; }

  /// These describe the present picture.
  int samples() const { return drawn_.sample + 1; }
  bool is_preview() const { return drawn_.coarseness > 1; }
  SharedVolume volume() const { return drawn_.volume.lock(); }
  /// Why there is none.
  const std::optional<TooLarge>& problem() const { return drawn_.problem; }
  /// The world position of the opaque surface at a pixel, counted from the top left.
  std::optional<Double3> pick(int x, int y) const { return renderer_.pick(x, drawn_.height - 1 - y); }

 private:
  struct Drawn {
    Scene scene;
    std::weak_ptr<const Volume> volume;
    std::weak_ptr<const SurfaceSet> surface_set;
    int width = 0;
    int height = 0;
    int coarseness = 1;
    int sample = 0;
    std::optional<TooLarge> problem;
  };

  Renderer& renderer_;
  Drawn drawn_;
  Stopwatch since_change_;
};

}  // namespace inkvis
