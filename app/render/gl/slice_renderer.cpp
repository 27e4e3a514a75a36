#include "render/gl/slice_renderer.hpp"

#include <algorithm>

#include "inkvis/core/stopwatch.hpp"
#include "inkvis/film/compositor.hpp"
#include "render/panes.hpp"

namespace inkvis {
namespace {

/// Without what shows in slices only through their cameras, or not at all.
Scene painted_part(Scene scene) {
  const View& view = scene.view;
  scene.view = {.clip = view.clip,
                .clip_point = view.clip_point,
                .clip_normal = view.clip_normal,
                .slice = {.sampling = view.slice.sampling, .slab = view.slice.slab, .slab_mode = view.slice.slab_mode},
                .style = view.style};
  for (Layer& layer : scene.layers) layer.look.transfer.clear();
  return scene;
}

}  // namespace

bool SliceRenderer::collect() {
  if (!job_ || !job_->ready()) return false;
  for (const auto& [of, pixels] : std::exchange(job_, nullptr)->take()) {
    Picture& picture = pictures_.at(of.number);
    if (pixels.empty()) {
      picture = {{}, of, true};
      continue;
    }
    if (picture.texture == 0 || picture.of.width != of.width || picture.of.height != of.height)
      picture = {gl::make_texture(GL_RGBA8, of.width, of.height, GL_LINEAR)};
    picture.of = of;
    glTextureSubImage2D(picture.texture, 0, 0, 0, of.width, of.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  }
  return true;
}

bool SliceRenderer::refresh(const Scene& scene, const Contents& contents, std::vector<Wanted> wanted, float line_width,
                            bool is_held) {
  constexpr double kQuickMilliseconds = 30;
  const bool has_news = collect();
  if (job_) return has_news;
  const auto key_of = [&, part = painted_part(scene)](const Wanted& one) {
    return Key{
        part, SeenContents(contents), {one.camera.position, one.camera.right, one.camera.up}, one.width, one.height};
  };
  std::erase_if(wanted, [&](const Wanted& one) { return keys_.at(one.number) == key_of(one); });
  const auto pixels_in = [](const std::vector<Wanted>& some) {
    double sum = 0;
    for (const Wanted& one : some) sum += static_cast<double>(one.width) * one.height;
    return sum;
  };
  const double coarseness =
      is_held
          ? std::clamp(std::floor(std::sqrt(pixels_in(wanted) * milliseconds_per_pixel_ / kQuickMilliseconds) + 0.5),
                       1.0, 4.0)
          : 1;
  std::erase_if(wanted, [&](Wanted& one) {
    // One that is coarse already stays so until the button is let go of.
    Key key = key_of(one);
    if (std::optional<Key>& last = keys_.at(one.number); is_held && last && last->width < one.width) {
      std::tie(key.width, key.height) = std::pair(last->width, last->height);
      if (key == last) return true;
    }
    one.width = coarsened(one.width, coarseness);
    one.height = coarsened(one.height, coarseness);
    keys_.at(one.number) = key_of(one);
    return false;
  });
  if (wanted.empty()) return has_news;
  job_ = std::make_unique<Job<std::vector<Painted>>>(
      [=, this](Progress& progress) {
        const Stopwatch stopwatch;
        std::vector<Painted> painted;
        for (const Wanted& one : wanted) {
          progress.report(0);
          painted.push_back({one});
          try {
            const Film film = painter_.paint(
                scene, contents,
                {.width = one.width, .height = one.height, .camera = one.camera, .line_width = line_width});
            painted.back().pixels = develop(*device_, film, {slice_backdrop(scene.view.style), 1});
          } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): having no pixels says so.
          }
        }
        milliseconds_per_pixel_ = stopwatch.milliseconds() / pixels_in(wanted);
        return painted;
      },
      wake_);
  job_->ready(std::chrono::milliseconds(8));
  return collect() || has_news;
}

}  // namespace inkvis
