// From a mesh's index space to the picture, and clipping. Shared by both kinds of device.
#pragma once

#include "inkvis/film/grid_space.hpp"
#include "inkvis/raster/coverage.hpp"
#include "inkvis/raster/request.hpp"

namespace inkvis::raster {

/// In subpixels. Triangles are cut only where they reach beyond it, far outside any picture.
inline constexpr float kGuardBand = 2.0F * kMaxRasterSide * kSubpixels;

/// Homogeneous: divided by w, the other members are those of a ScreenPoint.
struct ClipPoint {
  static constexpr int kPlanes = 5;

  float x, y, nearness, kept, w;

  /// Negative beyond the near plane, which is plane 0, or beyond a side of the guard band.
  INKVIS_HD float margin(int plane) const {
    if (plane == 0) return w - nearness;
    return multiply_add(kGuardBand, w, plane == 1 ? x : plane == 2 ? -x : plane == 3 ? y : -y);
  }

  INKVIS_HD bool needs_no_clipping() const {
    return nearness <= w && std::fabs(x) <= kGuardBand * w && std::fabs(y) <= kGuardBand * w;
  }

  /// Every triangle that has this vertex gets the same result, which is what leaves no cracks between them.
  INKVIS_HD ScreenPoint snapped() const {
    const float scale = quick_divide(1.0F, w);
    return {static_cast<int32_t>(multiply_add(x, scale, 0.5F)), static_cast<int32_t>(multiply_add(y, scale, 0.5F)),
            nearness * scale, kept * scale};
  }
};

/// What is left of a triangle within all the planes, by Sutherland and Hodgman's method.
struct Polygon {
  /// Each plane adds at most one corner to a convex polygon.
  static constexpr int kMaxCorners = 3 + ClipPoint::kPlanes;

  ClipPoint corners[kMaxCorners];
  int size = 3;

  INKVIS_HD explicit Polygon(const ClipPoint (&triangle)[3]) {
    for (int i = 0; i < 3; ++i) corners[i] = triangle[i];
    INKVIS_ROLLED
    for (int plane = 0; plane < ClipPoint::kPlanes; ++plane) cut(plane);
  }

 private:
  /// Always from the inner end, so that both triangles on an edge find the same point.
  INKVIS_HD static ClipPoint crossing(const ClipPoint& inner, const ClipPoint& outer, int plane) {
    const float share = inner.margin(plane) / (inner.margin(plane) - outer.margin(plane));
    const auto mix = [share](float from, float to) { return multiply_add(to - from, share, from); };
    return {mix(inner.x, outer.x), mix(inner.y, outer.y), mix(inner.nearness, outer.nearness),
            mix(inner.kept, outer.kept), mix(inner.w, outer.w)};
  }

  INKVIS_HD void cut(int plane) {
    const Polygon whole = *this;
    size = 0;
    INKVIS_ROLLED
    for (int i = 0; i < whole.size; ++i) {
      const ClipPoint& from = whole.corners[i];
      const ClipPoint& to = whole.corners[i + 1 < whole.size ? i + 1 : 0];
      const bool starts_inside = from.margin(plane) >= 0;
      // Rounding can leave a sliver not quite convex, and so with more crossings than there is room for.
      if (starts_inside && size < kMaxCorners) corners[size++] = from;
      if (starts_inside != (to.margin(plane) >= 0) && size < kMaxCorners)
        corners[size++] = crossing(starts_inside ? from : to, starts_inside ? to : from, plane);
    }
  }
};

struct Lens {
  /// A linear function of a point in grid space.
  struct Row {
    Float3 slope;
    float offset;

    INKVIS_HD float at(Float3 point) const {
      return multiply_add(slope.x, point.x, multiply_add(slope.y, point.y, multiply_add(slope.z, point.z, offset)));
    }
  };

  /// A vertex in grid space, and the length there of a step in each index.
  struct Placed {
    Float3 point;
    Float3 stretch{1, 1, 1};
  };

  Row x, y, nearness, kept, w;
  /// GridSpace's, in the device's memory. Null for an even axis.
  const float* tables[3];
  Int3 table_sizes;
  bool is_even;

  INKVIS_HD Placed place(Float3 index) const {
    Placed placed{index};
    if (is_even) return placed;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (tables[axis] == nullptr) continue;
      const int cell = clamped(static_cast<int>(index[axis]), 0, table_sizes[axis] - 2);
      const float low = tables[axis][cell];
      placed.stretch[axis] = tables[axis][cell + 1] - low;
      placed.point[axis] = multiply_add(placed.stretch[axis], index[axis] - static_cast<float>(cell), low);
    }
    return placed;
  }

  /// Not of unit length.
  INKVIS_HD Float3 grid_normal(const Vertex& vertex, const Placed& placed) const {
    const Float3 normal = unpack_normal(vertex.normal);
    if (is_even) return normal;
    return {normal.x / placed.stretch.x, normal.y / placed.stretch.y, normal.z / placed.stretch.z};
  }

  INKVIS_HD ClipPoint project(Float3 point) const {
    return {x.at(point), y.at(point), nearness.at(point), kept.at(point), w.at(point)};
  }

  /// `copy` has the tables of the geometry's GridSpace, in the device's memory.
  void use_tables(const Geometry& geometry, const float* copy);
};

/// Quicker than `normalized`. The zero vector stays zero.
INKVIS_HD Float3 unit(Float3 way) { return way * quick_inverse_root(dot(way, way) + 1e-36F); }

Lens make_lens(const RasterRequest& request, const Geometry& geometry, const GridSpace& space, const float* tables);

}  // namespace inkvis::raster
