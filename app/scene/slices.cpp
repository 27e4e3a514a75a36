#include "scene/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "engine/prepare.hpp"
#include "scene/value_text.hpp"

namespace inkvis {
namespace {

constexpr std::string_view kOblique = "Oblique";

/// By Rodrigues's formula. `axis` has unit length.
Double3 turned_about(Double3 way, Double3 axis, double radians) {
  return way * std::cos(radians) + cross(axis, way) * std::sin(radians) +
         axis * (dot(axis, way) * (1 - std::cos(radians)));
}

/// By the least turn that makes it look along `forward`. So it keeps its left and right, and does not spin in its own
/// plane.
SliceView tilted(const SliceView& view, Double3 forward) {
  const Double3 hinge = cross(view.forward(), forward);
  const double angle = std::atan2(length(hinge), dot(view.forward(), forward));
  if (angle < 1e-9) return view;
  const Double3 axis = length(hinge) > 1e-9 ? normalized(hinge) : view.up;
  return {kOblique, turned_about(view.right, axis, angle), turned_about(view.up, axis, angle), view.number};
}

/// The grid axis that is most nearly across a slice, and whether it is so to within rounding.
std::pair<int, bool> axis_across(const SliceView& slice, const Geometry& geometry) {
  const auto tilt = [&](int axis) {
    return length(cross(normalized(geometry.axes.inverse_transposed().column[axis]), slice.forward()));
  };
  const int axis = std::ranges::min({0, 1, 2}, {}, tilt);
  return {axis, tilt(axis) < 1e-3};
}

}  // namespace

std::array<SliceView, 3> slice_views(Space space, Double3 turn) {
  const Double3 left{signs_to_lps(space).x, 0, 0}, posterior{0, signs_to_lps(space).y, 0};
  std::array<SliceView, 3> views{
      {{"Axial", left, -posterior, 0}, {"Coronal", left, {0, 0, 1}, 1}, {"Sagittal", posterior, {0, 0, 1}, 2}}};
  if (space == Space::none)
    views = {{{"xy", {1, 0, 0}, {0, 1, 0}, 0}, {"xz", {1, 0, 0}, {0, 0, 1}, 1}, {"yz", {0, 1, 0}, {0, 0, 1}, 2}}};
  for (SliceView& view : views) view = tilted(view, turned(view.forward(), turn));
  return views;
}

std::optional<int> slice_number(std::string_view word) {
  constexpr std::string_view kAnatomical[] = {"axial", "coronal", "sagittal"};
  for (int number = 0; number < 3; ++number) {
    if (is_one_of(lowered(word), {kSliceAxes[number], kAnatomical[number]})) return number;
  }
  return std::nullopt;
}

SliceView lone_slice(const SliceLook& look, Space space) {
  if (const std::optional<int> number = slice_number(look.alone)) return slice_views(space, look.turn)[*number];
  if (split(look.alone, ',').size() != 3)
    throw UsageError(quote(look.alone) + " is not x, y, z, axial, coronal, sagittal, or a normal such as 1,1,0");
  Double3 normal = parse<Double3>(look.alone);
  const double largest = std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)});
  if (largest == 0) throw UsageError("the normal must not be zero");
  normal = normalized(normal / largest);
  const SliceView nearest = std::ranges::max(
      slice_views(space), {}, [&](const SliceView& one) { return std::abs(dot(one.forward(), normal)); });
  return tilted(nearest, dot(nearest.forward(), normal) < 0 ? -normal : normal);
}

bool has_plane(const SliceLook& look, int number) {
  return std::ranges::any_of(look.planes,
                             [&](const std::string& word) { return word == "all" || slice_number(word) == number; });
}

Double3 turned_further(Double3 turn, Double3 axis, double degrees) {
  constexpr double kRadians = std::numbers::pi / 180;
  Matrix3<double> whole;
  for (Double3& column : whole.column) column = turned_about(turned(column, turn), axis, degrees * kRadians);
  const auto [x, y, z] = whole.column;
  // With x turned onto z, the first and the last angle do the same.
  const bool is_locked = std::hypot(x.x, x.y) < 1e-9;
  Double3 angles{is_locked ? 0 : std::atan2(y.z, z.z), std::atan2(-x.z, std::hypot(x.x, x.y)),
                 is_locked ? std::atan2(-y.x, y.y) : std::atan2(x.y, x.x)};
  for (int i = 0; i < 3; ++i) angles[i] = std::round(angles[i] / kRadians * 1e6) / 1e6 + 0.0;
  return angles;
}

