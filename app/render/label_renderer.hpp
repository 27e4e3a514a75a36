// Draws one layer of labels for a stack. Hiding or colouring labels only chooses anew among the set's triangles.
#pragma once

#include "render/compute_painter.hpp"
#include "render/layer_renderer.hpp"

namespace inkvis {

/// Its members take a scene of that layer alone, and are as LayerRenderer's. Labels cannot be traced, so they throw
/// TooLarge where there is no room for the triangles.
class LabelRenderer {
 public:
  struct Hit {
    LabelId label;
    /// Along the view. It is two pixels' widths nearer, since blending takes a wall beside the clip plane onto that.
    double depth;
  };

  explicit LabelRenderer(Device& device) : device_(device) {}

  /// It waits. Without a label set, nothing is drawn.
  void draw(const Scene& scene, const LayerContents& contents, const FrameOptions& options);
  bool light_meshes(const Scene& scene, const LayerContents& contents, const FrameOptions& options,
                    double milliseconds);

  /// These describe the last frame.
  const LayerPicture& picture() const { return picture_; }
  const FrameStatus& status() const { return status_; }
  bool lacks_light() const { return lacks_light_; }
  /// The nearest label, opaque or not, at shares of the picture's width and height from the lower left.
  std::optional<Hit> hit_at(double across, double up) const;

 private:
  /// Returns whether the store has changed.
  bool update_meshes(const Scene& scene, const LayerContents& contents);
  void draw_labels(const Scene& scene, const LayerContents& contents, const FrameOptions& options);
  Film draw_cut(const Shot& shot, const LabelSet& labels);

  Device& device_;
  ComputePainter painter_{device_};
  KeptLabelLooks looks_;
  /// What the store holds.
  std::weak_ptr<const LabelSet> stored_;
  bool has_inner_walls_ = false;

  FilmBuffer cut_{device_};
  ResidentTable colours_{device_};

  std::weak_ptr<const Volume> volume_;
  Box box_;
  std::optional<ClipPlane> clip_;
  bool has_solid_cut_ = false;
  Projection view_{};
  LayerPicture picture_;
  FrameStatus status_;
  bool lacks_light_ = false;
};

}  // namespace inkvis
