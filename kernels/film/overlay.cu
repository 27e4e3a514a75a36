#include "inkvis/film/overlay.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct LayPixel {
  const Colour* top;
  const float* top_depths;
  Colour* colours;
  float* depths;
  bool adds;

  INKVIS_HD void operator()(uint64_t pixel) const {
    if (top[pixel].alpha == 0) return;
    depths[pixel] = lesser(depths[pixel], top_depths[pixel]);
    const Colour below = tone_mapped(colours[pixel]), above = tone_mapped(top[pixel]);
    Colour shown = above.over(below);
    if (adds) {
      shown.rgb = lesser(above.rgb + below.rgb, Float3{1, 1, 1});
      shown.alpha = greater(greater(shown.alpha, shown.rgb.x), greater(shown.rgb.y, shown.rgb.z));
    }
    if (shown.alpha > 0) colours[pixel] = {to_linear(shown.rgb) / shown.alpha, shown.alpha};
  }
};

struct ExposePixel {
  const Colour* sample;
  Colour* sum;

  INKVIS_HD void operator()(uint64_t pixel) const { sum[pixel] = sum[pixel] + sample[pixel]; }
};

uint64_t pixels_before(const Film& film, FilmRows rows) { return static_cast<uint64_t>(rows.first) * film.width; }
uint64_t pixels_within(const Film& film, FilmRows rows) {
  return static_cast<uint64_t>(lesser(rows.count, film.height - rows.first)) * film.width;
}

}  // namespace

void lay_over(Device& device, const Film& top, bool adds, const Film& film, FilmRows rows) {
  const uint64_t first = pixels_before(film, rows);
  for_each(device, "lay over", pixels_within(film, rows),
           LayPixel{top.colours + first, top.depths + first, film.colours + first, film.depths + first, adds});
}

void expose(Device& device, const Film& sample, const Film& sum, FilmRows rows) {
  const uint64_t first = pixels_before(sum, rows);
  for_each(device, "expose", pixels_within(sum, rows), ExposePixel{sample.colours + first, sum.colours + first});
}

}  // namespace inkvis
