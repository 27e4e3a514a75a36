// Collapsing one edge of the walls, where more than two triangles may share an edge.
#pragma once

#include "inkvis/labels/walls.hpp"
#include "inkvis/mesh/collapse.hpp"

namespace inkvis::labelling {

/// No collapse starts from a vertex with more triangles, or leaves one with more.
inline constexpr uint32_t kMostTriangles = 40;
inline constexpr uint32_t kMostSheets = 8;

struct alignas(16) WallPoint {
  /// In MeshSpace.
  Float3 at;
  WallVertex kind;
};

/// The walls as they are being simplified.
struct WallWork {
  WallSpan walls;
  WallPoint* points;
  Quadric* quadrics;
  /// Each vertex's corners, as places in `walls.mesh.indices`, in rising order.
  RingsView corners;
  /// The corners of the box.
  Float3 low, high;
};

/// A triangle, as the vertex at one of its corners sees it.
struct WallWedge {
  uint32_t triangle, from, to;
  int corner;

  INKVIS_HD WallWedge(const WallWork& work, uint32_t place) : triangle(place / 3), corner(static_cast<int>(place % 3)) {
    from = work.walls.mesh.indices[3ULL * triangle + (corner + 1) % 3];
    to = work.walls.mesh.indices[3ULL * triangle + (corner + 2) % 3];
  }
  INKVIS_HD bool has(uint32_t vertex) const { return from == vertex || to == vertex; }
};

/// Calls `visit(wedge)` for each of a vertex's triangles, for as long as it returns true.
template <class Visit>
INKVIS_HD bool all_wedges(const WallWork& work, uint32_t vertex, Visit visit) {
  const Ring ring = work.corners[vertex];
  INKVIS_ROLLED
  for (uint32_t slot = 0; slot < ring.size; ++slot) {
    if (!visit(WallWedge(work, ring.entries[slot]))) return false;
  }
  return true;
}

/// Each neighbour of a vertex with up to kMostTriangles, and how many triangles share the edge to it.
struct Neighbours {
  uint32_t size = 0;
  uint32_t vertices[kMostTriangles];
  uint8_t triangles[kMostTriangles];

  INKVIS_HD Neighbours(const WallWork& work, uint32_t vertex) {
    all_wedges(work, vertex, [&](const WallWedge& wedge) { return add(wedge.from), add(wedge.to), true; });
  }
  /// `size` for one that is no neighbour.
  INKVIS_HD uint32_t slot_of(uint32_t vertex) const { return Ring{vertices, size}.slot_of(vertex); }

 private:
  INKVIS_HD void add(uint32_t vertex) {
    const uint32_t slot = slot_of(vertex);
    if (slot == size) vertices[size] = vertex, triangles[size++] = 0;
    ++triangles[slot];
  }
};

/// Merges `gone` into `kept`.
class WallEdge {
 public:
  INKVIS_HD WallEdge(const WallWork& work, uint32_t gone, uint32_t kept) : work_(work), gone_(gone), kept_(kept) {}

  struct Meeting {
    Float3 at;
    /// Infinite if the two cannot meet.
    float cost;
    /// The mean square of the distances to the planes.
    float mean_square;
  };

  /// Four bits for each of the sheets at `gone`, saying which it runs into at `kept`. Returns whether each runs into
  /// one of its own, over two triangles. So a vertex on a curve can only go along that.
  INKVIS_HD bool map_sheets(uint32_t& map) const {
    uint32_t counts = 0, reached = 0;
    map = 0;
    const bool agrees = all_wedges(work_, gone_, [&](const WallWedge& wedge) {
      if (!wedge.has(kept_)) return true;
      for (const WallSide side : work_.walls.sides[wedge.triangle].sides) {
        const uint32_t shift = 4 * side.sheet(wedge.corner),
                       there = side.sheet((wedge.corner + (wedge.from == kept_ ? 1 : 2)) % 3);
        if ((counts >> shift & 15) != 0 && (map >> shift & 15) != there) return false;
        counts += 1U << shift;
        map |= there << shift;
        reached |= 1U << there;
      }
      return true;
    });
    const uint32_t sheets = work_.points[gone_].kind.sheets;
    return agrees && counts == 0x22222222U >> 4 * (kMostSheets - sheets) && count_bits(reached) == sheets;
  }

