// Setting up, culling and drawing one triangle. Shared by both kinds of device.
#pragma once

#include "inkvis/raster/lens.hpp"

namespace inkvis::raster {

/// In one load.
INKVIS_HD Vertex load_vertex(const MeshSpan& mesh, uint32_t index) {
#ifdef __CUDA_ARCH__
  return reinterpret_bits<Vertex>(__ldg(reinterpret_cast<const uint4*>(mesh.vertices + index)));
#else
  return mesh.vertices[index];
#endif
}

INKVIS_HD uint32_t triangles_in(const MeshSpan& mesh) {
  return mesh.draw != nullptr ? read_only(&mesh.draw->indices) / 3 : static_cast<uint32_t>(mesh.size.triangles);
}

INKVIS_HD void project_triangle(const Lens& lens, const MeshSpan& mesh, uint32_t triangle, ClipPoint (&corners)[3]) {
  INKVIS_UNROLL
  for (int i = 0; i < 3; ++i)
    corners[i] =
        lens.project(lens.place(load_vertex(mesh, read_only(mesh.indices + 3ULL * triangle + i)).position).point);
}

/// The triangles of all surfaces, numbered in one sequence.
struct Surfaces {
  RasterSurface all[kMaxSurfaces];
  /// Past the last surface, it is above every triangle's number.
  uint32_t first_triangles[kMaxSurfaces];

  INKVIS_HD int owner_of(uint32_t triangle) const {
    int surface = 0;
    while (surface + 1 < kMaxSurfaces && triangle >= first_triangles[surface + 1]) ++surface;
    return surface;
  }

  INKVIS_HD void project(const Lens& lens, uint32_t triangle, ClipPoint (&corners)[3]) const {
    const int owner = owner_of(triangle);
    project_triangle(lens, all[owner].mesh, triangle - first_triangles[owner], corners);
  }
};

inline bool is_opaque(const RasterSurface& surface) { return surface.opacity >= 1; }
inline bool is_translucent(const RasterSurface& surface) { return surface.opacity > 0 && surface.opacity < 1; }

/// A triangle at a sample. Of two keys the greater is nearer, and 0 is none.
INKVIS_HD uint64_t key_of(float nearness, uint32_t triangle) {
  return uint64_t{reinterpret_bits<uint32_t>(nearness)} << 32 | triangle;
}
INKVIS_HD float nearness_in(uint64_t key) { return reinterpret_bits<float>(static_cast<uint32_t>(key >> 32)); }

/// One translucent triangle at one sample. Each sample has a linked list of them, in no order.
struct Fragment {
  static constexpr uint32_t kNone = UINT32_MAX;

  float nearness;
  uint32_t triangle;
  uint32_t next;
};

/// What a triangle needs in a strip.
struct SetUp {
  /// That it may cover. None if it is culled.
  Run rows{};
  /// Whether `screen` is set, and is small enough to test sample by sample.
  bool is_small = false;
  ScreenTriangle screen{};
};

/// A bit for each side of the strip, and for the near plane.
INKVIS_HD uint32_t sides_beyond(const ClipPoint& point, const Strip& strip) {
  const auto at = [&](int subpixels) { return static_cast<float>(subpixels) * point.w; };
  return (point.x < 0 ? 1 : 0) | (point.x > at(strip.width * kSubpixels) ? 2 : 0) |
         (point.y < at(sample_y(strip.rows.first - 1)) ? 4 : 0) | (point.y > at(sample_y(strip.rows.end)) ? 8 : 0) |
         (point.margin(0) < 0 ? 16 : 0);
}

/// A small triangle has at most `most_tests` samples in its bounds.
INKVIS_HD SetUp set_up(const ClipPoint (&corners)[3], const Strip& strip, int most_tests) {
  const auto& [a, b, c] = corners;
  if (a.kept < 0 && b.kept < 0 && c.kept < 0) return {};
  if (!(a.needs_no_clipping() && b.needs_no_clipping() && c.needs_no_clipping()))
    return {(sides_beyond(a, strip) & sides_beyond(b, strip) & sides_beyond(c, strip)) == 0 ? strip.rows : Run{}};
  const ScreenTriangle screen{a.snapped(), b.snapped(), c.snapped()};
  const Run rows = screen.rows(strip);
  const int columns =
      Run{screen.low_x() >> kSubpixelBits, (screen.high_x() >> kSubpixelBits) + 1}.within({0, strip.width}).size();
  if (rows.size() <= 0 || columns <= 0) return {};
  return {rows, screen.is_compact() && rows.size() * columns <= most_tests, screen};
}

/// Calls `put(sample, nearness)` for what a triangle of any size shows in these rows.
template <class Put>
INKVIS_HD void draw_rows(const ClipPoint (&corners)[3], const Strip& strip, Run rows, Put put) {
  const auto draw = [&](const ClipPoint& a, const ClipPoint& b, const ClipPoint& c) {
    const ScreenTriangle screen{a.snapped(), b.snapped(), c.snapped()};
    const Run own = rows.within(screen.rows(strip));
    const Edges<int64_t> edges(screen);
    for (int row = own.first; row < own.end; ++row) edges.draw_row(strip, row, put);
  };
  const auto& [a, b, c] = corners;
  if (a.needs_no_clipping() && b.needs_no_clipping() && c.needs_no_clipping()) return draw(a, b, c);
  const Polygon polygon(corners);
  for (int last = 2; last < polygon.size; ++last)
    draw(polygon.corners[0], polygon.corners[last - 1], polygon.corners[last]);
}

}  // namespace inkvis::raster
