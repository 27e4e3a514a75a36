// The scale bar and the colour legend, laid out once for the window and for saved pictures.
#pragma once

#include "scene/dataset.hpp"

namespace inkvis {

/// In pixels from the top left.
class Canvas {
 public:
  virtual ~Canvas() = default;
  virtual void rectangle(float left, float top, float right, float bottom, Float3 colour) = 0;
  /// `align` is the share of the text's width that lies left of x. y is the middle of the line.
  virtual void text(float x, float y, float align, const std::string& text, Float3 colour) = 0;

  float width = 0;
  float height = 0;
  /// Of the text, and the unit of the layout.
  float line = 0;
};

/// `scene` is settled. `clear` says that the background is transparent.
void annotate(Canvas& canvas, const Scene& scene, const Dataset& dataset, bool clear);

/// The greatest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at most `value`.
double round_step_below(double value);

}  // namespace inkvis
