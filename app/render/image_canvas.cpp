#include "render/image_canvas.hpp"

#ifdef INKVIS_TRUETYPE
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include INKVIS_TRUETYPE
#endif

#include <algorithm>

#include "render/embedded.hpp"

namespace inkvis {

ImageCanvas::ImageCanvas(Image& image) : image_(image) {
  width = static_cast<float>(image.width);
  height = static_cast<float>(image.height);
  line = std::max(12.0F, std::min(width, height) / 36);
}

void ImageCanvas::rectangle(float left, float top, float right, float bottom, Float3 colour, float opacity) {
  for (auto y = std::lround(top); y < std::lround(bottom); ++y) {
    for (auto x = std::lround(left); x < std::lround(right); ++x)
      blend(static_cast<int>(x), static_cast<int>(y), colour, opacity);
  }
}

void ImageCanvas::blend(int x, int y, Float3 colour, float cover) {
  if (x < 0 || y < 0 || x >= image_.width || y >= image_.height || cover == 0) return;
  uint32_t& pixel = image_.pixels[static_cast<size_t>(y) * image_.width + x];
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

std::vector<int> decode(const std::string& utf8) {
  std::vector<int> letters;
  for (const unsigned char byte : utf8) {
    if (byte >> 6 == 2 && !letters.empty()) {
      letters.back() = (letters.back() & 0x7fff) << 6 | (byte & 63);
    } else {
      letters.push_back(byte & (byte < 0x80 ? 0x7f : byte < 0xe0 ? 0x1f : byte < 0xf0 ? 0x0f : 0x07));
    }
  }
  return letters;
}

}  // namespace

void ImageCanvas::text(float x, float y, float align, const std::string& text, Float3 colour) {
  const std::string_view file = embedded_file("regular-font");
  stbtt_fontinfo font{};
  if (file.empty() || stbtt_InitFont(&font, reinterpret_cast<const unsigned char*>(file.data()), 0) == 0) return;
  const float scale = stbtt_ScaleForPixelHeight(&font, line);
  const auto advance = [&](int letter) {
    int units = 0;
    stbtt_GetCodepointHMetrics(&font, letter, &units, nullptr);
    return static_cast<float>(units) * scale;
  };
  const std::vector<int> letters = decode(text);
  for (const int letter : letters) x -= align * advance(letter);
  for (const int letter : letters) {
    int w = 0, h = 0, left = 0, top = 0;
    unsigned char* cover =
        stbtt_GetCodepointBitmapSubpixel(&font, scale, scale, x - std::floor(x), 0, letter, &w, &h, &left, &top);
    for (int i = 0; i < w * h; ++i) {
      blend(static_cast<int>(x) + left + i % w, static_cast<int>(y + 0.3F * line) + top + i / w, colour,
            cover[i] / 255.0F);
    }
    stbtt_FreeBitmap(cover, nullptr);
    x += advance(letter);
  }
}
#else
void ImageCanvas::text(float /*x*/, float /*y*/, float /*align*/, const std::string& /*text*/, Float3 /*colour*/) {}
#endif

}  // namespace inkvis
