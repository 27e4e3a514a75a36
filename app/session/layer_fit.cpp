#include "session/layer_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace inkvis {
namespace {

/// Whether all of `other` lies beyond one face of `own`.
bool lies_beyond(const VolumeInfo& own, const VolumeInfo& other) {
  Bounds bounds;
  for (const Double3& corner : voxel_corners_of(other.geometry, Box::whole(other.extent))) {
    const Double3 index = own.geometry.to_index(corner) + Double3{0.5, 0.5, 0.5};
    bounds = {lesser(bounds.low, index), greater(bounds.high, index)};
  }
  const Double3 room = lesser(bounds.high, own.extent.as<double>() - bounds.low);
  return std::min({room.x, room.y, room.z}) <= 0;
}

std::string overlap_note(const std::vector<const VolumeInfo*>& placed, size_t layer) {
  const VolumeInfo* own = placed[layer];
  const VolumeInfo* first = nullptr;
  for (const VolumeInfo* other : std::span(placed).first(own != nullptr ? layer : 0)) {
    if (other == nullptr) continue;
    if (!lies_beyond(*own, *other) && !lies_beyond(*other, *own)) return "";
    if (first == nullptr) first = other;
  }
  if (first == nullptr) return "";
  const auto middle_of = [](const VolumeInfo& info) {
    return centre_of(corners_of(info.geometry, Box::whole(info.extent)));
  };
  const Double3 way = middle_of(*first) - middle_of(*own);
  return fmt::format(
      "It does not overlap the layers before it; check its geometry, or move it by {:.6g},{:.6g},{:.6g} more to centre "
      "it on the first.",
      way.x + 0.0, way.y + 0.0, way.z + 0.0);
}

/// The share of a step by which headers may round.
constexpr double kSameStep = 1e-3;

bool have_same_steps(const Geometry& one, const Geometry& other) {
  return std::ranges::equal(one.axes.column, other.axes.column,
                            [](Double3 a, Double3 b) { return length(a - b) <= kSameStep * length(a); });
}

}  // namespace

bool lacks_spacing_of(const VolumeInfo& own, const VolumeInfo& other) {
  if (!own.lacks_spacing || own.extent != other.extent) return false;
  const Double3 assumed = own.geometry.spacing(), stated = other.geometry.spacing();
  bool differs = false;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(assumed[axis] - stated[axis]) <= kSameStep * stated[axis]) continue;
    if (assumed[axis] != 1) return false;
    differs = true;
  }
  return differs;
}

bool have_same_grid(const VolumeInfo& one, const VolumeInfo& other) {
  return one.extent == other.extent && one.geometry.tables == other.geometry.tables &&
         have_same_steps(one.geometry, other.geometry) &&
         length(other.geometry.to_index(one.geometry.to_world({}))) < 0.01;
}

std::string fit_note(const std::vector<const VolumeInfo*>& placed, size_t layer) {
  const VolumeInfo* own = placed[layer];
  const auto is_sibling = [&](const VolumeInfo* other) {
    return other != nullptr && other != own && other->extent == own->extent;
  };
  const auto is_under = [&](const VolumeInfo* other) {
    return is_sibling(other) && have_same_steps(own->geometry, other->geometry);
  };
  const auto is_calibrated = [&](const VolumeInfo* other) { return is_sibling(other) && !other->lacks_spacing; };
  if (own != nullptr && own->lacks_spacing && std::ranges::none_of(placed, is_under) &&
      std::ranges::any_of(placed, is_calibrated))
    return "It has as many samples as another layer, but its file gives no spacing, so it does not lie on that one; "
           "save it with that one's geometry.";
  return overlap_note(placed, layer);
}

BoxCorners voxel_corners_of(const Geometry& geometry, Box box) {
  BoxCorners corners;
  for (int c = 0; c < 8; ++c) {
    const Int3 high{c & 1, c >> 1 & 1, c >> 2};
    corners[c] = geometry.to_world((box.low + box.extent() * high).as<double>() - Double3{0.5, 0.5, 0.5});
  }
  return corners;
}

}  // namespace inkvis
