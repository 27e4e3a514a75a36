#include "render/view_renderer.hpp"

#include <algorithm>
#include "render/figure.hpp"
#include "scene/layers.hpp"

namespace inkvis {
namespace {

/// Of rest, before a coarse picture is refined.
constexpr double kRestMilliseconds = 250;

/// Fewer rays would show nothing that can be recognised.
constexpr double kFewestRays = 20000;

double pixels_in(const FrameOptions& options) { return static_cast<double>(options.width) * options.height; }

/// Without what does not show in the 3D picture.
Scene visible_part(Scene scene) {
  View& view = scene.view;
  view.captions = {};
  view.measures.clear();
  view.views.clear();
  view.slice.zoom = 1;
  view.slice.focus.reset();
  if (!view.slice.planes.empty()) return scene;
  view.crosshair.reset();
  view.slice = {};
  for (Layer& layer : scene.layers) {
    Look& look = layer.look;
    // A channel's volume rendering follows its window too.
    if (look.mode != Mode::mip && look.window_map != "colour") look.window = Range{};
    look.slice_opacity.reset();
    look.slice_outlines = true;
    layer.name.clear();
  }
  return scene;
}

}  // namespace

ViewRenderer::ViewRenderer(Renderer& renderer)
    : renderer_(renderer), ray_pace_(renderer.device()), mesh_pace_(renderer.device()) {}

void ViewRenderer::draw_whole(const Scene& scene, const Contents& contents, FrameOptions options, bool is_moving) {
  const double pixels = pixels_in(options);
  options.coarseness = ray_pace_.coarseness(pixels, kFewestRays);
  // A pixel of a mesh has four samples, so at half the size there is still one for each pixel of the screen.
  const bool has_only_meshes = shows_only_meshes(scene) && renderer_.status().too_large.empty();
  const double shrinking = has_only_meshes && is_moving ? mesh_pace_.coarseness(pixels, pixels / 4) : 1;
  options.camera = view_of(scene, contents, static_cast<double>(options.width) / options.height);
  options.width = coarsened(options.width, shrinking);
  options.height = coarsened(options.height, shrinking);
  options.line_width = std::max(1.0F, options.line_width / static_cast<float>(shrinking));
  renderer_.draw(scene, contents, options);
  const double coarseness = renderer_.is_tracing() ? options.coarseness : 1;
  pixels_under_way_ = pixels_in(options) / (coarseness * coarseness);
  drawn_.coarseness = shrinking * coarseness;
  drawn_.samples = is_preview() ? 0 : 1;
  drawn_.rows = 0;
}

bool ViewRenderer::finish_last() {
  const std::optional<double> pixels = std::exchange(pixels_under_way_, std::nullopt);
  if (!pixels) return false;
  const FrameStatus& status = renderer_.status();
  if (!renderer_.finish()) {
    forget();
  } else if (status.rays) {
    ray_pace_.record(status.rays->milliseconds, *pixels);
  } else {
    mesh_pace_.record(status.mesh_milliseconds, *pixels);
  }
  return true;
}

double ViewRenderer::allowed_milliseconds() const {
  // Where the rest of the window is slow too, refining still gets half of the time.
  return std::clamp(since_refresh_.milliseconds(), Pace::kFrameMilliseconds, 100.0) - Pace::kFrameMilliseconds / 4;
}

void ViewRenderer::refine(const Scene& scene, const Contents& contents, FrameOptions options) {
  const double allowed = allowed_milliseconds();
  const Stopwatch stopwatch;
  options.sample = drawn_.samples;
  do {
    options.piece = {drawn_.rows, ray_pace_.rows(options.width, options.height - drawn_.rows)};
    renderer_.draw(scene, contents, options);
    renderer_.finish();
    // Meshes that rays stood in for may have found room again.
    if (!renderer_.status().rays) return forget();
    ray_pace_.record_piece(renderer_.status().rays->milliseconds,
                           static_cast<double>(options.width) * options.piece->count, options.ends_sample());
    drawn_.rows += options.piece->count;
  } while (!options.ends_sample() && stopwatch.milliseconds() < allowed);
  if (!options.ends_sample()) return;
  drawn_.rows = 0;
  drawn_.coarseness = 1;
  ++drawn_.samples;
}

void ViewRenderer::make_room(const Scene& scene, Contents contents, const FrameOptions& options,
                             const TooLarge& error) {
  const auto triangles_in = [&](size_t i) {
    return contents[i].labels ? contents[i].labels->shells.mesh().size.triangles : 0;
  };
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  const auto largest = std::ranges::max_element(drawn, {}, triangles_in);
  if (largest == drawn.end() || triangles_in(*largest) == 0) {
    drawn_.problem = error;
    drawn_.omissions.clear();
    return;
  }
  contents[*largest].labels.reset();
  drawn_.omissions.push_back({*largest, error});
  try {
    renderer_.release_meshes();
    draw_whole(scene, contents, options, false);
  } catch (const TooLarge& next) {
    make_room(scene, std::move(contents), options, next);
  }
}

ViewRenderer::State ViewRenderer::refresh(const Scene& scene, const Contents& given, const Frame& frame) {
  const bool has_news = finish_last();
  Contents contents = given;
  for (size_t i = 0; i < contents.size(); ++i) {
    if (!scene.layers[i].is_drawn_finished()) contents[i].surfaces.reset();
  }
  const bool changed = visible_part(scene) != drawn_.scene || SeenContents(contents) != drawn_.contents ||
                       frame.width != drawn_.width || frame.height != drawn_.height;
  const bool is_moving = (changed && frame.is_held) || since_change_.milliseconds() < kRestMilliseconds;
  const bool has_rays = renderer_.is_tracing(), lacks_light = renderer_.lacks_light();
  if (changed) {
    drawn_ = {visible_part(scene), SeenContents(contents), frame.width, frame.height};
  } else if (drawn_.problem ||
             (!lacks_light && samples() >= (has_rays ? finishing_samples(scene, renderer_.device()) : 1))) {
    // The panels have yet to show the last frame's figures.
    return has_news ? State::waiting : State::at_rest;
  } else if (is_moving && (is_preview() || lacks_light) && drawn_.rows == 0) {
    return State::waiting;
  }
  const FrameOptions options{.width = frame.width,
                             .height = frame.height,
                             .line_width = frame.line_width,
                             .is_live = true,
                             .compares_strategies = frame.compares_strategies};
  for (const Omission& omission : drawn_.omissions) contents[omission.layer].labels.reset();
  try {
    if (changed || (!has_rays && is_preview())) {
      draw_whole(scene, contents, options, is_moving);
    } else if (!lacks_light) {
      refine(scene, contents, options);
    } else if (renderer_.light_meshes(scene, contents, options, allowed_milliseconds())) {
      draw_whole(scene, contents, options, false);
    }
  } catch (const TooLarge& error) {
    make_room(scene, std::move(contents), options, error);
  }
  if (changed) since_change_ = {};
  since_refresh_ = {};
  return State::drew;
}

std::optional<Double3> ViewRenderer::pick(int x, int y) const {
  return renderer_.pick_at((x + 0.5) / drawn_.width, 1 - (y + 0.5) / drawn_.height);
}

std::optional<PickedLabel> ViewRenderer::label_at(int x, int y) const {
  return renderer_.label_at((x + 0.5) / drawn_.width, 1 - (y + 0.5) / drawn_.height);
}

}  // namespace inkvis
