#include "inkvis/film/compositor.hpp"

#include <algorithm>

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
  Film meshes, traced;
  /// Traced pixels for each pixel.
  float traced_per_x, traced_per_y;
  float per_exposure;
  Silhouettes silhouettes;
  Lines lines;
  Colour line_colour;
  uint32_t* picture;

  INKVIS_HD uint32_t lines_near(uint32_t column, uint32_t row) const {
    return lines.of_tile[row / kLineTile * lines.tiles_across + column / kLineTile];
  }

  INKVIS_HD Colour lined(const Film& film, Colour colour, int x, int y) const {
    if (silhouettes.radius == 0 || film.ids == nullptr || colour.alpha == 0) return colour;
    return {colour.rgb * silhouettes.light_left(film, x, y), colour.alpha};
  }

  INKVIS_HD Colour traced_at(uint32_t pixel, float x, float y) const {
    if (traced_per_x == 1 && traced_per_y == 1) return traced.colours[pixel];
    x = quick_clamp(x * traced_per_x - 0.5F, 0, static_cast<float>(traced.width - 1));
    y = quick_clamp(y * traced_per_y - 0.5F, 0, static_cast<float>(traced.height - 1));
    const int left = static_cast<int>(x), below = static_cast<int>(y);
    const float across = x - static_cast<float>(left), up = y - static_cast<float>(below);
    const auto along_row = [&](int row) {
      const Colour* start = traced.colours + row * traced.width;
      return start[left] * (1 - across) + start[lesser(left + 1, traced.width - 1)] * across;
    };
    return along_row(below) * (1 - up) + along_row(lesser(below + 1, traced.height - 1)) * up;
  }

  INKVIS_HD Colour light_at(uint32_t pixel, float x, float y) const {
    Colour light = meshes.front != nullptr ? meshes.front[pixel] : Colour{};
    Colour opaque;
    if (meshes.colours != nullptr)
      opaque = lined(meshes, meshes.colours[pixel], static_cast<int>(x), static_cast<int>(y));
    if (traced.colours == nullptr) return light + opaque;
    const Colour rays = lined(traced, traced_at(pixel, x, y) * per_exposure, static_cast<int>(x * traced_per_x),
                              static_cast<int>(y * traced_per_y));
    return light + rays * (1 - light.alpha) + opaque * (1 - rays.alpha);
  }

  INKVIS_HD void operator()(uint64_t number) const {
    if (meshes.is_spoiled != nullptr && *meshes.is_spoiled != 0) return;
    const auto pixel = static_cast<uint32_t>(number);
    const uint32_t row = by_width.divide(pixel), column = pixel - row * width;
    const float x = static_cast<float>(column) + 0.5F, y = static_cast<float>(row) + 0.5F;
    const uint32_t near_lines = lines_near(column, row);
    const Colour light = light_at(pixel, x, y);
    if (near_lines == 0 && light.alpha == 0) {
      picture[pixel] = background_bytes;
      return;
    }
    Colour behind = background, shown = tone_mapped(light);
    for (uint32_t left = near_lines; left != 0; left &= left - 1) {
      const uint32_t line = lowest_bit(left);
      const Colour ink = line_colour * greater(1 - lines.distance(line, x, y) / lines.width, 0.0F);
      if (lines.all[line].in_front) {
        shown = ink.over(shown);
      } else {
        behind = ink.over(behind);
      }
    }
    picture[pixel] = shown.over(behind).to_bytes();
  }

  /// For a CPU, which takes a tile's row in vectors if it has only one film and no lines.
  void run(uint64_t begin, uint64_t end) const {
    const bool is_plain = traced.colours == nullptr && meshes.colours != nullptr && silhouettes.radius == 0 &&
                          meshes.is_spoiled == nullptr;
    for (auto pixel = static_cast<uint32_t>(begin); pixel < end;) {
      const uint32_t row = by_width.divide(pixel), column = pixel - row * width;
      const uint32_t count =
          lesser(lesser(kLineTile - column % kLineTile, width - column), static_cast<uint32_t>(end - pixel));
      if (is_plain && count == kLineTile && lines_near(column, row) == 0) {
        compose_plainly(pixel);
      } else {
        for (uint32_t i = 0; i < count; ++i) (*this)(pixel + i);
      }
      pixel += count;
    }
  }

  void compose_plainly(uint32_t first) const {
    Colour lights[kLineTile];
    float alphas = 0;
    for (uint32_t i = 0; i < kLineTile; ++i) {
      lights[i] =
          meshes.front != nullptr ? meshes.front[first + i] + meshes.colours[first + i] : meshes.colours[first + i];
      alphas += lights[i].alpha;
    }
    uint32_t* bytes = picture + first;
    if (alphas == 0) return (void)std::fill_n(bytes, kLineTile, background_bytes);
    for (uint32_t i = 0; i < kLineTile; ++i) bytes[i] = tone_mapped(lights[i]).over(background).to_bytes();
  }
};

struct ClearPixel {
  Film film;

  INKVIS_HD void operator()(uint64_t pixel) const {
    film.colours[pixel] = {};
    film.depths[pixel] = INFINITY;
    if (film.front != nullptr) film.front[pixel] = {};
    if (film.ids != nullptr) film.ids[pixel] = Film::kNoSurface;
    if (film.sheets.counts != nullptr) film.sheets.counts[pixel] = 0;
  }
};

}  // namespace

void Compositor::compose(const Composition& composition, uint32_t* picture) {
  INKVIS_ASSERT(composition.lines.size() <= Composition::kMaxLines && composition.meshes.exposures == 1);
  const auto width = static_cast<uint32_t>(composition.width), height = static_cast<uint32_t>(composition.height);
  Lines lines{{}, 0, composition.line_width, divide_up(width, kLineTile)};
  for (const ScreenLine& line : composition.lines) lines.all[lines.count++] = line;
  const uint32_t tiles = lines.tiles_across * divide_up(height, kLineTile);
  lines.of_tile = tile_lines_.reserve_for<uint16_t>(tiles);
  const Film& traced = composition.traced;
  for_each(device_, "find lines", tiles, FindLines{lines});
  for_each(device_, "compose", uint64_t{width} * height,
           ComposePixel{width, Divider(width), composition.background, composition.background.to_bytes(),
                        composition.meshes, traced, static_cast<float>(traced.width) / static_cast<float>(width),
                        static_cast<float>(traced.height) / static_cast<float>(height),
                        1 / static_cast<float>(traced.exposures), composition.silhouettes, lines,
                        composition.line_colour, picture});
}

std::vector<uint32_t> develop(Device& device, const Film& film, Colour background) {
  if (film.pixels() == 0) return {};
  const Buffer picture(film.pixels() * sizeof(uint32_t), device.overhead_memory());
  Compositor compositor(device);
  Composition composition{film.width, film.height, background};
  (film.front != nullptr ? composition.meshes : composition.traced) = film;
  compositor.compose(composition, picture.as<uint32_t>());
  return device.download(picture.as<uint32_t>(), film.pixels());
}

void clear(Device& device, const Film& film) { for_each(device, "clear film", film.pixels(), ClearPixel{film}); }

}  // namespace inkvis
