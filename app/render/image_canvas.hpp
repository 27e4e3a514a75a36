// Annotations, drawn into a saved picture.
#pragma once

#include "render/canvas.hpp"
#include "render/image.hpp"

namespace inkvis {

/// A build without a font, or without stb_truetype, draws no text.
class ImageCanvas final : public Canvas {
 public:
  /// `area` is in whole pixels, and within the image.
  ImageCanvas(Image& image, Rect area, float line_height);

  void rectangle(Rect area, Float3 colour, float opacity) override;
  void disc(Point middle, float radius, Float3 colour) override;
  void text(Point at, float align, const std::string& words, Float3 colour, Lettering lettering) override;
  float width_of(const std::string& words, Lettering lettering) const override;

 private:
  void stroke(Point from, Point to, float thickness, Float3 colour, float opacity) override;
  void blend(int x, int y, Float3 colour, float cover);

  Image& image_;
  int left_, top_;
};

}  // namespace inkvis
