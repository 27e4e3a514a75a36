// The first two stages: set up, cull and draw the small triangles, and then draw the bands of the large ones.
#pragma once

#include "inkvis/device/for_each.hpp"
#include "inkvis/raster/lens.hpp"

namespace inkvis::raster {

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
};

/// In one load.
INKVIS_HD Vertex load_vertex(const MeshSpan& mesh, uint32_t index) {
#ifdef __CUDA_ARCH__
  return reinterpret_bits<Vertex>(__ldg(reinterpret_cast<const uint4*>(mesh.vertices + index)));
#else
  return mesh.vertices[index];
#endif
}

INKVIS_HD void project_triangle(const Lens& lens, const MeshSpan& mesh, uint32_t triangle, ClipPoint (&corners)[3]) {
  INKVIS_UNROLL
  for (int i = 0; i < 3; ++i)
    corners[i] =
        lens.project(lens.place(load_vertex(mesh, read_only(mesh.indices + 3ULL * triangle + i)).position).point);
}

/// A triangle at a sample. Of two keys the greater is nearer, and 0 is none.
INKVIS_HD uint64_t key_of(float nearness, uint32_t triangle) {
  return uint64_t{reinterpret_bits<uint32_t>(nearness)} << 32 | triangle;
}
INKVIS_HD float nearness_in(uint64_t key) { return reinterpret_bits<float>(static_cast<uint32_t>(key >> 32)); }

/// The visibility buffer: the key of each sample's nearest opaque triangle.
struct NearestKeys {
  uint64_t* keys;

  INKVIS_HD void put(uint32_t sample, float nearness, uint32_t triangle, uint32_t /*spread*/) const {
    atomic_raise(keys + sample, key_of(nearness, triangle));
  }
};

/// For each sample, a linked list of all its translucent triangles. After Yang and others, "Real-Time Concurrent Linked
/// List Construction on the GPU", 2010.
struct FragmentLists {
  static constexpr uint32_t kEnd = UINT32_MAX;
  /// Every warp would queue at a single counter, so nodes come from several pools, whose counters lie a cache line
  /// apart.
  static constexpr uint32_t kPools = 64, kCounterStride = 32;

  struct Node {
    float nearness;
    uint32_t triangle;
    uint32_t next;
  };

  NearestKeys opaque;
  uint32_t* heads;
  Node* nodes;
  /// They also count what did not fit.
  uint32_t* counters;
  uint32_t pool_size;

  /// `spread` is the same within a warp, and differs between warps.
  INKVIS_HD void put(uint32_t sample, float nearness, uint32_t triangle, uint32_t spread) const {
    if (nearness <= nearness_in(opaque.keys[sample])) return;
    const uint32_t pool = spread % kPools;
    const uint32_t place = atomic_next(counters + pool * kCounterStride);
    if (place >= pool_size) return;
    const uint32_t node = pool * pool_size + place;
    nodes[node] = {nearness, triangle, atomic_swap(heads + sample, node)};
  }
};

/// The triangles that are too much for one thread, each cut into bands of rows.
struct BandList {
  /// Of samples: one for each lane of a warp.
  static constexpr int kRows = 32;

  struct Band {
    uint32_t triangle;
    int32_t first_row;
  };

  Band* bands;
  uint64_t capacity;
  /// It also counts what did not fit.
  uint64_t* count;

  INKVIS_HD void append(uint32_t triangle, Run rows) const {
    uint64_t place = atomic_add<uint64_t>(count, divide_up(rows.size(), kRows));
    for (int row = rows.first; row < rows.end && place < capacity; row += kRows) bands[place++] = {triangle, row};
  }
};

/// One thread for each triangle of one surface.
template <class Target>
struct SetUpTriangle {
  /// The most samples in its bounds that a thread tests by itself.
#ifdef __CUDA_ARCH__
  static constexpr int kMostTests = 256;
#else
  static constexpr int kMostTests = 128;
#endif

  Lens lens;
  Strip strip;
  MeshSpan mesh;
  uint32_t first_triangle;
  Target target;
  BandList list;

