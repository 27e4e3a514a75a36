// The scale bar, the colour legend and the marks on slices, laid out once for the window and for saved pictures.
#pragma once

#include "session/contents.hpp"

namespace inkvis {

/// In pixels from the top left.
class Canvas {
 public:
  virtual ~Canvas() = default;
  virtual void rectangle(float left, float top, float right, float bottom, Float3 colour, float opacity) = 0;
  /// `align` is the share of the text's width that lies left of x. y is the middle of the line.
  virtual void text(float x, float y, float align, const std::string& text, Float3 colour) = 0;

  float width = 0;
  float height = 0;
  /// Of the text, and the unit of the layout.
  float line = 0;
};

/// `scene` has its defaults resolved. `clear` says that the background is transparent. The legend is of the first layer
/// that has one.
void annotate(Canvas& canvas, const Scene& scene, const Contents& contents, bool clear);

/// The crosshair, the directions and the name, on a canvas that the slice fills.
void annotate_slice(Canvas& canvas, const SliceView& slice, const RayCamera& camera, const Scene& scene,
                    const Contents& contents);

/// With as many digits as tell the places along `range` apart.
std::string label_in(Range range, double value);

/// The greatest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at most `value`.
double round_step_below(double value);

}  // namespace inkvis
