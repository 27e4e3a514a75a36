#include "session/layer_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/prepare.hpp"
#include "mesh/world_mesh.hpp"
#include "volume/placement.hpp"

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

/// The share of a step by which headers may round.
constexpr double kSameStep = 1e-3;

bool have_same_steps(const Geometry& one, const Geometry& other) {
  return one.tables == other.tables && std::ranges::equal(one.axes.column, other.axes.column, [](Double3 a, Double3 b) {
           return length(a - b) <= kSameStep * length(a);
         });
}

bool have_same_origin(const Geometry& one, const Geometry& other) {
  return length(other.to_index(one.to_world({}))) <= kSameStep;
}

/// A file may lack the spacing of only some axes.
bool states_other_spacing(const Geometry& own, const Geometry& wanted) {
  const Double3 stated = own.spacing(), step = wanted.spacing();
  const auto differs = [&](int axis) {
    return stated[axis] != 1 && std::abs(stated[axis] / step[axis] - 1) > kSameStep;
  };
  return differs(0) || differs(1) || differs(2);
}

}  // namespace

std::optional<Layer> fitted_to(Layer mask, const VolumeInfo& of_mask, const Input& image, VolumeInfo of_image,
                               bool sets_frame, const std::function<VolumeInfo(const Input&)>& describe) {
  Input& input = mask.input;
  const Geometry& own = of_mask.geometry;
  Geometry& wanted = of_image.geometry;
  // What is only said of the first layer reaches the mask anyway.
  if (!sets_frame && wanted.space == Space::none) wanted.space = image.space;
  if (!sets_frame && wanted.unit.empty()) wanted.unit = image.unit;
  apply_placement(of_image, {.space = own.space != Space::none ? own.space : input.space,
                             .unit = own.unit.empty() ? input.unit : own.unit});
  if (states_other_spacing(own, wanted)) return std::nullopt;

  const bool has_steps = have_same_steps(own, wanted);
  if (!has_steps) input.load.spacing = wanted.spacing();
  if (!has_steps && !have_same_steps(describe(input).geometry, wanted)) return std::nullopt;
  if (!have_same_origin(own, wanted) && input.move == Double3{} && input.turn == Double3{}) {
    if (own.origin != Double3{}) return std::nullopt;
    input.load.spacing = wanted.spacing();
    input.move = wanted.origin;
    // Only the move is in the image's frame.
    mask.frame = {wanted.space, wanted.unit};
    mask.given_anew = {"piece-at", "drop-at", "min-volume", "max-volume", "tolerance"};
  }
  if (!sets_frame || image.space != Space::none || !image.unit.empty()) {
    if (own.space == Space::none && wanted.space != Space::las) input.space = wanted.space;
    if (own.unit.empty() && io::metres_in(wanted.unit)) input.unit = wanted.unit;
  }
  return mask;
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

BoxCorners voxel_corners_of(const Geometry& geometry, Box box) {
  BoxCorners corners;
  for (int c = 0; c < 8; ++c) {
    const Int3 high{c & 1, c >> 1 & 1, c >> 2};
    corners[c] = geometry.to_world((box.low + box.extent() * high).as<double>() - Double3{0.5, 0.5, 0.5});
  }
  return corners;
}

}  // namespace inkvis
