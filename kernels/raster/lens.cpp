#include "inkvis/raster/lens.hpp"

namespace inkvis::raster {

Lens make_lens(const RasterRequest& request, const Geometry& geometry, const GridSpace& space, const float* tables) {
  const RayCamera& camera = request.camera;
  // Takes `dot(along, world - eye) + constant` to grid space. Worked out here in float64, it is small enough near the
  // eye for float32, wherever in the world the grid lies.
  const auto row = [&](Double3 along, double constant) {
    return Lens::Row{(space.to_world.transposed() * along).as<float>(),
                     static_cast<float>(dot(along, space.origin - camera.position) + constant)};
  };
  // In perspective, w is the depth as a share of the far plane's.
  const double scale = camera.orthographic ? 1 : 1 / camera.far;
  const Double3 w_along = camera.orthographic ? Double3{} : camera.forward * scale;
  const double w_constant = camera.orthographic ? 1 : 0;
  const auto across = [&](Double3 side, int axis, int pixels) {
    const double start = camera.part_centre[axis] - camera.part_size[axis];
    const double subpixels = pixels * (kSubpixels / 2.0) / camera.part_size[axis];
    return row((side * (scale / dot(side, side)) - w_along * start) * subpixels, -w_constant * start * subpixels);
  };
  const double per_depth = (camera.orthographic ? 1 : camera.near * scale) / (camera.far - camera.near);

  Lens lens{across(camera.right, 0, request.width), across(camera.up, 1, request.height),
            row(camera.forward * -per_depth, camera.far * per_depth), row({}, 1), row(w_along, w_constant)};
  if (const std::optional<ClipPlane>& clip = request.clip)
    lens.kept = row(-clip->normal / camera.far, dot(clip->normal, clip->point - camera.position) / camera.far);
  lens.use_tables(geometry, tables);
  return lens;
}

void Lens::use_tables(const Geometry& geometry, const float* copy) {
  is_even = geometry.is_even();
  for (int axis = 0; axis < 3; ++axis) {
    tables[axis] = GridSpace::table_in(copy, geometry, axis);
    table_sizes[axis] = static_cast<int>(geometry.tables[axis].size());
  }
}

}  // namespace inkvis::raster
