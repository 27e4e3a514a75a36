#include "render/image_canvas.hpp"

#ifdef INKVIS_TRUETYPE
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include INKVIS_TRUETYPE
#endif

#include <algorithm>

#include "base/text.hpp"
#include "render/embedded.hpp"

namespace inkvis {

ImageCanvas::ImageCanvas(Image& image, Rect area, float line_height)
    : image_(image), left_(static_cast<int>(area.left)), top_(static_cast<int>(area.top)) {
  width = area.width();
  height = area.height();
  line = line_height;
}

void ImageCanvas::rectangle(Rect area, Float3 colour, float opacity) {
  for (auto y = std::lround(area.top); y < std::lround(area.bottom); ++y) {
    for (auto x = std::lround(area.left); x < std::lround(area.right); ++x)
      blend(static_cast<int>(x), static_cast<int>(y), colour, opacity);
  }
}

void ImageCanvas::disc(Point middle, float radius, Float3 colour) {
  if (Rect::round(middle, {radius, radius}).overlaps({0, 0, width, height}))
    stroke(middle, middle, 2 * radius, colour, 1);
}

void ImageCanvas::stroke(Point from, Point to, float thickness, Float3 colour, float opacity) {
  const Point way = to - from;
  const float reach = thickness / 2 + 0.5F, square = std::max(way.x * way.x + way.y * way.y, 1e-12F);
  for (int y = static_cast<int>(std::min(from.y, to.y) - reach); y <= static_cast<int>(std::max(from.y, to.y) + reach);
       ++y) {
    // Only the part of the stroke that is within reach of this row matters.
    const float row = static_cast<float>(y) + 0.5F;
    const auto x_at = [&](float shift) {
      return from.x + way.x * (way.y == 0 ? shift / reach : (row + shift - from.y) / way.y);
    };
    const auto [left, right] = std::minmax({x_at(-reach), x_at(reach)});
    const auto last = static_cast<int>(std::min(right, std::max(from.x, to.x)) + reach);
    for (auto x = static_cast<int>(std::max(left, std::min(from.x, to.x)) - reach); x <= last; ++x) {
      const Point offset = Point{static_cast<float>(x) + 0.5F, row} - from;
      const float along = std::clamp((offset.x * way.x + offset.y * way.y) / square, 0.0F, 1.0F);
      blend(x, y, colour, opacity * std::clamp(reach - (offset - way * along).length(), 0.0F, 1.0F));
    }
  }
}

void ImageCanvas::blend(int x, int y, Float3 colour, float cover) {
  if (x < 0 || y < 0 || x >= static_cast<int>(width) || y >= static_cast<int>(height) || cover == 0) return;
  uint32_t& pixel = image_.pixels[static_cast<size_t>(top_ + y) * image_.width + left_ + x];
  const float behind = static_cast<float>(channel(pixel, 3)) / 255 * (1 - cover);
  auto result = static_cast<uint32_t>(std::lround(255 * (cover + behind))) << 24;
  for (int c = 0; c < 3; ++c) {
    result |= std::lround((255 * colour[c] * cover + static_cast<float>(channel(pixel, c)) * behind) / (cover + behind))
              << (8 * c);
  }
  pixel = result;
}

#ifdef INKVIS_TRUETYPE
namespace {

/// A font at one size.
struct Typeface {
  Typeface(Lettering lettering, float line) : size(lettering == Lettering::title ? kTitleSize * line : line) {
    const std::string_view file = embedded_file(lettering == Lettering::title ? "bold-font" : "regular-font");
    if (!file.empty() && stbtt_InitFont(&font, reinterpret_cast<const unsigned char*>(file.data()), 0) != 0)
      scale = stbtt_ScaleForPixelHeight(&font, size);
  }

  float advance(char32_t letter) const {
    int units = 0;
    if (scale > 0) stbtt_GetCodepointHMetrics(&font, static_cast<int>(letter), &units, nullptr);
    return static_cast<float>(units) * scale;
  }

  stbtt_fontinfo font{};
  float size;
  /// 0 if there is no font.
  float scale = 0;
};

}  // namespace

float ImageCanvas::width_of(const std::string& words, Lettering lettering) const {
  const Typeface face(lettering, line);
  float sum = 0;
  for (const char32_t letter : letters_of(words)) sum += face.advance(letter);
  return sum;
}

void ImageCanvas::text(Point at, float align, const std::string& words, Float3 colour, Lettering lettering) {
  const Typeface face(lettering, line);
  if (face.scale == 0) return;
  float x = at.x - align * width_of(words, lettering);
  for (const char32_t letter : letters_of(words)) {
    int w = 0, h = 0, left = 0, top = 0;
    unsigned char* cover = stbtt_GetCodepointBitmapSubpixel(&face.font, face.scale, face.scale, x - std::floor(x), 0,
                                                            static_cast<int>(letter), &w, &h, &left, &top);
    for (int i = 0; i < w * h; ++i) {
      blend(static_cast<int>(x) + left + i % w, static_cast<int>(at.y + 0.3F * face.size) + top + i / w, colour,
            cover[i] / 255.0F);
    }
    stbtt_FreeBitmap(cover, nullptr);
    x += face.advance(letter);
  }
}
#else
float ImageCanvas::width_of(const std::string& /*words*/, Lettering /*lettering*/) const { return 0; }
void ImageCanvas::text(Point /*at*/, float /*align*/, const std::string& /*words*/, Float3 /*colour*/,
                       Lettering /*lettering*/) {}
#endif

}  // namespace inkvis
