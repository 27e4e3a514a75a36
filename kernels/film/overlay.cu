#include "inkvis/film/overlay.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct LayPixel {
  const Colour* top;
  Colour* colours;
  float opacity;
  bool adds;

  INKVIS_HD void operator()(uint64_t pixel) const {
    if (top[pixel].alpha == 0) return;
    const Colour below = tone_mapped(colours[pixel]), above = tone_mapped(top[pixel]) * opacity;
    Colour shown = above.over(below);
    if (adds) {
      shown.rgb = lesser(above.rgb + below.rgb, Float3{1, 1, 1});
      shown.alpha = greater(greater(shown.alpha, shown.rgb.x), greater(shown.rgb.y, shown.rgb.z));
    }
    if (shown.alpha > 0) colours[pixel] = {to_linear(shown.rgb) / shown.alpha, shown.alpha};
  }
};

struct ExposePixel {
  Film sample, sum;
  uint64_t first;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t pixel = first + item;
    sum.colours[pixel] = sum.exposures > 1 ? sum.colours[pixel] + sample.colours[pixel] : sample.colours[pixel];
    if (sum.exposures == 1) sum.depths[pixel] = sample.depths[pixel];
  }
};

uint64_t pixels_before(const Film& film, FilmRows rows) { return static_cast<uint64_t>(rows.first) * film.width; }
uint64_t pixels_within(const Film& film, FilmRows rows) {
  return static_cast<uint64_t>(lesser(rows.count, film.height - rows.first)) * film.width;
}

}  // namespace

void lay_over(Device& device, const Film& top, float opacity, bool adds, const Film& film, FilmRows rows) {
  const uint64_t first = pixels_before(film, rows);
  for_each(device, "lay over", pixels_within(film, rows),
           LayPixel{top.colours + first, film.colours + first, opacity, adds});
}

void expose(Device& device, const Film& sample, const Film& sum, FilmRows rows) {
  for_each(device, "expose", pixels_within(sum, rows), ExposePixel{sample, sum, pixels_before(sum, rows)});
}

}  // namespace inkvis
