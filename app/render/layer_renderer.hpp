// Draws a scene of one layer of values, redoing only what has changed.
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

/// Its members are as Renderer's, and the options have a camera.
class LayerRenderer {
 public:
  explicit LayerRenderer(Painter& usual, Painter* rival = nullptr) : usual_(usual), rival_(rival), painter_(&usual) {}
  LayerRenderer(const LayerRenderer&) = delete;
  LayerRenderer& operator=(const LayerRenderer&) = delete;
  ~LayerRenderer();

  void draw(const Scene& scene, const LayerContents& contents, const FrameOptions& options);
  bool finish();

  bool light_meshes(const Scene& scene, const LayerContents& contents, const FrameOptions& options,
                    double milliseconds);

  void release_meshes();

  Device& device() const { return usual_.store().device(); }
  /// The one that has the last frame.
  const Painter& painter() const { return *painter_; }
  const FrameStatus& status() const { return status_; }
  /// These two are of the last frame, finished or not.
  bool is_tracing() const { return is_tracing_; }
  bool lacks_light() const { return lacks_light_; }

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
  void draw_shot(const Scene& scene, const LayerContents& contents, const FrameOptions& options);
  /// Returns whether the store has changed.
  bool update_meshes(const Scene& scene, const LayerContents& contents, const FrameOptions& options, bool may_spoil);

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
