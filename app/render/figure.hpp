// Finished pictures of any size.
#pragma once

#include "base/job.hpp"
#include "render/image.hpp"
#include "render/pace.hpp"
#include "render/panes.hpp"
#include "render/renderer.hpp"
#include "session/figure_options.hpp"

namespace inkvis {

/// Enough samples for the picture to look finished on this back end.
int finishing_samples(const Scene& scene, const Device& device);

/// A picture with its slices and annotations. It is drawn a little at a time, so that a window stays alive
/// meanwhile.
class Figure {
 public:
  /// `scene` has its defaults resolved. It makes the surface sets and label sets that `contents` lacks.
  Figure(Renderer& renderer, Scene scene, Contents contents, const FigureOptions& options);

  /// Draws one sample of one tile, or a piece of that if it is paced. Before those, it waits a moment for the finished
  /// mesh, or works on its light. Returns whether there is more to do.
  bool advance();
  double share() const;

  /// These two hold once there is nothing more to do.
  const Image& image() const { return image_; }
  const Contents& contents() const { return contents_; }

 private:
  /// A small pane has smaller text.
  float text_height_in(Rect pane) const;
  /// Draws the captions, and divides the rest among the views.
  void lay_out();
  /// Of the 3D view. Returns whether there is more of it to draw.
  bool advance_view();
  void draw_slice(const SliceView& slice, Rect area);
  /// Returns whether the tile that `frame_` describes is done.
  bool draw_piece();

  Renderer& renderer_;
  Scene scene_;
  Contents contents_;
  bool is_frame_;
  int block_;
  int tile_side_;
  int samples_;
  Image image_;
  /// The height of text, in pixels.
  float text_height_;
  /// Unset until the contents are complete. Each pane goes once it is drawn.
  std::optional<Panes> panes_;
  int tiles_ = 1;
  int tile_ = 0;
  /// Of the sample that is being drawn.
  int rows_ = 0;
  bool is_lit_ = false;
  std::optional<Pace> pace_;
  FrameOptions frame_;
  std::unique_ptr<Job<Contents>> finishing_;
};

}  // namespace inkvis
