// Finds where one surface passes in front of another, from a film's depths, normals and ids.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/film/film.hpp"

namespace inkvis {

struct Silhouettes {
  /// How far from an edge the line reaches, in the film's pixels. 0 draws none.
  int radius = 0;
  /// The world length of one of those pixels: at depth 0, and its rise for each unit of depth.
  float pixel_size = 0;
  float pixel_size_per_depth = 0;

  /// The share of a pixel's light that the line leaves.
  INKVIS_HD float light_left(const Film& film, int x, int y) const {
    const int here = y * film.width + x;
    float edges = 0;
    INKVIS_ROLLED
    for (int i = 0; i < 9; ++i) {
      const int beside = clamped(y + (i / 3 - 1) * radius, 0, film.height - 1) * film.width +
                         clamped(x + (i % 3 - 1) * radius, 0, film.width - 1);
      // A corner lies further off, and counts for less, which smooths a slanting line.
      edges += (i % 2 == 0 ? 0.5F : 1.0F) * edge_between(film, here, beside);
    }
    const float left = 1 - 0.9F * lesser(edges / 2, 1.0F);
    return left * left;
  }

 private:
  /// From 0 to 1.
  INKVIS_HD float edge_between(const Film& film, int one, int other) const {
    if (film.ids[one] != film.ids[other]) return 1;
    if (film.ids[one] == Film::kNoSurface) return 0;
    const float nearer = lesser(film.depths[one], film.depths[other]);
    const float slope = std::fabs(film.depths[one] - film.depths[other]) /
                        (static_cast<float>(radius) * (pixel_size + pixel_size_per_depth * nearer));
    // One smooth surface is as steep as its normals say, so only a greater step is an edge.
    constexpr float kLeastSlope = 3;
    if (slope < kLeastSlope) return 0;
    return quick_clamp(slope / (kLeastSlope + steepness(film.normals[one]) + steepness(film.normals[other])) - 1, 0, 1);
  }

  INKVIS_HD static float steepness(uint32_t packed) {
    const Float3 normal = unpack_normal(packed);
    constexpr float kSteepest = 8;
    return quick_clamp(std::sqrt(normal.x * normal.x + normal.y * normal.y) / std::fabs(normal.z), 0, kSteepest);
  }
};

}  // namespace inkvis
