#include "session/layer_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/world_mesh.hpp"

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

}  // namespace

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

BoxCorners voxel_corners_of(const Geometry& geometry, Box box) {
  BoxCorners corners;
  for (int c = 0; c < 8; ++c) {
    const Int3 high{c & 1, c >> 1 & 1, c >> 2};
    corners[c] = geometry.to_world((box.low + box.extent() * high).as<double>() - Double3{0.5, 0.5, 0.5});
  }
  return corners;
}

}  // namespace inkvis
