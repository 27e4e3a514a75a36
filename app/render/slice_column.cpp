#include "render/slice_column.hpp"

#include <algorithm>

#include "inkvis/film/compositor.hpp"
#include "inkvis/rays/renderer.hpp"
#include "render/image_canvas.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

constexpr uint32_t kOpaque = 0xff000000;
/// Behind the slices, and between them.
constexpr uint32_t kBackdrop = kOpaque | 0x0f0c0b, kRule = kOpaque | 0x3a322e;

Image draw_slice(const SliceView& view, int width, int height, Device& device, const Scene& scene,
                 const Volume& volume) {
  const Geometry& geometry = volume.info.geometry;
  RayRequest request = ray_request(scene, RayMode::slice, device, volume);
  request.width = width;
  request.height = height;
  request.camera =
      slice_camera(view, corners_of(geometry, shown_box(scene.first(), volume)), *scene.view.crosshair, width, height);
  FilmBuffer buffer(device);
  const Film film = buffer.reserve(width, height, {});
  RayRenderer(device).render(volume.view(), volume.index(device), geometry, request, film);
  const std::vector<uint32_t> traced = develop(device, film);
  const size_t pixels = film.pixels();

  // Its rows run upward, and each pixel is opaque or else empty.
  Image image{width, height, std::vector<uint32_t>(pixels)};
  for (size_t i = 0; i < pixels; ++i)
    image.pixels[(height - 1 - i / width) * width + i % width] = traced[i] >= kOpaque ? traced[i] : kBackdrop;
  ImageCanvas canvas(image);
  canvas.line = std::max(11.0F, static_cast<float>(height) / 18);
  annotate_slice(canvas, view, request.camera, *scene.view.crosshair, geometry.space);
  return image;
}

void paste(const Image& part, int left, int top, Image& whole) {
  for (size_t y = 0; y < static_cast<size_t>(part.height); ++y)
    std::copy_n(&part.pixels[y * part.width], part.width, &whole.pixels[(top + y) * whole.width + left]);
}

}  // namespace

int slice_column_width(int width, int height) { return std::min(width, height) < 12 ? 0 : std::min(width, height) / 3; }

Image with_slice_column(const Image& view, int width, Device& device, const Scene& scene, const Volume& volume) {
  Image whole{view.width + width, view.height};
  whole.pixels.assign(static_cast<size_t>(whole.width) * whole.height, kRule);
  paste(view, 0, 0, whole);
  const auto top_of = [&](int number) { return number * (view.height + 1) / 3; };
  for (int number = 0; number < 3; ++number) {
    const SliceView slice = slice_views(volume.info.geometry.space)[number];
    paste(draw_slice(slice, width - 1, top_of(number + 1) - top_of(number) - 1, device, scene, volume), view.width + 1,
          top_of(number), whole);
  }
  return whole;
}

}  // namespace inkvis
