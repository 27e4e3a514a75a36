// Collapsing one edge: where its two vertices meet, what that costs, and whether the mesh stays sound.
#pragma once

#include "inkvis/mesh/quadric.hpp"
#include "inkvis/mesh/rings.hpp"
#include "inkvis/mesh/triangle.hpp"

namespace inkvis::collapsing {

/// No collapse leaves a vertex with more neighbours.
inline constexpr uint32_t kMostNeighbours = 24;

/// Draws the new vertex to the edge's middle, where the planes leave it free to slide. A share of the quadric's weight.
inline constexpr float kCentring = 1e-3F;
/// The same for a second try, when the best place would spoil a triangle.
inline constexpr float kFirmCentring = 0.3F;
/// Makes short edges go first where all cost nothing.
inline constexpr float kLengthCost = 1e-6F;
/// The cosines of how far a triangle may turn in one collapse, and of the sharpest fold that it may make with another.
inline constexpr float kLeastTurnCosine = 0.3F;
inline constexpr float kLeastFoldCosine = -0.9F;
/// One that turns less than this is not compared with the triangle beyond the ring.
inline constexpr float kSlightTurnCosine = 0.99F;
/// A triangle's height over its longest side. One that is thinner may not become thinner still.
inline constexpr float kLeastAspect = 0.01F;
/// On a tip or a speck, a vertex can run far out while staying near its planes, and keeping the volume drives it to. So
/// where the planes are bent, its distance from the edge costs too, with this share of the edge's own length, as
/// squares.
inline constexpr float kSpikeCost = 900;
inline constexpr float kSpikeLength = 0.02F;

struct alignas(16) Point {
  /// In MeshSpace.
  Float3 at;
  uint32_t pins : 3;
  uint32_t on_border : 1;
  /// Set at and beside a vertex whose triangles are not one fan.
  uint32_t locked : 1;
};

/// The mesh as it is being simplified. Vertices keep their numbers throughout.
struct Patchwork {
  RingsView rings;
  Point* points;
  Quadric* quadrics;
  /// Ring::normal_sum of each vertex.
  Float3* normals;
  /// The corners of the box.
  Float3 low, high;
};

/// The edge from `kept` to `gone`, which is at `slot` in its ring.
class Edge {
 public:
  uint32_t kept, gone;

  INKVIS_HD Edge(const Patchwork& mesh, uint32_t vertex, uint32_t slot)
      : kept(vertex), mesh_(mesh), ring_(mesh.rings[vertex]), slot_(slot) {
    gone = ring_[slot];
  }

  struct Meeting {
    Float3 at;
    /// Infinite if the two cannot meet.
    float cost;
    /// The mean square of the distances to the planes.
    float mean_square;
  };

  /// The place of least error that keeps both ends' pins and the enclosed volume. The last is one linear condition, as
  /// in Lindstrom and Turk, "Fast and Memory Efficient Polygonal Simplification", 1998.
  INKVIS_HD Meeting meeting(float centring = kCentring) const {
    const Point a = mesh_.points[kept], b = mesh_.points[gone];
    const Float3 way = b.at - a.at;
    if (b.locked != 0 || (a.pins & b.pins & ~level_axes(way)) != 0) return {{}, INFINITY};
    const Quadric quadric = mesh_.quadrics[kept] + mesh_.quadrics[gone].about(-way);
    const uint32_t pins = a.pins | b.pins;
    const Float3 free = unpinned({1, 1, 1}, pins);
    const Float3 middle = pins == 0 ? way * 0.5F : unpinned(way * 0.5F, pins) + (way - unpinned(way, b.pins));

    // Scaled to a weight of 1, with the identity in the rows and columns of pinned axes.
    const float scale = 1 / greater(quadric.weight(), 1e-30F);
    const Symmetric3 inverse =
        Symmetric3{quadric.a.diagonal * free * scale + (Float3{1, 1, 1} - free * (1 - centring)),
                   quadric.a.off * Float3{free.y * free.z, free.z * free.x, free.x * free.y} * scale}
            .inverse();
    Float3 x = middle - inverse * ((quadric.a * middle + quadric.b) * free * scale);

    if ((a.on_border | b.on_border) == 0) {
      const auto spoke = [&](uint32_t slot) { return mesh_.points[ring_[slot]].at - a.at; };
      const Float3 shared = cross(way, spoke(ring_.after(slot_)) - spoke(ring_.before(slot_)));
      const Float3 rate = mesh_.normals[kept] + mesh_.normals[gone] - shared;
      const float owed = dot(mesh_.normals[gone], way) - dot(rate, x);
      const Float3 push = inverse * (rate * free);
      if (const float gain = dot(rate, push); gain > 0) {
        x = x + push * (owed / gain);
      } else if (std::fabs(owed) > 1e-5F * length(rate) * length(way)) {
        return {{}, INFINITY};
      }
    }
    const Float3 at = pinned_to(pinned_to(a.at + x, b), a);
    const Float3 aside = x - way * quick_clamp(dot(x, way) / dot(way, way), 0, 1);
    const float spike = quadric.a.minors() * scale * scale * (dot(aside, aside) + kSpikeLength * dot(way, way));
    const float error = greater(quadric(x), 0.0F);
    const float cost = error + kLengthCost * quadric.weight() * dot(way, way) + kSpikeCost * spike * spike;
    return {at, cost < INFINITY ? cost : INFINITY, error * scale};
  }

