// A window's 3D picture: drawn again when the scene changes, and refined while it rests.
#pragma once

#include "inkvis/core/stopwatch.hpp"
#include "render/pace.hpp"
#include "render/renderer.hpp"

namespace inkvis {

class ViewRenderer {
 public:
  struct Frame {
    int width;
    int height;
    /// In pixels.
    float line_width;
    /// A change made with a button held is one of many, so its picture may be coarse.
    bool is_held;
    bool compares_strategies = false;
  };

  /// A layer of labels that the picture lacks, so that the others have room.
  struct Omission {
    size_t layer;
    TooLarge cause;
  };

  enum class State { at_rest, waiting, drew };

  explicit ViewRenderer(Renderer& renderer);

  /// Call it for every frame, and soon again unless it is at rest. `scene` has its defaults resolved.
  State refresh(const Scene& scene, const Contents& contents, const Frame& frame);
  /// Call it when something else has used the renderer.
  void forget() {
    drawn_ = {};
    pixels_under_way_.reset();
  }

  /// These describe the present picture.
  int samples() const { return drawn_.samples; }
  bool is_preview() const { return drawn_.coarseness > 1; }

  /// Why there is none.
  const std::optional<TooLarge>& problem() const { return drawn_.problem; }
  const std::vector<Omission>& omissions() const { return drawn_.omissions; }
  /// The world position of the opaque surface at a pixel, counted from the top left.
  std::optional<Double3> pick(int x, int y) const;
  std::optional<PickedLabel> label_at(int x, int y) const;

 private:
  struct Drawn {
    Scene scene;
    SeenContents contents;
    int width = 0;
    int height = 0;
    double coarseness = 1;
    /// Whole ones at full resolution, and the rows of the next.
    int samples = 0;
    int rows = 0;
    std::optional<TooLarge> problem;
    std::vector<Omission> omissions;
  };

  /// Learns from the frame that was enqueued last. Returns whether there was one.
  bool finish_last();
  /// What refining may take of this frame.
  double allowed_milliseconds() const;
  void draw_whole(const Scene& scene, const Contents& contents, FrameOptions options, bool is_moving);
  void refine(const Scene& scene, const Contents& contents, FrameOptions options);
  /// Draws without the largest label sets, or else keeps the error as the problem.
  void make_room(const Scene& scene, Contents contents, const FrameOptions& options, const TooLarge& error);

  Renderer& renderer_;
  Pace ray_pace_, mesh_pace_;
  Drawn drawn_;
  /// How many that frame works out.
  std::optional<double> pixels_under_way_;
  Stopwatch since_change_, since_refresh_;
};

}  // namespace inkvis
