// Finds where a ray meets the trilinear surface. Both tracers, on both back ends, are made of these steps.
//
// The levels cut the values into bands. A ray remembers its band, and hits where the field leaves it: so a crossing
// that rounding puts between two cells is still found, and several surfaces cost no more than one.
// The cubic is after Parker, Shirley, Livnat, Hansen and Sloan, "Interactive Ray Tracing for Isosurface Rendering",
// 1998; splitting it at its extrema after Marmitt, Kleer, Wald, Friedrich and Slusallek, 2004.
#pragma once

#include "inkvis/rays/grid.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis::rays {

/// Band b holds the values from `edges[b]` up to, but not including, `edges[b + 1]`.
struct Bands {
  static constexpr uint32_t kUnknown = 15;

  uint32_t surfaces;
  /// Relative to Grid::centre. The outer two are infinite; edge i + 1 is surface i.
  float edges[kMaxSurfaces + 2];
  /// The same for brick ranges: in stored units, rounded into each band.
  ValueRange safe[kMaxSurfaces + 1];
  /// Grid::centre, as a sum of two parts.
  float centre, centre_rest;

  INKVIS_HD uint32_t band_of(float value) const {
    uint32_t band = 0;
    while (band < surfaces && value >= edges[band + 1]) ++band;
    return band;
  }

  /// Whether a ray in `band` crosses nothing in this range; if so, `band` is set to what it is in afterwards.
  INKVIS_HD bool passes(ValueRange range, uint32_t& band) const {
    if (range.is_empty()) {
      band = kUnknown;
      return true;
    }
    uint32_t tried = band;
    if (band == kUnknown) {
      for (tried = 0; tried < surfaces && range.low >= safe[tried + 1].low;) ++tried;
    }
    if (!(range.low >= safe[tried].low && range.high < safe[tried].high)) return false;
    band = tried;
    return true;
  }
};

enum class Status : uint32_t { done, live, hit_rising, hit_falling, hit_cap };

/// A shadow needs only to know whether there is a hit, and so looks at the field only where the ray leaves each cell.
enum class Search { exact, any_hit };

/// How far a ray has come.
struct RayState {
  Int3 cell;
  float t = 0;
  float end = 0;
  uint32_t band = Bands::kUnknown;
  Status status = Status::done;

  INKVIS_HD bool is_hit() const { return status > Status::live; }
};

/// Up to which t the brick's plane keeps the field within the ray's band, as far as the brick reaches.
INKVIS_HD float safe_until(const Grid& grid, const Bands& bands, const Ray& ray, const RayState& state,
                           ValueRange range) {
  if (grid.planes == nullptr || state.band == Bands::kUnknown) return state.t;
  const Int3 brick = group_of(state.cell, kBrickSide);
  const BrickPlane plane = grid.planes[grid.bricks.place_of(brick)];
  const float here = dot(plane.slope, ray.at(state.t) - (brick * kBrickSide).as<float>());
  const float base = (range.low - bands.centre) - bands.centre_rest;
  const float room_below = here + plane.low - (bands.edges[state.band] - base);
  const float room_above = (bands.edges[state.band + 1] - base) - (here + plane.high);
  if (!(room_below > 0 && room_above > 0)) return state.t;
  const float rate = dot(plane.slope, ray.direction);
  return state.t + (rate > 0 ? room_above : room_below) / std::fabs(rate);
}

/// Skips blocks and bricks until the ray is at a cell that may hold its hit, or is done.
INKVIS_HD void traverse(const Grid& grid, const Bands& bands, const Walker& walker, RayState& state) {
  while (true) {
    int side = kBlockSide;
    float safe = INFINITY;
    if (!bands.passes(grid.blocks[group_of(state.cell, kBlockSide)], state.band)) {
      side = kBrickSide;
      const ValueRange range = grid.bricks[group_of(state.cell, kBrickSide)];
      if (!bands.passes(range, state.band)) safe = safe_until(grid, bands, walker.ray(), state, range);
      if (!(safe > state.t)) return;
    }
    Int3 next = state.cell;
    float exit = state.t;
    const bool in_box = walker.leave(side, next, exit);
    if (safe < lesser(exit, state.end)) return walker.skip_within_brick(safe, state.cell, state.t);
    state.cell = next;
    state.t = exit;
    if (!in_box || exit >= state.end) {
      state.status = Status::done;
      return;
    }
  }
}

/// The field along a straight path through a cell, for s from 0 to 1.
class Cubic {
 public:
  INKVIS_HD Cubic(const Corners& corners, Float3 from, Float3 to) {
    const float* v = corners.v;
    const Float3 d = to - from;
    // Interpolates polynomials axis by axis, one degree higher each time.
    float line[4][2];
    INKVIS_UNROLL
    for (int row = 0; row < 4; ++row) {
      line[row][0] = Corners::mix(v[2 * row], v[2 * row + 1], from.x);
      line[row][1] = (v[2 * row + 1] - v[2 * row]) * d.x;
    }
    float face[2][3];
    INKVIS_UNROLL
    for (int z = 0; z < 2; ++z) {
      const float rise[2] = {line[2 * z + 1][0] - line[2 * z][0], line[2 * z + 1][1] - line[2 * z][1]};
      face[z][0] = line[2 * z][0] + rise[0] * from.y;
      face[z][1] = line[2 * z][1] + rise[1] * from.y + rise[0] * d.y;
      face[z][2] = rise[1] * d.y;
    }
    const float rise[3] = {face[1][0] - face[0][0], face[1][1] - face[0][1], face[1][2] - face[0][2]};
    c_[0] = face[0][0] + rise[0] * from.z;
    c_[1] = face[0][1] + rise[1] * from.z + rise[0] * d.z;
    c_[2] = face[0][2] + rise[2] * from.z + rise[1] * d.z;
    c_[3] = rise[2] * d.z;
  }

