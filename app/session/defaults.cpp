#include "session/defaults.hpp"

#include <algorithm>

#include "scene/layer_colours.hpp"
#include "scene/layer_frames.hpp"
#include "session/colour_range.hpp"
#include "session/first_look.hpp"
#include "session/requests.hpp"

namespace inkvis {

namespace {

void resolve_layer(Layer& layer, Device& device, const Volume& volume) {
  // Their numbers are no values, and must leave nothing behind for when the layer shows values again.
  if (volume.labels) return;
  Progress progress;
  const Survey& survey = volume.survey(device, progress);
  for (Surface& surface : layer.surfaces) surface.level = Level::of(volume.value_of(surface.level, device, progress));
  Look& look = layer.look;
  if (!look.window) look.window = usual_window(volume);
  if (!look.preset_range && volume.info.times.size() > 1) look.preset_range = survey.bulk;
}

/// A slice through it is as sharp as the data, where one between two samples would blend them.
Double3 nearest_sample(const VolumeInfo& info, Double3 world) {
  Double3 index = info.geometry.to_index(world);
  for (int axis = 0; axis < 3; ++axis) index[axis] = std::floor(index[axis] + 0.501);
  return info.geometry.to_world(index);
}

}  // namespace

Range usual_window(const Volume& volume) { return volume.survey().is_ct ? Range{-450, 1050} : volume.survey().bulk; }

void resolve_defaults(Scene& scene, Device& device, const Volume& volume) {
  resolve_defaults(scene, device, SharedVolume(SharedVolume(), &volume));
}

void resolve_defaults(Scene& scene, Device& device, const Contents& contents) {
  const FirstLook first = scene.first().first_look;
  for (size_t i = 0; i < contents.size(); ++i) {
    if (!contents[i].volume) continue;
    Layer& layer = scene.layers[i];
    const Volume& volume = *contents[i].volume;
    resolve_layer(layer, device, volume);
    const bool stands_out = layer.first_look.stands_out;
    take_first_look(layer, volume);
    // That may have added a surface.
    if (stands_out) make_stand_out(scene, i);
    if (!layer.look.colour_range && volume.colour)
      layer.look.colour_range = usual_colour_range(scene.only(i), device, volume);
  }
  const BoxCorners corners = corners_of(scene, contents, true);
  View& view = scene.view;
  const bool is_first = view.camera.fit != Camera::Fit::box;
  if (is_first && view.camera.radius == 0) fit_to_object(scene, device, contents, first);
  view.camera.fit = Camera::Fit::box;
  fit_camera(view.camera, corners, contents.lead().info.geometry.space);
  if (!view.clip_point) view.clip_point = centre_of(corners);
  if (!view.crosshair)
    view.crosshair = is_first ? nearest_sample(contents.lead().info, centre_of(corners)) : centre_of(corners);
}

void carry_viewpoint(View& view, const Volume& before, const Volume& now) {
  const Geometry &was = before.full_info().geometry, &is = now.full_info().geometry;
  if (is.space == was.space && is.unit == was.unit) return;
  View carried = view;
  carry_view(carried, was, is);
  view.camera = carried.camera;
  view.crosshair = carried.crosshair;
}

void forget_values(Layer& layer) {
  layer.keep_surfaces(0);
  layer.add_surface({});
  layer.look.window = layer.look.preset_range = std::nullopt;
  layer.look.transfer.clear();
}

void forget_choices(Scene& scene, size_t number, const Volume& before, const Volume& now) {
  const LoadOptions &old = before.input.load, &load = now.input.load;
  Layer& layer = scene.layers[number];
  // Another time step is of the same grid, even if it arrives binned or lacks a slice.
  const bool new_size = load.time == old.time && now.full_info().extent != before.full_info().extent;
  const bool new_grid = new_size || load.series != old.series || load.spacing != old.spacing;
  const Geometry &was = before.info.geometry, &is = now.info.geometry;
  const bool new_frame = is.space != was.space || is.unit != was.unit || load.image != old.image;
  if (new_grid) layer.box.reset();
  if (new_grid || new_frame || now.input.move != before.input.move || now.input.turn != before.input.turn)
    layer.pieces.kept = layer.pieces.dropped = {};
  // Other samples of the same object lie in the same place.
  const bool is_resampled = load.resolution != old.resolution || load.resample != old.resample;
  if (number == 0 && ((new_grid && !is_resampled) || new_frame)) {
    View& view = scene.view;
    if (load.series != old.series) {
      view.measures.clear();
    } else if (!new_size) {
      carry_view(view, before.full_info().geometry, now.full_info().geometry);
    }
    if (new_grid || load.image != old.image)
      view.camera = {.orthographic = view.camera.orthographic, .roll = view.camera.roll, .fit = Camera::Fit::object};
    if (new_grid) view.clip_point = view.crosshair = view.slice.focus = std::nullopt;
  }
  if (load.array != old.array || load.component != old.component || load.series != old.series ||
      now.input.derive != before.input.derive) {
    forget_values(layer);
    layer.first_look.pair = true;
  }
  // A layer that colours it may only have been renamed.
  const auto source_of = [](const Input& input) {
    return input.colour_source.empty() ? std::pair(input.colour_by, std::optional<int>())
                                       : std::pair(input.colour_source[0].file, input.colour_source[0].load.component);
  };
  const bool was_missing = !before.input.colour_source.empty() && !before.colour;
  if (source_of(now.input) != source_of(before.input) && !was_missing) layer.look.colour_range.reset();
}

}  // namespace inkvis
