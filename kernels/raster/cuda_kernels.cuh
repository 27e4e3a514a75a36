// The rasteriser's three kernels: set up and draw the small triangles, draw the bands of the large ones, and shade.
#pragma once

#include "inkvis/compaction/warp.cuh"
#include "inkvis/core/divider.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/raster/pixel.hpp"

namespace inkvis::raster {

/// The visibility buffer: the key of each sample's nearest opaque triangle.
struct NearestKeys {
  uint64_t* keys;

  __device__ void put(uint32_t sample, float nearness, uint32_t triangle, uint32_t /*spread*/) const {
    atomicMax(reinterpret_cast<unsigned long long*>(keys + sample), key_of(nearness, triangle));
  }
};

/// For each sample, a linked list of all its translucent triangles. After Yang and others, "Real-Time Concurrent Linked
/// List Construction on the GPU", 2010.
struct FragmentLists {
  /// Every warp would queue at a single counter, so nodes come from several pools, whose counters lie a cache line
  /// apart.
  static constexpr uint32_t kPools = 64, kCounterStride = 32;

  NearestKeys opaque;
  uint32_t* heads;
  Fragment* nodes;
  /// They also count what did not fit.
  uint32_t* counters;
  uint32_t pool_size;

  /// `spread` is the same within a warp, and differs between warps.
  __device__ void put(uint32_t sample, float nearness, uint32_t triangle, uint32_t spread) const {
    if (nearness <= nearness_in(opaque.keys[sample])) return;
    const uint32_t pool = spread % kPools;
    // The lanes that are here together compact their fragments, and share one atomic.
    const uint32_t peers = __match_any_sync(__activemask(), pool);
    const uint32_t rank = count_bits(peers & compaction::lanes_before());
    const uint32_t first = rank == 0 ? atomicAdd(counters + pool * kCounterStride, count_bits(peers)) : 0;
    const uint32_t place = __shfl_sync(peers, first, static_cast<int>(lowest_bit(peers))) + rank;
    if (place >= pool_size) return;
    const uint32_t node = pool * pool_size + place;
    nodes[node] = {nearness, triangle, atomicExch(heads + sample, node)};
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

  __device__ void append(uint32_t triangle, Run rows) const {
    uint64_t place = atomic_add<uint64_t>(count, divide_up(rows.size(), kRows));
    for (int row = rows.first; row < rows.end && place < capacity; row += kRows) bands[place++] = {triangle, row};
  }
};

/// One thread for each triangle of one surface.
template <class Target>
struct SetUpTriangle {
  /// The most samples in its bounds that a thread tests by itself.
  static constexpr int kMostTests = 256;

  Lens lens;
  Strip strip;
  MeshSpan mesh;
  uint32_t first_triangle;
  Target target;
  BandList list;

  __device__ void operator()(uint64_t number) const {
    const auto own = static_cast<uint32_t>(number);
    if (own >= triangles_in(mesh)) return;
    const uint32_t triangle = first_triangle + own;
    ClipPoint corners[3];
    project_triangle(lens, mesh, own, corners);
    const SetUp found = set_up(corners, strip, kMostTests);
    if (found.rows.size() <= 0) return;
    if (!found.is_small) return list.append(triangle, found.rows);
    Edges<int32_t>(found.screen).draw_by_tests(strip, [&](uint32_t sample, float nearness) {
      target.put(sample, nearness, triangle, own / 32);
    });
  }
};

/// A warp for each band, and a lane for each row. Only the device knows the list's length, so the grid's size is fixed.
template <class Target>
struct DrawBands {
  static constexpr uint32_t kWarps = 16384;

  Lens lens;
  Strip strip;
  Surfaces surfaces;
  Target target;
  BandList list;

