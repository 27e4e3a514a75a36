// A volume as rays see it. Shared by both back ends.
//
// Rays are straight in grid space: index space, with each uneven axis stretched by its table.
#pragma once

#include "inkvis/core/bit_grid.hpp"
#include "inkvis/core/difference.hpp"
#include "inkvis/rays/brick_planes.hpp"

/// For lambdas whose captures must dissolve into registers.
#define INKVIS_INLINE __attribute__((always_inline))

namespace inkvis::rays {

struct Ray {
  Float3 origin;
  /// For camera rays, one unit of t is one Frame::unit of depth along the view.
  Float3 direction;

  INKVIS_HD Float3 at(float t) const {
    return {multiply_add(direction.x, t, origin.x), multiply_add(direction.y, t, origin.y),
            multiply_add(direction.z, t, origin.z)};
  }
};

/// A cell's corner values, numbered as in the case table.
struct Corners {
  float v[8];

  INKVIS_HD static float mix(float a, float b, float t) { return multiply_add(b - a, t, a); }

  INKVIS_HD float value(Float3 p) const {
    return mix(mix(mix(v[0], v[1], p.x), mix(v[2], v[3], p.x), p.y),
               mix(mix(v[4], v[5], p.x), mix(v[6], v[7], p.x), p.y), p.z);
  }

  /// Of the interpolant itself: cheap, but it jumps between cells.
  INKVIS_HD Float3 gradient(Float3 p) const {
    const float row[4] = {mix(v[0], v[1], p.x), mix(v[2], v[3], p.x), mix(v[4], v[5], p.x), mix(v[6], v[7], p.x)};
    return {mix(mix(v[1] - v[0], v[3] - v[2], p.y), mix(v[5] - v[4], v[7] - v[6], p.y), p.z),
            mix(row[1] - row[0], row[3] - row[2], p.z), mix(row[2], row[3], p.y) - mix(row[0], row[1], p.y)};
  }

  /// From `low` up to, but not including, `high`; so never with a NaN.
  INKVIS_HD bool within(float low, float high) const {
    bool all = true;
    INKVIS_UNROLL
    for (const float value : v) all &= (value >= low) & (value < high);
    return all;
  }

  INKVIS_HD bool finite() const {
    float zero = 0;
    INKVIS_UNROLL
    for (const float value : v) zero = multiply_add(value, 0.0F, zero);
    return zero == 0;
  }
};

/// A place in the grid: its cell, and where in the cell, from 0 to 1.
struct Place {
  Int3 cell;
  Float3 within;
};

/// A stretch of a ray. `entry_axis` is that of the face where it starts: 3 for the clip plane, -1 for none.
struct Span {
  float begin;
  float end;
  int entry_axis;
};

struct Grid {
  VolumeView volume;
  /// Subtracted from samples too wide for float32 before they become floats.
  StoredCentre centre;
  /// Null for an even axis.
  const float* tables[3] = {};
  /// The words of a BitGridView of the cells that are no data, or null.
  const uint32_t* hidden = nullptr;
  /// The samples in view. Has cells.
  Box box;
  /// Points with dot(clip_normal, p) > clip_offset are cut away.
  Float3 clip_normal;
  float clip_offset = 1;
  RangeGrid bricks;
  RangeGrid blocks;
  /// One for each brick, or null. Only an even grid has them.
  const BrickPlane* planes = nullptr;
  /// Take directions from grid to world space, and back.
  Matrix3<float> to_world;
  Matrix3<float> from_world;

  /// Chooses without indexing, which would keep a local copy of the grid out of registers.
  INKVIS_HD const float* table(int axis) const { return axis == 0 ? tables[0] : axis == 1 ? tables[1] : tables[2]; }

  /// Whether all axes are even, and nothing is hidden.
  INKVIS_HD bool is_plain() const {
    return tables[0] == nullptr && tables[1] == nullptr && tables[2] == nullptr && hidden == nullptr;
  }

  /// For a plain grid: a copy in which the compiler can see that it is.
  INKVIS_HD Grid as_plain() const {
    Grid plain = *this;
    plain.tables[0] = plain.tables[1] = plain.tables[2] = nullptr;
    plain.hidden = nullptr;
    return plain;
  }

  /// Calls `work(grid)`, with the faster form where it applies.
  template <class Work>
  INKVIS_HD void specialise(Work work) const {
    if (!is_plain()) return work(*this);
    work(as_plain());
  }