  /// With `map`, the place also keeps the volume of every label there, as in Lindstrom and Turk, "Fast and Memory
  /// Efficient Polygonal Simplification", 1998. Without, it is a quick estimate.
  INKVIS_HD Meeting meeting(const uint32_t* map = nullptr) const {
    const WallPoint a = work_.points[kept_], b = work_.points[gone_];
    const Float3 way = b.at - a.at;
    if (b.kind.sheets > a.kind.sheets || (b.kind.pins & ~(a.kind.pins & level_axes(way))) != 0) return {{}, INFINITY};
    const Quadric quadric = work_.quadrics[kept_] + work_.quadrics[gone_].about(-way);
    const Float3 free = unpinned({1, 1, 1}, a.kind.pins);
    const Float3 middle = a.kind.packed() == b.kind.packed() ? way * 0.5F : Float3{};
    const float scale = 1 / greater(quadric.weight(), 1e-30F);
    Symmetric3 inverse = Symmetric3{quadric.a.diagonal * free * scale + (Float3{1, 1, 1} - free * (1 - kCentring)),
                                    quadric.a.off * Float3{free.y * free.z, free.z * free.x, free.x * free.y} * scale}
                             .inverse();
    Float3 x = middle - inverse * ((quadric.a * middle + quadric.b) * free * scale);
    if (map != nullptr && !keep_volumes(*map, way, free, inverse, x)) return {{}, INFINITY};
    const Float3 aside = x - way * quick_clamp(dot(x, way) / dot(way, way), 0, 1);
    const float spike =
        quadric.a.minors() * scale * scale * (dot(aside, aside) + collapsing::kSpikeLength * dot(way, way));
    const float error = greater(quadric(x), 0.0F);
    const float cost =
        error + collapsing::kLengthCost * quadric.weight() * dot(way, way) + collapsing::kSpikeCost * spike * spike;
    return {a.at + x * free, cost < INFINITY ? cost : INFINITY, error * scale};
  }

  /// Where to meet, with an infinite cost if the collapse would not be sound. `around` is of `gone`.
  INKVIS_HD Meeting sound_meeting(const Neighbours& around) const {
    uint32_t map = 0;
    if (!map_sheets(map) || !keeps_topology(around)) return {{}, INFINITY};
    const Meeting found = meeting(&map);
    return found.cost < INFINITY && keeps_shape(found.at) ? found : Meeting{{}, INFINITY};
  }

 private:
  static constexpr float kCentring = 0.01F;

  /// Calls `visit(end, wedge)` for the triangles that remain.
  template <class Visit>
  INKVIS_HD bool all_remaining(Visit visit) const {
    INKVIS_ROLLED
    for (int side = 0; side < 2; ++side) {
      const uint32_t end = side == 0 ? kept_ : gone_, other = kept_ ^ gone_ ^ end;
      if (!all_wedges(work_, end, [&](const WallWedge& wedge) { return wedge.has(other) || visit(end, wedge); }))
        return false;
    }
    return true;
  }

  INKVIS_HD uint32_t triangles_between(uint32_t one, uint32_t other) const {
    uint32_t count = 0;
    all_wedges(work_, one, [&](const WallWedge& wedge) { return count += wedge.has(other) ? 1 : 0, true; });
    return count;
  }

  /// The link condition. The ends share no neighbours but the tips of the edge's own triangles, no tip has a curve
  /// to both ends, and no two triangles become one.
  INKVIS_HD bool keeps_topology(const Neighbours& around) const {
    const uint32_t vanishing = around.triangles[around.slot_of(kept_)];
    if (work_.corners[gone_].size + work_.corners[kept_].size - 2 * vanishing > kMostTriangles) return false;
    uint64_t tips = 0;
    const bool are_plain = all_wedges(work_, gone_, [&](const WallWedge& wedge) {
      if (!wedge.has(kept_)) return true;
      const uint32_t slot = around.slot_of(wedge.from ^ wedge.to ^ kept_);
      tips |= uint64_t{1} << slot;
      return around.triangles[slot] == 2 || triangles_between(kept_, around.vertices[slot]) == 2;
    });
    return are_plain && all_wedges(work_, kept_, [&](const WallWedge& wedge) {
             if (wedge.has(gone_)) return true;
             const uint32_t from = around.slot_of(wedge.from), to = around.slot_of(wedge.to);
             const uint32_t shared = lesser(from, to);
             return shared == around.size || (greater(from, to) == around.size && (tips >> shared & 1) != 0);
           });
  }

