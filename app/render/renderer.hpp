// Draws a scene offscreen, redoing only what has changed. The window and `render` both use it.
#pragma once

#include "render/painter.hpp"
#include "render/painter_choice.hpp"

namespace inkvis {

/// Of the last frame that was finished.
struct FrameStatus {
  /// Summed over the surfaces. Unset if no mesh is shown.
  std::optional<SurfaceReport> mesh;
  std::optional<RayReport> rays;
  /// Of drawing a frame that has only meshes.
  double mesh_milliseconds = 0;
  /// Why rays stand in for a mesh; empty otherwise.
  std::string too_large;
};

class Renderer {
 public:
  /// With a `rival`, live frames go to whichever of the two turns out faster. Meshes that a painter refuses are traced.
  explicit Renderer(Painter& usual, Painter* rival = nullptr) : usual_(usual), rival_(rival), painter_(&usual) {}
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  /// `scene` has its defaults resolved. Throws TooLarge only if there is no room for rays either. A live frame is only
  /// enqueued, and any other is finished.
  void draw(const Scene& scene, const SharedVolume& volume, const FrameOptions& options);
  /// Waits for the last frame, and reads its counts and timers. Returns false if it needed more room than the frame
  /// before: the picture is then still that one's, and the next frame will be whole.
  bool finish();

  /// Works for about so long on the occlusion and shadows that a frame of these would want. Returns whether that frame
  /// would now have them.
  bool light_meshes(const Scene& scene, const SharedVolume& volume, const FrameOptions& options, double milliseconds);

  /// Gives their memory back; the next frame makes them again.
  void release_meshes();

  Device& device() const { return usual_.store().device(); }
  /// The one that has the last frame.
  const Painter& painter() const { return *painter_; }
  const FrameStatus& status() const { return status_; }
  /// These two are of the last frame, finished or not.
  bool is_tracing() const { return is_tracing_; }
  bool lacks_light() const { return lacks_light_; }
  /// The world position of the opaque surface at a pixel, counted from the lower left.
  std::optional<Double3> pick(int x, int y) const;
  /// The same at shares of the picture's width and height.
  std::optional<Double3> pick_at(double across, double up) const;

 private:
  /// What decides, besides the meshes, whether they can be drawn.
  struct Demands {
    explicit Demands(const Scene& scene);
    bool operator==(const Demands&) const = default;

    std::vector<float> opacities;
    bool is_cut;
    bool has_silhouettes;
  };

  /// If `work` finds no room, it runs again without the meshes.
  void with_room(const Scene& scene, const std::function<void()>& work);
  void draw_shot(const Scene& scene, const SharedVolume& volume, const FrameOptions& options);
  /// Returns whether the store has changed.
  bool update_meshes(const Scene& scene, const SharedVolume& volume, const FrameOptions& options, bool may_spoil);

  Painter& usual_;
  Painter* rival_;
  Painter* painter_;
  PainterChoice choice_;
  /// These describe the last frame. Its volume is held until it is finished.
  SharedVolume under_way_;
  bool has_meshes_ = false;
  bool is_refused_ = false;
  bool is_tracing_ = false;
  bool lacks_light_ = false;
  bool is_timed_ = false;
  bool is_spoiled_ = false;
  Projection view_{};
  FrameStatus status_;

  /// What the store holds. Weak, so that an old volume is freed as soon as its other users let go.
  std::weak_ptr<const Volume> stored_volume_;
  std::string stored_file_;
  std::optional<Extraction> stored_extraction_;
  std::string stored_strategy_;
  bool stored_lists_cells_ = false;
  bool stored_finished_ = false;
  std::optional<std::pair<PieceColours, std::optional<Range>>> stored_piece_colours_;
  std::string refusal_;
  /// Set where the meshes fitted, but drawing them so did not.
  std::optional<Demands> without_room_;
};

}  // namespace inkvis
