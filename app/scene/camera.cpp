#include "scene/camera.hpp"

#include <algorithm>
#include <numbers>

namespace inkvis {
namespace {

/// Half the shorter side of the picture at unit depth: a field of view of about 28 degrees.
constexpr double kSpread = 0.25;

/// Columns point right, up and towards the eye.
Matrix3<double> orientation(const Camera& camera, Space space) {
  const double azimuth = (camera.azimuth + (signs_to_lps(space).y < 0 ? 180 : 0)) * std::numbers::pi / 180;
  const double elevation = camera.elevation * std::numbers::pi / 180;
  const Double3 right{std::cos(azimuth), std::sin(azimuth), 0};
  const Double3 back = Double3{right.y, -right.x, 0} * std::cos(elevation) + Double3{0, 0, std::sin(elevation)};
  return {{right, cross(back, right), back}};
}

}  // namespace

BoxCorners corners_of(const Geometry& geometry, Box box) {
  BoxCorners corners;
  for (int c = 0; c < 8; ++c) {
    corners[c] = geometry.to_world((box.low + (box.high - box.low) * Int3{c & 1, c >> 1 & 1, c >> 2}).as<double>());
  }
  return corners;
}

Double3 centre_of(const BoxCorners& corners) { return (corners[0] + corners[7]) / 2; }

double radius_of(const BoxCorners& corners) {
  double radius = 0;
  for (const Double3& corner : corners) radius = std::max(radius, length(corner - centre_of(corners)));
  return radius > 0 ? radius : 1;
}

void fit_camera(Camera& camera, const BoxCorners& corners, Space space) {
  if (!camera.focus) camera.focus = centre_of(corners);
  if (camera.radius > 0) return;
  const Matrix3<double> to_view = orientation(camera, space).transposed();
  camera.radius = radius_of(corners) / 10;
  for (const Double3& corner : corners) {
    const Double3 seen = to_view * (corner - *camera.focus);
    const double needed = std::max(std::abs(seen.x), std::abs(seen.y)) + (camera.orthographic ? 0 : seen.z * kSpread);
    camera.radius = std::max(camera.radius, 1.05 * needed);
  }
}

RayCamera view_of(const Camera& camera, const BoxCorners& corners, Space space, double aspect) {
  const Matrix3<double> axes = orientation(camera, space);
  const double radius = camera.radius / camera.zoom;
  const double reach = 1.02 * radius_of(corners);
  const double distance = camera.orthographic ? length(*camera.focus - centre_of(corners)) + reach : radius / kSpread;
  const double spread = camera.orthographic ? radius : kSpread;
  RayCamera view{*camera.focus + axes.column[2] * distance, -axes.column[2],
                 axes.column[0] * (spread * std::max(aspect, 1.0)), axes.column[1] * (spread / std::min(aspect, 1.0)),
                 camera.orthographic};
  const double middle = dot(centre_of(corners) - view.position, view.forward);
  view.far = std::max(middle + reach, reach);
  view.near = std::max(middle - reach, camera.orthographic ? 0 : view.far / 4000);
  return view;
}

Double3 project(const RayCamera& view, Double3 world) {
  const Double3 from_eye = world - view.position;
  const double depth = dot(from_eye, view.forward);
  const double scale = view.orthographic ? 1 : depth;
  return {dot(from_eye, view.right) / dot(view.right, view.right) / scale,
          dot(from_eye, view.up) / dot(view.up, view.up) / scale, depth};
}

Double3 unproject(const RayCamera& view, Double3 projected) {
  const Double3 aside = view.right * projected.x + view.up * projected.y;
  return view.position + view.forward * projected.z + aside * (view.orthographic ? 1 : projected.z);
}

std::string direction_name(Double3 direction, Space space) {
  const Double3 size{std::abs(direction.x), std::abs(direction.y), std::abs(direction.z)};
  const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  const bool positive = direction[axis] > 0;
  if (space == Space::none) return {positive ? '+' : '-', "xyz"[axis]};
  return {(positive == (signs_to_lps(space)[axis] > 0) ? "LPS" : "RAI")[axis]};
}

std::array<SliceView, 3> slice_views(Space space) {
  if (space == Space::none)
    return {{{"xy", {1, 0, 0}, {0, 1, 0}}, {"xz", {1, 0, 0}, {0, 0, 1}}, {"yz", {0, 1, 0}, {0, 0, 1}}}};
  const Double3 left{signs_to_lps(space).x, 0, 0};
  const Double3 posterior{0, signs_to_lps(space).y, 0};
  return {{{"Axial", left, -posterior}, {"Coronal", left, {0, 0, 1}}, {"Sagittal", posterior, {0, 0, 1}}}};
}

RayCamera slice_camera(const SliceView& slice, const BoxCorners& corners, Double3 crosshair, double width,
                       double height) {
  const Double3 forward = cross(slice.up, slice.right);
  const Double3 centre = centre_of(corners);
  double per_pixel = 0;
  for (const Double3& corner : corners) {
    per_pixel = std::max({per_pixel, std::abs(dot(corner - centre, slice.right)) / width,
                          std::abs(dot(corner - centre, slice.up)) / height});
  }
  per_pixel = per_pixel > 0 ? 1.04 * per_pixel : 1;
  return {centre + forward * dot(crosshair - centre, forward), forward, slice.right * (per_pixel * width),
          slice.up * (per_pixel * height), true};
}

}  // namespace inkvis
