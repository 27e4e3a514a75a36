#include "render/layer_stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scene/slices.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

/// Whether a layer's medium is sampled together with the others', and not laid over the picture.
bool is_marched_jointly(const Layer& layer) { return layer.mode() == Mode::volume && layer.look.blend == Blend::over; }

void add_status(FrameStatus& sum, const FrameStatus& own) {
  if (own.mesh) (sum.mesh ? *sum.mesh : sum.mesh.emplace()) += *own.mesh;
  if (own.rays && sum.rays) sum.rays->milliseconds += own.rays->milliseconds;
  sum.mesh_milliseconds += own.mesh_milliseconds;
  if (sum.too_large.empty()) sum.too_large = own.too_large;
}

}  // namespace

bool needs_stack(const Scene& scene, const Contents& contents) {
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  return drawn.size() != 1 || contents[drawn[0]].volume->labels || !scene.view.slice.planes.empty() ||
         !shown_molecules(scene, contents).empty();
}

void LayerStack::draw_extras(const Scene& scene, const Contents& contents, const FrameOptions& options) {
  if (options.continues() && !extras_.empty() && extras_[0].film.width == options.width &&
      extras_[0].film.height == options.height)
    return;
  extras_.clear();
  for (const SliceView& slice : slice_views(contents.lead().info.geometry.space, scene.view.slice.turn)) {
    if (has_plane(scene.view.slice, slice.number)) {
      SlicePainter& painter = planes_.try_emplace(slice.number, device_).first->second;
      extras_.push_back({painter.paint(scene, contents, options, slice.forward())});
    } else {
      planes_.erase(slice.number);
    }
  }
  const auto molecules = shown_molecules(scene, contents);
  if (molecules.empty()) return atoms_.reset();
  extras_.push_back((atoms_ ? *atoms_ : atoms_.emplace(device_)).draw(molecules, scene.view, options));
}

void LayerStack::match(const std::vector<size_t>& drawn, const Contents& contents) {
  finish();
  const auto is_drawn = [&](size_t i, bool as_labels) {
    return std::ranges::binary_search(drawn, i) && (contents[i].volume->labels != nullptr) == as_labels;
  };
  std::erase_if(of_values_, [&](const auto& entry) { return !is_drawn(entry.first, false); });
  std::erase_if(of_labels_, [&](const auto& entry) { return !is_drawn(entry.first, true); });
  for (const size_t i : drawn) {
    if (is_drawn(i, true)) of_labels_.try_emplace(i, device_);
    if (is_drawn(i, false)) of_values_.try_emplace(i, device_, max_triangles_);
  }
}

FrameOptions LayerStack::options_for_layers(const Scene& scene, const std::vector<size_t>& drawn,
                                            FrameOptions options) const {
  // Films are blended pixel by pixel, so where rays are coarse, the triangles are too.
  const bool traces = !status_.too_large.empty() ||
                      std::ranges::any_of(drawn, [&](size_t i) { return scene.layers[i].mode() != Mode::mesh; });
  const double coarseness = traces ? options.coarseness : 1;
  options.width = coarsened(options.width, coarseness);
  options.height = coarsened(options.height, coarseness);
  options.line_width /= static_cast<float>(coarseness);
  options.coarseness = 1;
  options.is_layer = true;
  return options;
}

Film LayerStack::blend(const Scene& scene, const std::vector<size_t>& drawn, const FrameOptions& options,
                       FilmBuffer& sum) {
  std::vector<BlendedFilm> films = extras_;
  std::vector<BlendedVolume> volumes;
  std::vector<std::pair<const BlendedVolume*, bool>> overlays;
  // Of surfaces that coincide, labels are seen, and then the later layer's, as in slices.
  std::vector<size_t> upward = drawn;
  std::ranges::stable_partition(upward, [&](size_t i) { return !of_labels_.contains(i); });
  for (const size_t i : upward) {
    const LayerPicture& picture =
        of_labels_.contains(i) ? of_labels_.at(i).picture() : of_values_.at(i).painter.layer_picture();
    films.insert(films.begin(), picture.films.begin(), picture.films.end());
    if (!picture.medium) continue;
    if (is_marched_jointly(scene.layers[i])) {
      volumes.push_back(*picture.medium);
    } else {
      overlays.emplace_back(&*picture.medium, scene.layers[i].look.blend == Blend::add);
    }
  }
  RayRequest view{.width = options.width, .height = options.height, .camera = options.view().camera};
  view.sample = options.sample;
  view.clip = clip_plane(scene.view);
  if (options.piece && is_tracing_)
    std::tie(view.first_row, view.rows) = std::pair(options.piece->first, options.piece->count);
  const FilmRows rows{view.first_row, view.rows};

  Film total = sum.reserve(view.width, view.height, {});
  total.exposures = is_tracing_ ? options.sample + 1 : 1;
  const Film film = total.exposures > 1 ? sample_.reserve(view.width, view.height, {}) : total;
  blender_.blend(films, volumes, view, film);
  for (const auto& [medium, adds] : overlays) {
    const Film top = overlay_.reserve(view.width, view.height, {.is_layer = true});
    medium->renderer->start(medium->samples, *medium->index, *medium->geometry, medium->request, top, film);
    lay_over(device_, top, adds, film, rows);
  }
  if (total.exposures > 1) expose(device_, film, total, rows);
  return total;
}