  /// A hidden cell's corners are given a NaN, since every mode passes over cells that have one.
  INKVIS_HD Corners unless_hidden(Int3 cell, Corners corners) const {
    if (hidden != nullptr && BitGridView{hidden, volume.extent}[cell]) corners.v[0] = NAN;
    return corners;
  }

  INKVIS_HD float plane(int axis, int index) const {
    return table(axis) != nullptr ? table(axis)[index] : static_cast<float>(index);
  }

  /// The cell from `low` to `high` that holds, or is nearest to, a coordinate.
  INKVIS_HD int cell_on(int axis, float coordinate, int low, int high) const {
    if (table(axis) == nullptr) {
      return static_cast<int>(quick_clamp(coordinate, static_cast<float>(low), static_cast<float>(high)));
    }
    while (low < high) {
      const int middle = (low + high + 1) / 2;
      if (table(axis)[middle] <= coordinate) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  INKVIS_HD Float3 widths(Int3 cell) const {
    const auto width = [&](int axis) { return plane(axis, cell[axis] + 1) - plane(axis, cell[axis]); };
    return {width(0), width(1), width(2)};
  }

  INKVIS_HD Float3 within(Int3 cell, Float3 point) const {
    Float3 result;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      result[axis] = point[axis] - plane(axis, cell[axis]);
      if (table(axis) != nullptr) result[axis] /= table(axis)[cell[axis] + 1] - table(axis)[cell[axis]];
    }
    return result;
  }

  INKVIS_HD Place place_of(Float3 point) const {
    const auto on = [&](int axis) { return cell_on(axis, point[axis], box.low[axis], box.high[axis] - 1); };
    const Int3 cell{on(0), on(1), on(2)};
    return {cell, within(cell, point)};
  }

  /// The part of `span` inside the box and behind the clip plane. Empty unless begin < end.
  INKVIS_HD Span clip(const Ray& ray, Span span) const {
    const auto keep_below = [&](int axis, float start, float rate) {
      if (rate == 0) {
        if (start > 0) span.end = -INFINITY;
      } else if (const float t = -start / rate; rate > 0) {
        span.end = lesser(span.end, t);
      } else if (t > span.begin) {
        span.begin = t;
        span.entry_axis = axis;
      }
    };
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      keep_below(axis, plane(axis, box.low[axis]) - ray.origin[axis], -ray.direction[axis]);
      keep_below(axis, ray.origin[axis] - plane(axis, box.high[axis]), ray.direction[axis]);
    }
    keep_below(3, dot(clip_normal, ray.origin) - clip_offset, dot(clip_normal, ray.direction));
    return span;
  }

  template <class T>
  INKVIS_HD float as_float(T sample) const {
    if constexpr (std::is_same_v<Real<T>, double>) {
      return static_cast<float>(difference(sample, centre.as<T>()));
    } else {
      return sample;
    }
  }

  template <class T>
  INKVIS_HD Corners corners_as(Int3 cell) const {
    const Samples<T> samples(volume);
    const T* near = samples.address(cell);
    const T* far = near + samples.slice();
    const auto at = [&](const T* sample) { return as_float(read_only(sample)); };
    const int row = volume.extent.x;
    return {{at(near), at(near + 1), at(near + row), at(near + row + 1), at(far), at(far + 1), at(far + row),
             at(far + row + 1)}};
  }

  /// Branches on the type at run time, which keeps the strategies from multiplying with the types.
  INKVIS_HD Corners corners(Int3 cell) const {
    switch (volume.type) {
      case SampleType::uint8: return corners_as<uint8_t>(cell);
      case SampleType::int8: return corners_as<int8_t>(cell);
      case SampleType::uint16: return corners_as<uint16_t>(cell);
      case SampleType::int16: return corners_as<int16_t>(cell);
      case SampleType::uint32: return corners_as<uint32_t>(cell);
      case SampleType::int32: return corners_as<int32_t>(cell);
      case SampleType::float32: return corners_as<float>(cell);
      case SampleType::float64: break;
    }
    return corners_as<double>(cell);
  }

  /// `T` is the samples' type, or void where that is not known.
  template <class T>
  INKVIS_HD Corners corners_of(Int3 cell) const {
    if constexpr (std::is_void_v<T>) {
      return corners(cell);
    } else {
      return corners_as<T>(cell);
    }
  }