  INKVIS_HD void operator()(uint64_t number) const {
    const auto own = static_cast<uint32_t>(number);
    const uint32_t triangle = first_triangle + own;
    ClipPoint corners[3];
    project_triangle(lens, mesh, own, corners);
    const auto& [a, b, c] = corners;
    if (a.kept < 0 && b.kept < 0 && c.kept < 0) return;
    if (!(a.needs_no_clipping() && b.needs_no_clipping() && c.needs_no_clipping())) {
      if ((sides_beyond(a) & sides_beyond(b) & sides_beyond(c)) == 0) list.append(triangle, strip.rows);
      return;
    }
    const ScreenTriangle screen{a.snapped(), b.snapped(), c.snapped()};
    const Run rows = screen.rows(strip);
    const int columns =
        Run{screen.low_x() >> kSubpixelBits, (screen.high_x() >> kSubpixelBits) + 1}.within({0, strip.width}).size();
    if (rows.size() <= 0 || columns <= 0) return;
    if (!screen.is_compact() || rows.size() * columns > kMostTests) return list.append(triangle, rows);
    Edges<int32_t>(screen).draw_by_tests(
        strip, [&](uint32_t sample, float nearness) { target.put(sample, nearness, triangle, own / 32); });
  }

  /// A bit for each side of the strip, and for the near plane.
  INKVIS_HD uint32_t sides_beyond(const ClipPoint& point) const {
    const auto at = [&](int subpixels) { return static_cast<float>(subpixels) * point.w; };
    return (point.x < 0 ? 1 : 0) | (point.x > at(strip.width * kSubpixels) ? 2 : 0) |
           (point.y < at(sample_y(strip.rows.first - 1)) ? 4 : 0) | (point.y > at(sample_y(strip.rows.end)) ? 8 : 0) |
           (point.margin(0) < 0 ? 16 : 0);
  }
};

/// A fixed number of workers share the list, since only the device knows its length. On a GPU a worker is a warp.
template <class Target>
struct DrawBands {
  Lens lens;
  Strip strip;
  Surfaces surfaces;
  Target target;
  BandList list;
  uint32_t workers;

  INKVIS_HD void operator()(uint64_t thread) const {
#ifdef __CUDA_ARCH__
    const uint64_t worker = thread / BandList::kRows;
    const Run own{static_cast<int>(thread % BandList::kRows), static_cast<int>(thread % BandList::kRows) + 1};
#else
    const uint64_t worker = thread;
    const Run own{0, BandList::kRows};
#endif
    if (*list.count > list.capacity) return;
    for (uint64_t i = worker; i < *list.count; i += workers) {
      const BandList::Band band = list.bands[i];
      const int surface = surfaces.owner_of(band.triangle);
      ClipPoint corners[3];
      project_triangle(lens, surfaces.all[surface].mesh, band.triangle - surfaces.first_triangles[surface], corners);
      const Run rows{band.first_row + own.first, band.first_row + own.end};
      const auto& [a, b, c] = corners;
      if (a.needs_no_clipping() && b.needs_no_clipping() && c.needs_no_clipping()) {
        draw({a.snapped(), b.snapped(), c.snapped()}, band, rows);
        continue;
      }
      const Polygon polygon(corners);
      for (int last = 2; last < polygon.size; ++last)
        draw({polygon.corners[0].snapped(), polygon.corners[last - 1].snapped(), polygon.corners[last].snapped()}, band,
             rows);
    }
  }

  INKVIS_HD void draw(const ScreenTriangle& screen, BandList::Band band, Run rows) const {
    rows = rows.within(screen.rows(strip));
    const Edges<int64_t> edges(screen);
    const uint32_t spread = band.triangle + band.first_row / BandList::kRows;
    for (int row = rows.first; row < rows.end; ++row) {
      edges.draw_row(strip, row,
                     [&](uint32_t sample, float nearness) { target.put(sample, nearness, band.triangle, spread); });
    }
  }
};

}  // namespace inkvis::raster