  /// The link condition: the ends share no neighbours but the tips of the edge's own triangles, and something is left.
  INKVIS_HD bool keeps_topology() const {
    const Ring other = mesh_.rings[gone];
    const bool is_border = ring_.is_border(slot_);
    if (!is_border && (mesh_.points[kept].on_border & mesh_.points[gone].on_border) != 0) return false;
    const uint32_t tips = is_border ? 1 : 2;
    const uint32_t neighbours = ring_.size + other.size - 2 - tips;
    if (neighbours <= tips || neighbours > kMostNeighbours) return false;
    uint32_t shared = 0;
    for (uint32_t i = 0; i < ring_.size; ++i) {
      for (uint32_t j = 0; j < other.size; ++j) shared += ring_[i] == other[j] ? 1 : 0;
    }
    return shared == tips;
  }

  INKVIS_HD uint32_t triangles() const { return ring_.is_border(slot_) ? 1 : 2; }

  /// Calls `visit(end, entry, next)` for each entry of the ring that the collapse leaves, in order, for as long as it
  /// returns true. Unless the entry is a gap, it made a triangle with `next` round that `end` of the edge.
  template <class Visit>
  INKVIS_HD bool all_merged(Visit visit) const {
    INKVIS_ROLLED
    for (int side = 0; side < 2; ++side) {
      const uint32_t end = side == 0 ? kept : gone;
      const Ring ring = side == 0 ? ring_ : mesh_.rings[gone];
      const uint32_t partner = side == 0 ? slot_ : ring.slot_of(kept);
      INKVIS_ROLLED
      for (uint32_t slot = ring.after(partner); slot != partner; slot = ring.after(slot)) {
        // The tip before the partner is also the first of the other end's.
        if (ring.after(slot) == partner && !ring.is_gap(slot)) break;
        if (!visit(end, ring.entries[slot], ring[ring.after(slot)])) return false;
      }
    }
    return true;
  }

  /// Whether meeting at `at` leaves every triangle facing as it did, of some size, and a cap only if it was one.
  INKVIS_HD bool keeps_shape(Float3 at) const {
    const uint32_t pins = mesh_.points[kept].pins | mesh_.points[gone].pins;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if ((pins >> axis & 1) == 0 && !(at[axis] > mesh_.low[axis] && at[axis] < mesh_.high[axis])) return false;
    }
    Float3 first, last;
    const bool all_sound = all_merged([&](uint32_t end, uint32_t entry, uint32_t next) {
      if ((entry & Ring::kGap) != 0) return last = {}, true;
      const Point apex = mesh_.points[end];
      const Float3 u = mesh_.points[entry].at, v = mesh_.points[next].at;
      const uint32_t flat = level_axes(v - u);
      if ((flat & apex.pins & level_axes(u - apex.at)) != (flat & pins & level_axes(u - at))) return false;
      const Float3 before = cross(u - apex.at, v - u), after = cross(u - at, v - u);
      const float size = length(after), old_size = length(before);
      if (!(size > 0) || dot(before, after) < kLeastTurnCosine * size * old_size) return false;
      const float longest = Triangle{at, u, v}.longest_square();
      if (size < kLeastAspect * longest && size * Triangle{apex.at, u, v}.longest_square() < 0.5F * old_size * longest)
        return false;
      const Float3 normal = after * (1 / size);
      if (dot(normal, last) < kLeastFoldCosine) return false;
      if (dot(before, normal) < kSlightTurnCosine * old_size && folds_outward(entry, next, normal, normalized(before)))
        return false;
      if (first == Float3{}) first = normal;
      last = normal;
      return true;
    });
    return all_sound && dot(first, last) >= kLeastFoldCosine;
  }

  /// Where to meet, with an infinite cost if the collapse would not be sound.
  INKVIS_HD Meeting sound_meeting() const {
    if (keeps_topology()) {
      INKVIS_ROLLED
      for (int attempt = 0; attempt < 2; ++attempt) {
        const Meeting found = meeting(attempt == 0 ? kCentring : kFirmCentring);
        if (found.cost < INFINITY && keeps_shape(found.at)) return found;
      }
    }
    return {{}, INFINITY};
  }

 private:
  /// Whether a triangle that turns from `before` to `after` folds onto the one beyond its side from `from` to `to`.
  INKVIS_HD bool folds_outward(uint32_t from, uint32_t to, Float3 after, Float3 before) const {
    const Ring ring = mesh_.rings[from];
    const uint32_t slot = ring.before(ring.slot_of(to));
    if (ring.is_gap(slot)) return false;
    const Float3 corner = mesh_.points[from].at;
    const Float3 beyond = normalized(cross(mesh_.points[ring[slot]].at - corner, mesh_.points[to].at - corner));
    return dot(after, beyond) < lesser(kLeastFoldCosine, dot(before, beyond));
  }

  INKVIS_HD static Float3 pinned_to(Float3 at, Point end) {
    return end.pins == 0 ? at : unpinned(at, end.pins) + (end.at - unpinned(end.at, end.pins));
  }

  const Patchwork& mesh_;
  Ring ring_;
  uint32_t slot_;
};

}  // namespace inkvis::collapsing
