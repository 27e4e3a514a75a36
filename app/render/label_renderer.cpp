#include "render/label_renderer.hpp"

#include <cmath>

#include "inkvis/labels/sections.hpp"
#include "session/label_picking.hpp"
#include "session/requests.hpp"

namespace inkvis {

bool LabelRenderer::update_meshes(const Scene& scene, const LayerContents& contents) {
  const bool inner_walls = scene.view.clip || scene.first().opacity_of(0) < 1;
  const bool has_new_looks = looks_.follow(contents.labels->table, scene.first().look);
  if (!has_new_looks && stored_.lock() == contents.labels && has_inner_walls_ == inner_walls) return false;
  stored_.reset();
  picture_ = {};
  painter_.store().show(*contents.labels, *looks_, inner_walls, *contents.volume);
  stored_ = contents.labels;
  has_inner_walls_ = inner_walls;
  return true;
}

Film LabelRenderer::draw_cut(const Shot& shot, const LabelSet& labels) {
  const Film film = cut_.reserve(shot.view.width, shot.view.height, {.is_layer = true});
  draw_section(device_, shot.volume.planes(), shot.volume.info.geometry,
               {.camera = shot.view.camera,
                .clip = clip_plane(shot.scene.view),
                .is_cut = true,
                .box = box_,
                .colours = colours_.hold(looks_->packed()),
                .fill = shot.scene.first().opacity_of(0),
                .shells = labels.device == device_.info().ordinal ? &labels.shells : nullptr},
               film);
  return film;
}

void LabelRenderer::draw(const Scene& scene, const LayerContents& contents, const FrameOptions& options) {
  for_labels_of(scene.first().input, [&] { draw_labels(scene, contents, options); });
}

void LabelRenderer::draw_labels(const Scene& scene, const LayerContents& contents, const FrameOptions& options) {
  const bool is_new = !contents.labels || update_meshes(scene, contents);
  const Projection last = std::exchange(view_, options.view());
  if (!is_new && options.continues() && !picture_.films.empty() && last.width == view_.width &&
      last.height == view_.height)
    return;
  picture_ = {};
  status_ = {};
  lacks_light_ = false;
  if (!contents.labels) return;

  // The set of the step before stands in until this one's is there, and may number its labels another way.
  const bool is_current = contents.labels->table == contents.volume->labels;
  volume_ = is_current ? contents.volume : nullptr;
  box_ = shown_box(scene.first(), *contents.volume);
  clip_ = clip_plane(scene.view), has_solid_cut_ = scene.view.solid_cut;
  const Shot shot{scene, *contents.volume, options, view_, true};
  lacks_light_ = !painter_.store().has_all_light(shot);
  painter_.paint(shot);
  status_ = {.mesh = painter_.store().total(), .mesh_milliseconds = painter_.finish().milliseconds};
  picture_ = painter_.layer_picture();
  // The cut is a film of its own.
  for (BlendedFilm& walls : picture_.films) walls.has_cut = false;
  if (is_current && scene.view.clip && scene.view.solid_cut)
    picture_.films.insert(picture_.films.begin(), {draw_cut(shot, *contents.labels)});
}

bool LabelRenderer::light_meshes(const Scene& scene, const LayerContents& contents, const FrameOptions& options,
                                 double milliseconds) {
  if (!contents.labels) return true;
  return for_labels_of(scene.first().input, [&] {
    update_meshes(scene, contents);
    return painter_.store().bake_light({scene, *contents.volume, options, options.view(), true}, milliseconds);
  });
}

std::optional<LabelRenderer::Hit> LabelRenderer::hit_at(double across, double up) const {
  const SharedVolume volume = volume_.lock();
  const SharedLabelSet labels = stored_.lock();
  if (!volume || !labels) return std::nullopt;
  const size_t pixel = static_cast<size_t>(up * view_.height) * view_.width + static_cast<size_t>(across * view_.width);
  float depth = INFINITY;
  for (const BlendedFilm& blended : picture_.films) {
    const Film& film = blended.film;
    const bool has_sheet = film.sheets.counts != nullptr && device_.download(film.sheets.counts + pixel, 1)[0] > 0;
    depth = std::min(depth, device_.download((has_sheet ? film.sheets.depths : film.depths) + pixel, 1)[0]);
  }
  if (!std::isfinite(depth)) return std::nullopt;
  const auto point_at = [&](double along) { return unproject(view_.camera, {2 * across - 1, 2 * up - 1, along}); };
  const uint32_t label = label_seen(device_, *volume, box_, *looks_, *labels,
                                    {point_at(view_.camera.near), point_at(depth), clip_, has_solid_cut_});
  if (label == 0) return std::nullopt;
  const double pixel_width = 2 * length(view_.camera.right) * (view_.camera.orthographic ? 1 : depth) / view_.width;
  return Hit{(*volume->labels)[label].id, depth - 2 * pixel_width};
}

}  // namespace inkvis