void LayerStack::draw(const Scene& scene, const Contents& contents, const FrameOptions& options) {
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  const size_t joint = std::ranges::count_if(drawn, [&](size_t i) { return is_marched_jointly(scene.layers[i]); });
  if (joint > kMostBlendedVolumes) {
    throw TooLarge(fmt::format("{} layers are volume rendered together, and the limit is {}; hide some, or blend them "
                               "by adding",
                               joint, kMostBlendedVolumes),
                   {});
  }
  match(drawn, contents);
  const FrameOptions own = options_for_layers(scene, drawn, options);
  is_tracing_ = lacks_light_ = false;
  for (auto& [i, layer] : of_values_) {
    layer.renderer.draw(scene.only(i), contents[i], own);
    is_tracing_ |= layer.renderer.is_tracing();
    lacks_light_ |= layer.renderer.lacks_light();
  }
  for (auto& [i, renderer] : of_labels_) {
    renderer.draw(scene.only(i), contents[i], own);
    lacks_light_ |= renderer.lacks_light();
  }

  timer_.start();
  draw_extras(scene, contents, own);
  const Film film = blend(scene, drawn, own, own.width < options.width ? coarse_sum_ : sum_);
  if (!is_tracing_ || options.ends_sample()) {
    Scene first = scene.only(drawn.empty() ? 0 : drawn[0]);
    first.view.outline = first.view.outline && !drawn.empty();
    output_.present(
        {first, drawn.empty() ? contents.lead() : *contents[drawn[0]].volume, options, options.view(), false}, film);
  }
  timer_.stop();
  under_way_ = contents;
  if (!options.is_live) finish();
}

void LayerStack::finish() {
  const Contents held = std::exchange(under_way_, {});
  if (held.empty()) return;
  status_ = {};
  (is_tracing_ ? status_.rays.emplace().milliseconds : status_.mesh_milliseconds) = timer_.milliseconds();
  for (auto& [i, layer] : of_values_) {
    layer.renderer.finish();
    add_status(status_, layer.renderer.status());
  }
  for (const auto& [i, renderer] : of_labels_) add_status(status_, renderer.status());
}

bool LayerStack::light_meshes(const Scene& scene, const Contents& contents, const FrameOptions& options,
                              double milliseconds) {
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  match(drawn, contents);
  const FrameOptions own = options_for_layers(scene, drawn, options);
  return std::ranges::all_of(drawn, [&](size_t i) {
    return of_labels_.contains(i)
               ? of_labels_.at(i).light_meshes(scene.only(i), contents[i], own, milliseconds)
               : of_values_.at(i).renderer.light_meshes(scene.only(i), contents[i], own, milliseconds);
  });
}

void LayerStack::release_meshes() {
  match({}, {});
  extras_.clear();
  planes_.clear();
  atoms_.reset();
}

std::optional<PickedLabel> LayerStack::label_at(double across, double up) const {
  const Projection view{{}, output_.width(), output_.height()};
  if (view.width == 0) return std::nullopt;
  const double opaque =
      output_.depth_at(static_cast<int>(across * view.width), static_cast<int>(up * view.height), view)
          .value_or(INFINITY);
  // The two depths may be of neighbouring pixels, if either picture is coarse.
  double nearest = opaque * (1 + 1e-3);
  std::optional<PickedLabel> picked;
  for (const auto& [i, renderer] : of_labels_) {
    if (const auto hit = renderer.hit_at(across, up); hit && hit->depth <= nearest) {
      nearest = hit->depth;
      picked = {i, hit->label};
    }
  }
  return picked;
}

}  // namespace inkvis