  /// Central differences, interpolated: continuous across cells. In grid space.
  template <class T = void>
  INKVIS_HD Float3 smooth_gradient(const Place& place) const {
    Float3 gradient;
    INKVIS_ROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const Int3 step{axis == 0, axis == 1, axis == 2};
      const int index = dot(place.cell, step);
      const int back = index > 0 ? 1 : 0;
      const int ahead = index + 2 < dot(volume.extent, step) ? 1 : 0;
      // At the volume's faces, the difference is taken from the cell's own end.
      const auto side = [&](int shift, float end, float& position) INKVIS_INLINE {
        const float fraction = shift != 0 ? dot(place.within, step.as<float>()) : end;
        position = Corners::mix(plane(axis, index + shift), plane(axis, index + shift + 1), fraction);
        const Float3 within = place.within + step.as<float>() * (fraction - dot(place.within, step.as<float>()));
        return corners_of<T>(place.cell + step * shift).value(within);
      };
      float low = 0;
      float high = 0;
      const float rise = side(ahead, 1, high) - side(-back, 0, low);
      gradient = gradient + step.as<float>() * (rise / (high - low));
    }
    return gradient;
  }

  /// Not of unit length.
  INKVIS_HD Float3 world_normal(Float3 gradient) const { return from_world.transposed() * gradient; }
};

/// Walks a ray through the grid by whole cells, bricks or blocks. It keeps its cell as integers, so rounding can
/// neither stall it nor open a gap between neighbours.
class Walker {
 public:
  INKVIS_HD Walker(const Grid& grid, const Ray& ray) : grid_(grid), ray_(ray) {
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) inverse_[axis] = 1 / ray.direction[axis];
  }

  /// Moves `cell` out of the aligned cube of `side` cells that holds it, and `t` to where that happens. Returns false
  /// if this leaves the box.
  INKVIS_HD bool leave(int side, Int3& cell, float& t) const {
    Int3 low, high;
    float exit = INFINITY;
    int exit_axis = 0;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool rising = ray_.direction[axis] > 0;
      low[axis] = rising ? cell[axis] : greater(cell[axis] & -side, grid_.box.low[axis]);
      high[axis] = rising ? lesser(cell[axis] | (side - 1), grid_.box.high[axis] - 1) : cell[axis];
      const float crossing =
          (grid_.plane(axis, rising ? high[axis] + 1 : low[axis]) - ray_.origin[axis]) * inverse_[axis];
      if (ray_.direction[axis] != 0 && crossing < exit) {
        exit = crossing;
        exit_axis = axis;
      }
    }
    t = greater(t, exit);
    const Float3 point = ray_.at(t);
    bool in_box = true;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == exit_axis) {
        cell[axis] = ray_.direction[axis] > 0 ? high[axis] + 1 : low[axis] - 1;
        in_box = cell[axis] >= grid_.box.low[axis] && cell[axis] < grid_.box.high[axis];
      } else if (side > 1) {
        cell[axis] = grid_.cell_on(axis, point[axis], low[axis], high[axis]);
      }
    }
    return in_box;
  }

  /// Moves `cell` on to where the ray is at `until`, but not out of its brick, and `t` to where `leave` would have
  /// entered that cell.
  INKVIS_HD void skip_within_brick(float until, Int3& cell, float& t) const {
    const Float3 point = ray_.at(until);
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool rising = ray_.direction[axis] > 0;
      const int from = cell[axis];
      cell[axis] = grid_.cell_on(axis, point[axis], rising ? from : greater(from & -kBrickSide, grid_.box.low[axis]),
                                 rising ? lesser(from | (kBrickSide - 1), grid_.box.high[axis] - 1) : from);
      if (ray_.direction[axis] == 0) cell[axis] = from;
      if (cell[axis] != from)
        t = greater(t, (grid_.plane(axis, cell[axis] + (rising ? 0 : 1)) - ray_.origin[axis]) * inverse_[axis]);
    }
  }

  INKVIS_HD const Ray& ray() const { return ray_; }

 private:
  const Grid& grid_;
  const Ray& ray_;
  Float3 inverse_;
};

inline constexpr int kBlockSide = kBrickSide * kBlockBricks;

/// For cells, whose indices are never negative.
INKVIS_HD Int3 group_of(Int3 cell, uint32_t side) { return (cell.as<uint32_t>() / side).as<int>(); }

}  // namespace inkvis::rays
