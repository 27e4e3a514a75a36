// Each vertex's neighbours in order round it, which is all that there is to know of how a mesh is connected.
//
//     2---1        A ring runs counter-clockwise, and each entry makes a triangle with the next, the last with the
//    / \ / \       first. An entry marked as a gap makes none: here the ring of v is 0, 1, 2, 3 | gap. So a vertex on a
//   3---v---0      border has one gap, and one where several fans meet has one for each.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

struct Ring {
  static constexpr uint32_t kGap = 1U << 31;

  const uint32_t* entries;
  uint32_t size;

  INKVIS_HD uint32_t operator[](uint32_t slot) const { return entries[slot] & ~kGap; }
  INKVIS_HD uint32_t after(uint32_t slot) const { return slot + 1 == size ? 0 : slot + 1; }
  INKVIS_HD uint32_t before(uint32_t slot) const { return (slot == 0 ? size : slot) - 1; }
  INKVIS_HD bool is_gap(uint32_t slot) const { return (entries[slot] & kGap) != 0; }
  /// Whether the edge to that neighbour has only one triangle.
  INKVIS_HD bool is_border(uint32_t slot) const { return is_gap(slot) || is_gap(before(slot)); }

  INKVIS_HD uint32_t gaps() const {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < size; ++slot) count += is_gap(slot) ? 1 : 0;
    return count;
  }

  /// `size` if the vertex is no neighbour.
  INKVIS_HD uint32_t slot_of(uint32_t vertex) const {
    uint32_t slot = 0;
    while (slot < size && (*this)[slot] != vertex) ++slot;
    return slot;
  }

  /// Calls `visit(slot, spoke(neighbour), spoke(next neighbour))` for each triangle, taking each spoke about once.
  template <class Spoke, class Visit>
  INKVIS_HD void for_each_triangle(Spoke spoke, Visit visit) const {
    if (size == 0) return;
    auto from = spoke((*this)[size - 1]);
    for (uint32_t last = size - 1, slot = 0; slot < size; last = slot++) {
      const auto to = spoke((*this)[slot]);
      if (!is_gap(last)) visit(last, from, to);
      from = to;
    }
  }

  /// Twice the sum of the triangles' areas times their normals, which is also six times the rate at which the enclosed
  /// volume grows as the vertex moves. `spoke(neighbour)` is the way from the vertex to that one.
  template <class Spoke>
  INKVIS_HD Float3 normal_sum(Spoke spoke) const {
    Float3 sum;
    for_each_triangle(spoke, [&](uint32_t, Float3 from, Float3 to) { sum = sum + cross(from, to); });
    return sum;
  }
};

struct alignas(8) RingPlace {
  uint32_t start, size;
};

struct RingsView {
  RingPlace* places;
  uint32_t* entries;

  INKVIS_HD Ring operator[](uint64_t vertex) const {
    const RingPlace place = places[vertex];
    return {entries + place.start, place.size};
  }
};

/// They are the same on every run. Triangles with a repeated vertex are left out.
struct Rings {
  /// Throws TooLarge.
  Rings(Device& device, const MeshSpan& mesh);

  RingsView view() const { return {places.as<RingPlace>(), entries.as<uint32_t>()}; }

  Buffer places, entries;
};

/// Bit n is set if a vertex must keep its coordinate on axis n, since it lies in a face of `box` or its border runs in
/// a face of a cell. Such a coordinate is a whole number.
INKVIS_HD uint32_t pinned_axes(const Vertex* vertices, uint64_t vertex, Ring ring, Box box) {
  const Float3 here = vertices[vertex].position;
  uint32_t pins = 0;
  INKVIS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (here[axis] == static_cast<float>(box.low[axis]) || here[axis] == static_cast<float>(box.high[axis]))
      pins |= 1U << axis;
  }
  for (uint32_t slot = 0; slot < ring.size; ++slot) {
    if (!ring.is_border(slot)) continue;
    const Float3 there = vertices[ring[slot]].position;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (here[axis] == there[axis] && here[axis] == std::floor(here[axis])) pins |= 1U << axis;
    }
  }
  return pins;
}

/// The components on the axes that are not pinned, and zero on the others.
INKVIS_HD Float3 unpinned(Float3 way, uint32_t pins) {
  return {(pins & 1) != 0 ? 0 : way.x, (pins & 2) != 0 ? 0 : way.y, (pins & 4) != 0 ? 0 : way.z};
}

/// A bit for each axis on which `way` is zero.
INKVIS_HD uint32_t level_axes(Float3 way) {
  return (way.x == 0 ? 1U : 0U) | (way.y == 0 ? 2U : 0U) | (way.z == 0 ? 4U : 0U);
}

/// The normal to shade a vertex with, given its ring's `normal_sum` and a bit for each axis on which it lies in a face
/// of the box. Caps are drawn flat, so a rim takes the normal of the surface alone, as it does in extraction.
template <class Spoke>
INKVIS_HD Float3 shading_normal(Ring ring, Float3 normal_sum, uint32_t faces, Spoke spoke) {
  if (faces == 0) return normal_sum;
  Float3 sum;
  ring.for_each_triangle(spoke, [&](uint32_t, Float3 from, Float3 to) {
    if ((faces & level_axes(from) & level_axes(to)) == 0) sum = sum + cross(from, to);
  });
  return sum == Float3{} ? normal_sum : sum;
}

}  // namespace inkvis
