#include "render/slice_column.hpp"

#include <algorithm>

#include "inkvis/film/compositor.hpp"
#include "render/image_canvas.hpp"
#include "render/slice_painter.hpp"

namespace inkvis {
namespace {

/// Behind the slices, and between them.
constexpr uint32_t kBackdrop = 0xff0f0c0b, kRule = 0xff3a322e;

Image draw_slice(const SliceView& view, int width, int height, Device& device, const Scene& scene,
                 const Contents& contents) {
  const RayCamera camera = slice_camera(view, corners_of(scene, contents, true), *scene.view.crosshair, width, height);
  SlicePainter painter(device);
  const Film film = painter.paint(scene, contents, camera, width, height);
  const size_t pixels = film.pixels();
  const std::vector<uint32_t> upward = develop(device, film, {colour_from_bytes(kBackdrop), 1});

  Image image{width, height, std::vector<uint32_t>(pixels)};
  for (size_t i = 0; i < pixels; ++i) image.pixels[(height - 1 - i / width) * width + i % width] = upward[i];
  ImageCanvas canvas(image);
  canvas.line = std::max(11.0F, static_cast<float>(height) / 18);
  annotate_slice(canvas, view, camera, scene, contents);
  return image;
}

void paste(const Image& part, int left, int top, Image& whole) {
  for (size_t y = 0; y < static_cast<size_t>(part.height); ++y)
    std::copy_n(&part.pixels[y * part.width], part.width, &whole.pixels[(top + y) * whole.width + left]);
}

}  // namespace

int slice_column_width(int width, int height) { return std::min(width, height) < 12 ? 0 : std::min(width, height) / 3; }

Image with_slice_column(const Image& view, int width, Device& device, const Scene& scene, const Contents& contents) {
  Image whole{view.width + width, view.height};
  whole.pixels.assign(static_cast<size_t>(whole.width) * whole.height, kRule);
  paste(view, 0, 0, whole);
  const auto top_of = [&](int number) { return number * (view.height + 1) / 3; };
  for (int number = 0; number < 3; ++number) {
    const SliceView slice = slice_views(contents.lead().info.geometry.space)[number];
    paste(draw_slice(slice, width - 1, top_of(number + 1) - top_of(number) - 1, device, scene, contents),
          view.width + 1, top_of(number), whole);
  }
  return whole;
}

}  // namespace inkvis