  INKVIS_HD float operator()(float s) const { return ((c_[3] * s + c_[2]) * s + c_[1]) * s + c_[0]; }

  /// Whether it leaves the values from `low` to `high`; if so, where it first does, and whether upward.
  INKVIS_HD bool leaves(float low, float high, float& s, bool& rising) const {
    // Scaled, so that the discriminant of very large or small values stays in range.
    const float scale = quick_divide(1.0F, std::fabs(c_[1]) + std::fabs(c_[2]) + std::fabs(c_[3]));
    const float a = 3 * c_[3] * scale, b = c_[2] * scale, c = c_[1] * scale;
    float first = 1, second = 1;
    if (const float discriminant = b * b - a * c; discriminant > 0) {
      const float q = -(b + std::copysign(std::sqrt(discriminant), b));
      const auto inner = [](float root) { return root > 0 && root < 1 ? root : 1.0F; };
      const float one = inner(quick_divide(q, a));
      const float other = inner(quick_divide(c, q));
      first = lesser(one, other);
      second = greater(one, other);
    }
    const auto outside = [&](float at) { return (*this)(at) < low || (*this)(at) >= high; };
    float from = 0, to = first;
    if (!outside(first)) {
      from = first;
      to = outside(second) ? second : 1;
      if (!outside(to)) return false;
    }
    // Past `from` it leaves the band once, and does not come back before `to`.
    rising = (*this)(to) >= high;
    const float level = rising ? high : low;
    constexpr int kHalvings = 12;
    INKVIS_ROLLED
    for (int i = 0; i < kHalvings; ++i) {
      const float middle = (from + to) / 2;
      const bool beyond = ((*this)(middle) >= level) == rising;
      from = beyond ? from : middle;
      to = beyond ? middle : to;
    }
    s = to;
    return true;
  }

 private:
  float c_[4];
};

/// Tests cell after cell, until a hit, the ray's end, a brick that may be skipped, or `budget` cells.
INKVIS_HD void intersect(const Grid& grid, const Bands& bands, const Ray& ray, const Walker& walker, Search search,
                         int budget, RayState& state) {
  Corners corners{};
  Int3 next;
  float exit = 0;
  bool continues = false;
  const auto enter_cell = [&]() INKVIS_INLINE {
    corners = grid.corners(state.cell);
    next = state.cell;
    exit = state.t;
    continues = walker.leave(1, next, exit) && exit < state.end;
    exit = lesser(exit, state.end);
  };
  // Returns whether there is another cell to test.
  const auto move_on = [&]() INKVIS_INLINE {
    if (!continues) {
      state.status = Status::done;
      return false;
    }
    const bool new_brick = ((next.x ^ state.cell.x) | (next.y ^ state.cell.y) | (next.z ^ state.cell.z)) >= kBrickSide;
    state.cell = next;
    state.t = exit;
    return --budget > 0 && !(new_brick && (grid.planes != nullptr ||
                                           bands.passes(grid.bricks[group_of(next, kBrickSide)], state.band)));
  };

  do {
    // A warp's lanes first all reach a cell that needs the cubic, and then solve theirs together.
    while (true) {
      enter_cell();
      if (state.band == Bands::kUnknown || !corners.within(bands.edges[state.band], bands.edges[state.band + 1])) break;
      if (!move_on()) return;
    }
    if (!grid.unless_hidden(state.cell, corners).finite()) {
      state.band = Bands::kUnknown;
      continue;
    }
    const Float3 from = grid.within(state.cell, ray.at(state.t));
    if (state.band == Bands::kUnknown) state.band = bands.band_of(corners.value(from));
    const Float3 to = grid.within(state.cell, ray.at(exit));
    if (search == Search::any_hit) {
      const float value = corners.value(to);
      if (value >= bands.edges[state.band] && value < bands.edges[state.band + 1]) continue;
      state.status = value < bands.edges[state.band] ? Status::hit_falling : Status::hit_rising;
      return;
    }
    const Cubic field(corners, from, to);
    float s = 0;
    if (bool rising = false; field.leaves(bands.edges[state.band], bands.edges[state.band + 1], s, rising)) {
      state.t += s * (exit - state.t);
      state.status = rising ? Status::hit_rising : Status::hit_falling;
      return;
    }
  } while (move_on());
}

INKVIS_HD void trace_to_end(const Grid& any_grid, const Bands& bands, const Ray& ray, Search search, RayState& state) {
  any_grid.specialise([&](const Grid& grid) INKVIS_INLINE {
    const Walker walker(grid, ray);
    while (state.status == Status::live) {
      traverse(grid, bands, walker, state);
      if (state.status == Status::live) intersect(grid, bands, ray, walker, search, 1 << 30, state);
    }
  });
}

}  // namespace inkvis::rays