  __device__ void operator()(uint64_t thread) const {
    if (*list.count > list.capacity) return;
    for (uint64_t i = thread / BandList::kRows; i < *list.count; i += kWarps) {
      const BandList::Band band = list.bands[i];
      ClipPoint corners[3];
      surfaces.project(lens, band.triangle, corners);
      const int row = band.first_row + static_cast<int>(compaction::lane_index());
      const uint32_t spread = band.triangle + band.first_row / BandList::kRows;
      draw_rows(corners, strip, {row, row + 1},
                [&](uint32_t sample, float nearness) { target.put(sample, nearness, band.triangle, spread); });
    }
  }
};

/// One thread for each pixel of a strip. Without `kHasExtras`, there is no cut, and the film has no normals or ids.
/// Without `kMayHaveSheets`, it has none of those.
template <bool kTranslucent, bool kHasExtras, bool kMayHaveSheets = kHasExtras>
struct ShadePixel {
  Shader shader;
  Strip strip;
  Divider by_width;
  FragmentLists lists;
  Film film;

  __device__ __forceinline__ Colour shade(uint32_t triangle, float x, float y) const {
    return {shader.shade(shader.facet(triangle), x, y, shader.colouring == Colouring::by_value), 1};
  }

  __device__ void operator()(uint64_t number) const {
    const auto own = static_cast<uint32_t>(number);
    const auto row_in_strip = static_cast<int>(by_width.divide(own));
    const int column = static_cast<int>(own) - row_in_strip * strip.width;
    const int first_row = strip.rows.first + row_in_strip * kSamples;
    const uint32_t pixel = own + strip.rows.first / kSamples * strip.width;
    const PixelSamples samples{column,
                               first_row,
                               pixel,
                               lists.opaque.keys + uint64_t{own} * kSamples,
                               kTranslucent ? lists.heads + own * kSamples : nullptr,
                               lists.nodes};

    CutPixel cut;
    if constexpr (kHasExtras) {
      cut = cut_in(shader, samples, film.is_layer);
      describe_pixel(shader, samples, cut.first_seen, film);
    } else {
      film.depths[pixel] = depth_seen(shader, samples.keys, film);
    }
    if constexpr (kTranslucent) {
      // The next sample often sees the same triangles, so the colours of the nearest layers are kept.
      constexpr int kKept = 4;
      uint32_t triangles[kKept] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
      Colour colours[kKept], front;
      FrontOfPixel sheets(shader, film, pixel, cut.front, front);
      INKVIS_ROLLED
      for (int i = 0; i < kSamples; ++i) {
        const auto add = [&](uint64_t key, int layer, float share) {
          const auto triangle = static_cast<uint32_t>(key);
          const int slot = lesser(layer, kKept - 1);
          if (triangles[slot] != triangle) {
            triangles[slot] = triangle;
            colours[slot] = shade(triangle, samples.x(i), samples.y(i));
          }
          Colour& sum = kMayHaveSheets ? sheets.at(layer, key) : front;
          sum = sum + colours[slot] * (share * cut.shares[i]);
        };
        if (cut.shares[i] > 0) cut.shares[i] *= blend_layers(shader.surfaces, lists.nodes, samples.heads[i], add);
      }
      sheets.finish();
      if (film.front != nullptr) film.front[pixel] = front;
    }

    Colour back = cut.back;
    group_samples(samples.keys, cut.shares, column, first_row, [&](uint32_t triangle, float x, float y, float share) {
      back = back + shade(triangle, x, y) * share;
    });
    film.colours[pixel] = back;
  }
};

/// What the lists' counters come to.
struct ListCounts {
  uint64_t opaque_bands, translucent_bands;
  uint32_t is_spoiled;
  uint32_t pools[FragmentLists::kPools * FragmentLists::kCounterStride];
};

/// One thread for each pool. A mesh that did not fit its room has no triangles.
struct CheckRoom {
  Surfaces surfaces;
  ListCounts* counts;
  uint64_t most_bands;
  uint32_t pool_size;

  __device__ void operator()(uint64_t i) const {
    const DrawCommand* draw = i < kMaxSurfaces ? surfaces.all[i].mesh.draw : nullptr;
    if ((draw != nullptr && draw->indices == 0) || counts->pools[i * FragmentLists::kCounterStride] > pool_size ||
        greater(counts->opaque_bands, counts->translucent_bands) > most_bands)
      atomic_store(&counts->is_spoiled, 1);
  }
};

template <class Body>
void launch(Device& device, const char* name, uint64_t threads, const Body& body) {
  device.queue()->launch(name, for_each_kernel<Body>, divide_up<uint64_t>(threads, kForEachThreads), kForEachThreads,
                         threads, body);
}

}  // namespace inkvis::raster