  /// Moves `x`, which is from `kept`, as little as the quadric allows. Returns whether that could be done.
  INKVIS_HD bool keep_volumes(uint32_t map, Float3 way, Float3 free, Symmetric3& inverse, Float3& x) const {
    // Six times each sheet's volume grows by rate . x - owed.
    Float3 rates[kMostSheets];
    float owed[kMostSheets] = {};
    const Float3 origin = work_.points[kept_].at;
    all_remaining([&](uint32_t end, const WallWedge& wedge) {
      const Float3 normal = cross(work_.points[wedge.from].at - origin, work_.points[wedge.to].at - origin);
      for (int side = 0; side < 2; ++side) {
        const uint32_t own = work_.walls.sides[wedge.triangle].sides[side].sheet(wedge.corner);
        const uint32_t sheet = end == gone_ ? map >> 4 * own & 7 : own;
        const Float3 outward = side == 0 ? normal : -normal;
        rates[sheet] = rates[sheet] + outward;
        if (end == gone_) owed[sheet] += dot(outward, way);
      }
      return true;
    });
    const uint32_t sheets = work_.points[kept_].kind.sheets;
    // The last follows from the others, as all together fill space.
    for (uint32_t sheet = 0; sheet + 1 < sheets; ++sheet) {
      const Float3 rate = rates[sheet] * free, push = inverse * rate;
      const float gain = dot(rate, push);
      if (!(gain > 1e-3F * dot(rates[sheet], rates[sheet]))) continue;
      x = x + push * ((owed[sheet] - dot(rate, x)) / gain);
      inverse = {inverse.diagonal - push * push / gain,
                 inverse.off - Float3{push.y * push.z, push.z * push.x, push.x * push.y} / gain};
    }
    bool holds = dot(x, x) <= 4 * dot(way, way);
    for (uint32_t sheet = 0; sheet < sheets; ++sheet)
      holds =
          holds && std::fabs(dot(rates[sheet], x * free) - owed[sheet]) <= 1e-3F * length(rates[sheet]) * length(way);
    return holds;
  }

  /// Whether meeting at `at` stays in the box, and leaves every triangle facing as it did and of some size.
  INKVIS_HD bool keeps_shape(Float3 at) const {
    const Float3 room = lesser(at - work_.low, work_.high - at);
    const uint32_t pins = work_.points[kept_].kind.pins;
    for (int axis = 0; axis < 3; ++axis) {
      if ((pins >> axis & 1) == 0 && !(room[axis] > 0)) return false;
    }
    return all_remaining([&](uint32_t end, const WallWedge& wedge) {
      const Float3 apex = work_.points[end].at, u = work_.points[wedge.from].at, v = work_.points[wedge.to].at;
      const Float3 before = cross(u - apex, v - u), after = cross(u - at, v - u);
      const float size = length(after), old_size = length(before), longest = Triangle{at, u, v}.longest_square();
      if (!(size > 0) || dot(before, after) < kLeastTurnCosine * size * old_size) return false;
      // A wall within the box may not come to lie in one of its faces.
      if ((pins & ~work_.points[end].kind.pins & level_axes(u - at) & level_axes(v - at)) != 0) return false;
      return size >= collapsing::kLeastAspect * longest ||
             size * Triangle{apex, u, v}.longest_square() >= old_size * longest;
    });
  }

  static constexpr float kLeastTurnCosine = 0.5F;

  const WallWork& work_;
  uint32_t gone_, kept_;
};

}  // namespace inkvis::labelling
