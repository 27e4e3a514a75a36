#include "inkvis/film/compositor.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/core/divider.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

/// A pixel looks only at the lines that touch its tile, which is this many pixels each way.
constexpr uint32_t kLineTile = 16;

struct Lines {
  ScreenLine all[Composition::kMaxLines];
  int count;
  float width;
  uint32_t tiles_across;
  /// A bit for each line.
  uint16_t* of_tile;

  INKVIS_HD float distance(uint32_t number, float x, float y) const {
    const ScreenLine& line = all[number];
    const Float3 along{line.to_x - line.from_x, line.to_y - line.from_y};
    const Float3 point{x - line.from_x, y - line.from_y};
    return length(point - along * quick_clamp(quick_divide(dot(point, along), dot(along, along)), 0, 1));
  }
};

struct FindLines {
  Lines lines;

  INKVIS_HD void operator()(uint64_t number) const {
    const auto tile = static_cast<uint32_t>(number);
    const uint32_t x = tile % lines.tiles_across * kLineTile + kLineTile / 2;
    const uint32_t y = tile / lines.tiles_across * kLineTile + kLineTile / 2;
    uint32_t found = 0;
    for (int line = 0; line < lines.count; ++line) {
      if (lines.distance(line, static_cast<float>(x), static_cast<float>(y)) < lines.width + 0.71F * kLineTile)
        found |= 1U << line;
    }
    lines.of_tile[tile] = static_cast<uint16_t>(found);
  }
};

struct ComposePixel {
  uint32_t width;
  Divider by_width;
  Colour background;
  uint32_t background_bytes;
  Film film;
  const uint32_t* traced;
  int traced_width, traced_height;
  /// Traced pixels for each pixel.
  float traced_per_x, traced_per_y;
  Lines lines;
  Colour line_colour;
  uint32_t* picture;

  INKVIS_HD Colour traced_at(uint32_t pixel, float x, float y) const {
    if (traced_per_x == 1 && traced_per_y == 1) return Colour::of_bytes(traced[pixel]);
    x = quick_clamp(x * traced_per_x - 0.5F, 0, static_cast<float>(traced_width - 1));
    y = quick_clamp(y * traced_per_y - 0.5F, 0, static_cast<float>(traced_height - 1));
    const int left = static_cast<int>(x), below = static_cast<int>(y);
    const float across = x - static_cast<float>(left), up = y - static_cast<float>(below);
    const auto along_row = [&](int row) {
      const uint32_t* start = traced + row * traced_width;
      return Colour::of_bytes(start[left]) * (1 - across) +
             Colour::of_bytes(start[lesser(left + 1, traced_width - 1)]) * across;
    };
    return along_row(below) * (1 - up) + along_row(lesser(below + 1, traced_height - 1)) * up;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const auto pixel = static_cast<uint32_t>(number);
    const uint32_t row = by_width.divide(pixel), column = pixel - row * width;
    const float x = static_cast<float>(column) + 0.5F, y = static_cast<float>(row) + 0.5F;
    const uint32_t near_lines = lines.of_tile[row / kLineTile * lines.tiles_across + column / kLineTile];
    if (near_lines == 0 && traced == nullptr && film.back != nullptr) {
      // Most pixels of a mesh's picture.
      const Colour meshes = film.front != nullptr ? film.front[pixel] + film.back[pixel] : film.back[pixel];
      picture[pixel] = meshes.alpha == 0 ? background_bytes : meshes.over(background).to_bytes();
      return;
    }
    Colour colour = background, overlay;
    for (uint32_t left = near_lines; left != 0; left &= left - 1) {
      const uint32_t line = lowest_bit(left);
      const Colour ink = line_colour * greater(1 - lines.distance(line, x, y) / lines.width, 0.0F);
      if (lines.all[line].in_front) {
        overlay = ink.over(overlay);
      } else {
        colour = ink.over(colour);
      }
    }
    // Until the last step, `colour` is what shows through the film's front.
    const Colour front = film.front != nullptr ? film.front[pixel] : Colour{};
    if (film.back != nullptr) {
      const Colour back = film.back[pixel];
      colour = back + colour * (1 - front.alpha - back.alpha);
    }
    if (traced != nullptr) {
      const Colour rays = traced_at(pixel, x, y);
      colour = rays * (1 - front.alpha) + colour * (1 - rays.alpha);
    }
    picture[pixel] = overlay.over(front + colour).to_bytes();
  }
};

}  // namespace

void Compositor::compose(const Composition& composition, uint32_t* picture) {
  INKVIS_ASSERT(composition.lines.size() <= Composition::kMaxLines);
  const auto width = static_cast<uint32_t>(composition.width), height = static_cast<uint32_t>(composition.height);
  Lines lines{{}, 0, composition.line_width, divide_up(width, kLineTile)};
  for (const ScreenLine& line : composition.lines) lines.all[lines.count++] = line;
  const uint32_t tiles = lines.tiles_across * divide_up(height, kLineTile);
  lines.of_tile = tile_lines_.reserve_for<uint16_t>(tiles);
  for_each(device_, "find lines", tiles, FindLines{lines});
  for_each(device_, "compose", uint64_t{width} * height,
           ComposePixel{width, Divider(width), composition.background, composition.background.to_bytes(),
                        composition.film, composition.traced, composition.traced_width, composition.traced_height,
                        static_cast<float>(composition.traced_width) / static_cast<float>(width),
                        static_cast<float>(composition.traced_height) / static_cast<float>(height), lines,
                        composition.line_colour, picture});
}

}  // namespace inkvis
