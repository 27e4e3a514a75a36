// Annotations, drawn into a saved picture.
#pragma once

#include "render/annotations.hpp"
#include "render/image.hpp"

namespace inkvis {

/// A build without a font, or without stb_truetype, draws no text.
class ImageCanvas final : public Canvas {
 public:
  explicit ImageCanvas(Image& image);

  void rectangle(float left, float top, float right, float bottom, Float3 colour, float opacity) override;
  void text(float x, float y, float align, const std::string& text, Float3 colour) override;

 private:
  void blend(int x, int y, Float3 colour, float cover);

  Image& image_;
};

}  // namespace inkvis
