#include "session/defaults.hpp"

#include "session/requests.hpp"

namespace inkvis {

void resolve_defaults(Scene& scene, Device& device, const Volume& volume) {
  Progress progress;
  const Survey& survey = volume.survey(device, progress);
  Layer& layer = scene.first();
  for (Surface& surface : layer.surfaces) surface.level = Level::of(volume.value_of(surface.level, device, progress));
  Look& look = layer.look;
  if (!look.window) look.window = survey.is_ct ? Range{-450, 1050} : survey.bulk;
  if (!look.colour_range && volume.colour) look.colour_range = volume.colour->bulk;
  if (!look.preset_range && volume.info.times.size() > 1) look.preset_range = survey.bulk;

  const Box shown = shown_box(layer, volume);
  const BoxCorners corners =
      corners_of(volume.info.geometry, shown.has_cells() ? shown : Box::whole(volume.info.extent));
  View& view = scene.view;
  fit_camera(view.camera, corners, volume.info.geometry.space);
  if (!view.clip_point) view.clip_point = centre_of(corners);
  if (!view.crosshair) view.crosshair = centre_of(corners);
}

void forget_choices(Scene& scene, const Volume& before, const Volume& now) {
  const LoadOptions &old = before.input.load, &load = now.input.load;
  Layer& layer = scene.first();
  // Another time step is of the same grid, even if it arrives binned or lacks a slice.
  const bool new_size = load.time == old.time && now.full_info().extent != before.full_info().extent;
  if (new_size || load.series != old.series || load.spacing != old.spacing || now.input.space != before.input.space) {
    layer.box.reset();
    layer.pieces.kept = layer.pieces.dropped = {};
    scene.view.camera = {};
    scene.view.clip_point = scene.view.crosshair = std::nullopt;
  }
  if (load.array != old.array || load.component != old.component || load.series != old.series ||
      now.input.derive != before.input.derive) {
    layer.keep_surfaces(0);
    layer.add_surface({});
    layer.look.window = layer.look.preset_range = std::nullopt;
    layer.look.transfer.clear();
  }
  if (now.input.colour_by != before.input.colour_by) layer.look.colour_range.reset();
}

}  // namespace inkvis
