#include "render/figure.hpp"

#include <png.h>
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include <algorithm>

#include "render/annotations.hpp"
#include "render/embedded.hpp"
#include "scene/requests.hpp"

namespace inkvis {
namespace {

constexpr int kTileSide = 2048;

uint32_t channel(uint32_t pixel, int number) { return pixel >> (8 * number) & 255; }

/// Averages blocks of a premultiplied, bottom-up tile into the image.
void place_tile(const std::vector<uint32_t>& tile, int block, int left, int bottom, int width, int height,
                Image& image) {
  for (int y = 0; y < height; ++y) {
    uint32_t* row = &image.pixels[static_cast<size_t>(image.height - 1 - bottom - y) * image.width + left];
    for (int x = 0; x < width; ++x) {
      uint32_t sums[4] = {};
      for (int i = 0; i < block * block; ++i) {
        const uint32_t pixel = tile[static_cast<size_t>(y * block + i / block) * width * block + x * block + i % block];
        for (int c = 0; c < 4; ++c) sums[c] += channel(pixel, c);
      }
      row[x] = (sums[3] + block * block / 2) / (block * block) << 24;
      for (int c = 0; c < 3 && sums[3] != 0; ++c)
        row[x] |= std::min((sums[c] * 255 + sums[3] / 2) / sums[3], 255U) << (8 * c);
    }
  }
}

class ImageCanvas final : public Canvas {
 public:
  explicit ImageCanvas(Image& image) : image_(image) {
    width = static_cast<float>(image.width);
    height = static_cast<float>(image.height);
    line = std::max(12.0F, std::min(width, height) / 36);
    const std::string_view font = embedded_file("regular-font");
    has_font_ = !font.empty() && stbtt_InitFont(&font_, reinterpret_cast<const unsigned char*>(font.data()), 0) != 0;
  }

  void rectangle(float left, float top, float right, float bottom, Float3 colour) override {
    for (auto y = std::lround(top); y < std::lround(bottom); ++y) {
      for (auto x = std::lround(left); x < std::lround(right); ++x)
        blend(static_cast<int>(x), static_cast<int>(y), colour, 1);
    }
  }

  void text(float x, float y, float align, const std::string& text, Float3 colour) override {
    if (!has_font_) return;
    const float scale = stbtt_ScaleForPixelHeight(&font_, line);
    const auto advance = [&](int letter) {
      int units = 0;
      stbtt_GetCodepointHMetrics(&font_, letter, &units, nullptr);
      return static_cast<float>(units) * scale;
    };
    const std::vector<int> letters = decode(text);
    for (const int letter : letters) x -= align * advance(letter);
    for (const int letter : letters) {
      int w = 0, h = 0, left = 0, top = 0;
      unsigned char* cover =
          stbtt_GetCodepointBitmapSubpixel(&font_, scale, scale, x - std::floor(x), 0, letter, &w, &h, &left, &top);
      for (int i = 0; i < w * h; ++i) {
        blend(static_cast<int>(x) + left + i % w, static_cast<int>(y + 0.3F * line) + top + i / w, colour,
              cover[i] / 255.0F);
      }
      stbtt_FreeBitmap(cover, nullptr);
      x += advance(letter);
    }
  }

 private:
  static std::vector<int> decode(const std::string& utf8) {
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

  void blend(int x, int y, Float3 colour, float cover) {
    if (x < 0 || y < 0 || x >= image_.width || y >= image_.height || cover == 0) return;
    uint32_t& pixel = image_.pixels[static_cast<size_t>(y) * image_.width + x];
    const float behind = static_cast<float>(channel(pixel, 3)) / 255 * (1 - cover);
    auto result = static_cast<uint32_t>(std::lround(255 * (cover + behind))) << 24;
    for (int c = 0; c < 3; ++c) {
      result |=
          std::lround((255 * colour[c] * cover + static_cast<float>(channel(pixel, c)) * behind) / (cover + behind))
          << (8 * c);
    }
    pixel = result;
  }

  Image& image_;
  stbtt_fontinfo font_{};
  bool has_font_;
};

}  // namespace

int finishing_samples(const Look& look, const Backend& backend) {
  const bool noisy = look.mode != Mode::volume && look.mode != Mode::mip && (look.shadows || look.occlusion);
  return backend.on_gpu() ? (noisy ? 96 : 12) : (noisy ? 12 : 1);
}

std::shared_ptr<const Product> finished_product(Renderer& renderer, const Scene& scene, const SharedDataset& dataset,
                                                const std::shared_ptr<const Product>& known) {
  if (scene.shape.finish == Finish{} || dataset->overview_bin > 1) return nullptr;
  if (known && known->is_of(scene)) return known;
  Progress progress;
  return std::make_shared<Product>(
      make_product(renderer.bridge().backend(), scene, dataset, {.measure = false}, progress));
}

Image draw_figure(Renderer& renderer, const Scene& scene, const SharedDataset& dataset, const FigureOptions& options) {
  const auto [width, height, block] = std::tuple(options.width, options.height, options.supersample);
  Image image{width, height, std::vector<uint32_t>(static_cast<size_t>(width) * height)};
  const int samples =
      options.samples > 0 ? options.samples : finishing_samples(scene.look, renderer.bridge().backend());
  FrameOptions frame{
      .camera = view_of(scene, *dataset, static_cast<double>(width) / height),
      .line_width = static_cast<float>(block) * std::max(1.0F, static_cast<float>(std::min(width, height)) / 900),
      .allow_transparent = true,
      .product = finished_product(renderer, scene, dataset, options.product)};
  const int side = kTileSide / block;
  for (int bottom = 0; bottom < height; bottom += side) {
    for (int left = 0; left < width; left += side) {
      const int across = std::min(side, width - left);
      const int up = std::min(side, height - bottom);
      frame.width = across * block;
      frame.height = up * block;
      frame.camera->part_size[0] = static_cast<double>(across) / width;
      frame.camera->part_size[1] = static_cast<double>(up) / height;
      frame.camera->part_centre[0] = (2.0 * left + across) / width - 1;
      frame.camera->part_centre[1] = (2.0 * bottom + up) / height - 1;
      for (frame.sample = 0; frame.sample == 0 || (frame.sample < samples && renderer.status().rays); ++frame.sample) {
        renderer.draw(scene, dataset, frame);
      }
      place_tile(renderer.picture().read_colours(), block, left, bottom, across, up, image);
    }
  }
  ImageCanvas canvas(image);
  annotate(canvas, scene, *dataset, scene.look.transparent);
  return image;
}

void write_png(const Image& image, const std::filesystem::path& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.format = PNG_FORMAT_RGBA;
  png.flags = PNG_IMAGE_FLAG_FAST;
  // Pages that the encoder does not reach cost nothing.
  const Buffer encoded(image.pixels.size() * 5 + 4096);
  png_alloc_size_t bytes = encoded.size();
  if (png_image_write_to_memory(&png, encoded.data(), &bytes, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw Error(path.string() + ": cannot encode the picture (" + png.message + "); choose a smaller size");
  }
  write_text_file(path, {encoded.as<char>(), bytes});
}

}  // namespace inkvis
