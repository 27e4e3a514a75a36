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
  const Double3 up = cross(back, right);
  const double roll = camera.roll * std::numbers::pi / 180;
  return {{right * std::cos(roll) - up * std::sin(roll), up * std::cos(roll) + right * std::sin(roll), back}};
}

/// The radius at which the points just reach the picture's shorter side.
double radius_for(const Camera& camera, Double3 focus, std::span<const Double3> points, Space space) {
  const Matrix3<double> to_view = orientation(camera, space).transposed();
  double radius = 0;
  for (const Double3& point : points) {
    const Double3 seen = to_view * (point - focus);
    radius =
        std::max(radius, std::max(std::abs(seen.x), std::abs(seen.y)) + (camera.orthographic ? 0 : seen.z * kSpread));
  }
  return radius;
}

}  // namespace

BoxCorners corners_of(const Geometry& geometry, Box box) {
  BoxCorners corners;
  for (int c = 0; c < 8; ++c) {
    corners[c] = geometry.to_world((box.low + (box.high - box.low) * Int3{c & 1, c >> 1 & 1, c >> 2}).as<double>());
  }
  return corners;
}

BoxCorners upright_box_round(std::span<const Double3> points) {
  Double3 low = points[0], high = low;
  for (const Double3& point : points) low = lesser(low, point), high = greater(high, point);
  BoxCorners corners;
  for (int c = 0; c < 8; ++c) corners[c] = low + (high - low) * Int3{c & 1, c >> 1 & 1, c >> 2}.as<double>();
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
  if (camera.radius == 0)
    camera.radius = std::max(radius_of(corners) / 10, 1.05 * radius_for(camera, *camera.focus, corners, space));
}

void fit_camera_round(Camera& camera, std::span<const Double3> points, Space space) {
  constexpr double kMargin = 1.12;
  constexpr int kOrbitSteps = 24;
  const bool orbits = camera.fit == Camera::Fit::orbit;
  const Matrix3<double> axes = orbits ? Matrix3<double>{} : orientation(camera, space), to_view = axes.transposed();
  Double3 low = to_view * points[0], high = low;
  for (const Double3& point : points) low = lesser(low, to_view * point), high = greater(high, to_view * point);
  if (!camera.focus) camera.focus = axes * ((low + high) / 2);
  if (camera.radius > 0) return;
  Camera turning = camera;
  for (int step = 0; step < (orbits ? kOrbitSteps : 1); ++step, turning.azimuth += 360.0 / kOrbitSteps)
    camera.radius = std::max(camera.radius, kMargin * radius_for(turning, *camera.focus, points, space));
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

}  // namespace inkvis
