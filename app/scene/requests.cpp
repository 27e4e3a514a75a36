#include "scene/requests.hpp"

#include "inkvis/mesh/hidden_cells.hpp"
#include "scene/colours.hpp"

namespace inkvis {

void settle(Scene& scene, Backend& backend, const Dataset& dataset) {
  for (SurfaceShape& surface : scene.shape.surfaces)
    surface.level = Level::of(level_value(backend, dataset, surface.level));
  const Box shown = shown_box(scene.shape, dataset);
  const BoxCorners corners =
      corners_of(dataset.info.geometry, shown.has_cells() ? shown : Box::whole(dataset.info.extent));
  fit_camera(scene.camera, corners, dataset.info.geometry.space);
  Look& look = scene.look;
  if (!look.window) look.window = dataset.is_ct() ? Range{-450, 1050} : dataset.bulk;
  if (!look.colour_range && dataset.colour) look.colour_range = dataset.colour->bulk;
  if (!look.preset_range && dataset.info.times.size() > 1) look.preset_range = dataset.bulk;
  if (!look.clip_point) look.clip_point = centre_of(corners);
  if (!look.crosshair) look.crosshair = centre_of(corners);
}

void forget_choices(Scene& scene, bool grid, bool values, bool colours) {
  Look& look = scene.look;
  if (grid) {
    scene.shape.box.reset();
    scene.shape.pieces.nearest_to.reset();
    scene.camera = {};
    look.clip_point = look.crosshair = std::nullopt;
  }
  if (values) {
    scene.shape.surfaces = {{}};
    look.window = look.preset_range = std::nullopt;
    look.transfer.clear();
  }
  if (colours) look.colour_range.reset();
}

Box shown_box(const Shape& shape, const Dataset& dataset) {
  const Box whole = Box::whole(dataset.info.extent);
  return shape.box ? Box{shape.box->low / dataset.overview_bin, shape.box->high / dataset.overview_bin}.within(whole)
                   : whole;
}

Box box_setting(Box shown, const Dataset& dataset) {
  const int bin = dataset.overview_bin;
  Box box{shown.low * bin, shown.high * bin + Int3{1, 1, 1} * (bin - 1)};
  // An overview leaves out the last samples, which fill no block, but a box that reaches its end has them.
  for (int axis = 0; axis < 3; ++axis) {
    if (shown.high[axis] + 1 == dataset.info.extent[axis]) box.high[axis] = dataset.full_info().extent[axis] - 1;
  }
  return box;
}

std::string_view strategy_on(const Backend& backend, std::string_view wanted) {
  for (const StrategyInfo& strategy : backend.strategies()) {
    if (strategy.name == wanted) return strategy.name;
  }
  if (backend.on_gpu()) return "scan";
  const StrategyInfo& info = cuda::strategy_named(wanted).info;
  return !info.in_kernel ? "scan" : info.ordering == Ordering::kept ? kOrderedStrategy : kDefaultStrategy;
}

SurfaceRequest surface_request(const Shape& shape, size_t surface, const Backend& backend, const Dataset& dataset) {
  return {.level = shape.surfaces[surface].level.amount,
          .inside = shape.surfaces[surface].inside,
          .cap = shape.cap,
          .crop = shown_box(shape, dataset),
          .strategy = strategy_on(backend, shape.strategy),
          .index = &*dataset.index};
}

SurfaceReport extract_shown(Backend& backend, const Dataset& dataset, const SurfaceRequest& request,
                            MeshTarget& target) {
  SurfaceReport report = backend.extract(dataset.view(), request, target);
  if (!dataset.info.hidden_cells) return report;
  MeshSpan mesh = target.reserve({});
  mesh.size = report.size;
  report.size = drop_hidden_cells(backend, mesh, dataset.hidden_cells(), request.box(dataset.info.extent));
  return report;
}

RayCamera view_of(const Scene& scene, const Dataset& dataset, double aspect) {
  const Geometry& geometry = dataset.info.geometry;
  return view_of(scene.camera, corners_of(geometry, Box::whole(dataset.info.extent)), geometry.space, aspect);
}

std::optional<ClipPlane> clip_plane(const Look& look) {
  return look.clip ? std::optional(ClipPlane{*look.clip_point, normalized(look.clip_normal)}) : std::nullopt;
}

RayRequest ray_request(const Scene& scene, RayMode mode, const Backend& backend, const Dataset& dataset) {
  const Look& look = scene.look;
  RayRequest request{.mode = mode,
                     .crop = shown_box(scene.shape, dataset),
                     .clip = clip_plane(look),
                     .hidden = dataset.hidden_cells()};
  for (size_t i = 0; i < scene.shape.surfaces.size(); ++i) {
    const SurfaceShape& surface = scene.shape.surfaces[i];
    if (look.opacity_of(i) > 0)
      request.surfaces.push_back({surface.level.amount, surface.inside, look.colour_of(i), look.opacity_of(i)});
  }
  request.cap = scene.shape.cap;
  if (mode == RayMode::volume) {
    request.transfer = tabulate(transfer_points(scene, dataset), look.density);
  } else if (mode != RayMode::surfaces) {
    request.transfer = tabulate({{look.window->low, 0, {}}, {look.window->high, 0, {1, 1, 1}}}, 1);
  }
  request.lit = look.lighting;
  request.step = static_cast<float>(look.step);
  request.shadows = look.shadows;
  request.occlusion = look.occlusion;

  if (look.tracer == Tracer::multi_kernel) request.strategy = strategy_on(backend, scene.shape.strategy);
  return request;
}

}  // namespace inkvis
