#include "session/requests.hpp"

#include "inkvis/core/assert.hpp"
#include "scene/colours.hpp"

namespace inkvis {

Box shown_box(const Layer& layer, const Volume& volume) {
  const Box whole = Box::whole(volume.info.extent);
  return layer.box ? volume.overview.own_box(*layer.box).within(whole) : whole;
}

Box box_setting(Box shown, const Volume& volume) {
  Box box = volume.overview.full_box(shown);
  // An overview leaves out the last samples, which fill no block, but a box that reaches its end has them.
  for (int axis = 0; axis < 3; ++axis) {
    if (shown.high[axis] + 1 == volume.info.extent[axis]) box.high[axis] = volume.full_info().extent[axis] - 1;
  }
  return box;
}

SurfaceRequest surface_request(const Scene& scene, size_t surface, const Device& device, const Volume& volume) {
  const Layer& layer = scene.first();
  INKVIS_ASSERT(layer.surfaces.at(surface).level.kind == Level::Kind::value);
  return {.level = layer.surfaces[surface].level.amount,
          .inside = layer.surfaces[surface].inside,
          .cap = layer.cap,
          .crop = shown_box(layer, volume),
          .strategy = strategy_on(device, scene.view.strategy).name,
          .index = volume.index_if_made()};
}

RayCamera view_of(const Camera& camera, const Volume& volume, double aspect) {
  const Geometry& geometry = volume.info.geometry;
  return view_of(camera, corners_of(geometry, Box::whole(volume.info.extent)), geometry.space, aspect);
}

std::optional<ClipPlane> clip_plane(const View& view) {
  return view.clip ? std::optional(ClipPlane{*view.clip_point, normalized(view.clip_normal)}) : std::nullopt;
}

RayRequest ray_request(const Scene& scene, RayMode mode, const Device& device, const Volume& volume) {
  const Layer& layer = scene.first();
  const Look& look = layer.look;
  const View& view = scene.view;
  INKVIS_ASSERT(look.window && view.clip_point);
  RayRequest request{
      .mode = mode, .crop = shown_box(layer, volume), .clip = clip_plane(view), .hidden = volume.hidden_cells()};
  for (size_t i = 0; i < layer.surfaces.size(); ++i) {
    const Surface& surface = layer.surfaces[i];
    if (layer.opacity_of(i) > 0 && (mode != RayMode::slice || look.slice_outlines))
      request.surfaces.push_back({surface.level.amount, surface.inside, layer.colour_of(i), layer.opacity_of(i)});
  }
  request.cap = layer.cap;
  request.solid_cut = view.solid_cut;
  if (mode == RayMode::volume) {
    const Statistics& all = volume.survey().statistics;
    request.transfer = tabulate(transfer_points(layer, volume), look.density, Range{all.minimum, all.maximum});
  } else if (mode != RayMode::surfaces) {
    request.transfer = tabulate(window_points(layer), 1);
  }
  request.lit = look.lighting;
  request.step = static_cast<float>(view.step);
  request.shadows = view.shadows;
  request.occlusion = view.occlusion;

  if (view.tracer == Tracer::multi_kernel) request.strategy = strategy_on(device, view.strategy).name;
  return request;
}

}  // namespace inkvis