RayCamera slice_camera(const SliceView& slice, const BoxCorners& corners, const View& view, double width,
                       double height) {
  const Double3 forward = slice.forward(), middle = view.slice.focus.value_or(centre_of(corners));
  // The scale is that of the upright slice, so that it holds while the planes turn.
  const SliceView upright = slice_views(Space::none)[slice.number];
  double per_pixel = 0;
  for (const Double3& corner : corners) {
    per_pixel = std::max({per_pixel, std::abs(dot(corner - centre_of(corners), upright.right)) / width,
                          std::abs(dot(corner - centre_of(corners), upright.up)) / height});
  }
  per_pixel = (per_pixel > 0 ? 1.04 * per_pixel : 1) / view.slice.zoom;
  return {middle + forward * dot(view.crosshair.value() - middle, forward), forward, slice.right * (per_pixel * width),
          slice.up * (per_pixel * height), true};
}

Double3 turn_onto_grid(const Geometry& geometry) {
  const Matrix3<double> normals = geometry.axes.inverse_transposed();
  Double3 turn, done;
  // The slices that the file was taken in come first, since a sheared grid cannot have all three.
  for (const int axis : {2, 1}) {
    const Double3 wanted = normalized(normals.column[axis] - done * dot(normals.column[axis], done));
    Double3 nearest = std::ranges::max({turned({1, 0, 0}, turn), turned({0, 1, 0}, turn), turned({0, 0, 1}, turn)}, {},
                                       [&](Double3 way) { return std::abs(dot(way, wanted)); });
    if (dot(nearest, wanted) < 0) nearest = -nearest;
    const Double3 hinge = cross(nearest, wanted);
    turn = turned_further(turn, normalized(hinge), std::asin(length(hinge)) * 180 / std::numbers::pi);
    done = wanted;
  }
  return turn;
}

std::string slice_place(const SliceView& slice, const VolumeInfo& info, Double3 crosshair) {
  const Geometry& geometry = info.geometry;
  if (const auto [axis, is_exact] = axis_across(slice, geometry); is_exact || slice.name != kOblique) {
    const double number = std::floor(geometry.to_index(crosshair)[axis] + 1.5);
    return number < 1 || number > info.extent[axis]
               ? "outside"
               : fmt::format("{}{} / {}", is_exact ? "" : "~", number, info.extent[axis]);
  }
  const double distance = dot(centre_of(corners_of(geometry, Box::whole(info.extent))) - crosshair, slice.forward());
  const double step = std::pow(10, std::floor(std::log10(std::cbrt(std::abs(geometry.axes.determinant())) / 5)));
  return std::string(trimmed(fmt::format("{:+.6g} {}", std::round(distance / step) * step + 0.0, geometry.unit)));
}

Double3 stepped_through(const SliceView& slice, const VolumeInfo& info, Double3 crosshair, int steps) {
  const Geometry& geometry = info.geometry;
  const Double3 forward = slice.forward();
  if (const auto [axis, is_exact] = axis_across(slice, geometry); is_exact) {
    Double3 index = geometry.to_index(crosshair);
    const int way = dot(geometry.axes.column[axis], forward) < 0 ? 1 : -1;
    index[axis] = std::clamp<double>(std::floor(index[axis] + 0.5) + way * steps, 0, info.extent[axis] - 1);
    return crosshair + forward * dot(geometry.to_world(index) - crosshair, forward);
  }
  Range reach{INFINITY, -INFINITY};
  for (const Double3& corner : corners_of(geometry, Box::whole(info.extent))) {
    const double depth = dot(corner - crosshair, forward);
    reach = {std::min(reach.low, depth), std::max(reach.high, depth)};
  }
  const double voxel = 1 / length(geometry.to_index(crosshair + forward) - geometry.to_index(crosshair));
  return crosshair + forward * std::clamp(-steps * voxel, reach.low, reach.high);
}

}  // namespace inkvis
