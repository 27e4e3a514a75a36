// Draws a scene offscreen, redoing only what has changed. The window and `render` both use it.
#pragma once

#include "render/layer_stack.hpp"

namespace inkvis {

class Renderer {
 public:
  /// The painters draw a lone layer of values. With a `rival`, its live frames go to whichever of the two turns out
  /// faster. Meshes that a painter refuses are traced, as are a layer's of more than `most_in_stack` among others.
  explicit Renderer(Painter& usual, Painter* rival = nullptr, uint64_t most_in_stack = kMaxMeshSize.triangles)
      : alone_(usual, rival), stack_(alone_.device(), most_in_stack) {}

  /// `scene` has its defaults resolved. Throws TooLarge if there is no room for rays either, or for labels. A live
  /// frame is only enqueued, and any other is finished.
  void draw(const Scene& scene, const Contents& contents, const FrameOptions& options);
  /// Waits for the last frame, and reads its counts and timers. Returns false if it needed more room than the frame
  /// before: the picture is then still that one's, and the next frame will be whole.
  bool finish();
  /// Works for about so long on the occlusion and shadows that a frame of these would want. Returns whether that frame
  /// would now have them.
  bool light_meshes(const Scene& scene, const Contents& contents, const FrameOptions& options, double milliseconds);
  /// Gives their memory back; the next frame makes them again.
  void release_meshes();

  Device& device() const { return alone_.device(); }
  /// The one that has the last frame.
  const Painter& painter() const { return is_stack_ ? stack_.painter() : alone_.painter(); }
  const FrameStatus& status() const { return is_stack_ ? stack_.status() : alone_.status(); }
  /// These two are of the last frame, finished or not.
  bool is_tracing() const { return is_stack_ ? stack_.is_tracing() : alone_.is_tracing(); }
  bool lacks_light() const { return is_stack_ ? stack_.lacks_light() : alone_.lacks_light(); }

  /// The world position of the opaque surface at a pixel, counted from the lower left.
  std::optional<Double3> pick(int x, int y) const;
  /// The same at shares of the picture's width and height.
  std::optional<Double3> pick_at(double across, double up) const;
  /// The nearest label there that no opaque surface hides.
  std::optional<PickedLabel> label_at(double across, double up) const;

 private:
  /// Returns the layer that `alone_` is to draw, or nothing for the stack. The other gives its meshes back.
  std::optional<size_t> choose(const Scene& scene, const Contents& contents);

  LayerRenderer alone_;
  LayerStack stack_;
  bool is_stack_ = false;
  Projection view_{};
};

}  // namespace inkvis
