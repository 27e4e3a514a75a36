// The meshes as one direction of light meets them. Shared by both kinds of device.
//
// Light space has the texel as its unit, and z towards the light. It is cut into slabs as thick as occlusion reaches,
// and a texel keeps the top and the bottom of what lies in each. That tells exactly whether there is anything within
// reach of a point, above it or below:
//
//   slab 2   ---- bottom ----      blocks the point if it is near enough
//   slab 1   ---- top -------      blocks it if it is higher at all
//                   * point
#pragma once

#include "inkvis/device/for_each.hpp"
#include "inkvis/raster/vertex_light.hpp"
#include "inkvis/raster/visibility.hpp"

namespace inkvis::raster {

struct LightMap {
  /// Corners that lie no further apart than this leave few texels between them, and so can stand for their triangle.
  static constexpr float kLongestSmallEdge = 1.5F;

  /// Its x, y and nearness are light space's three axes.
  Lens lens;
  Matrix3<float> normal_to_light;
  int side;
  /// It is infinite for shadows, which then have one slab.
  float reach;
  float slabs_per_texel;
  /// For each slab and texel, a top and the complement of a bottom. 0 is for nothing.
  uint32_t* heights;

  /// There is an empty slab at each end.
  INKVIS_HD int slabs() const { return slab_of(static_cast<float>(side)) + 2; }
  INKVIS_HD size_t bytes() const { return 2 * sizeof(uint32_t) * side * side * slabs(); }

  INKVIS_HD ClipPoint project(const Vertex& vertex) const { return lens.project(lens.place(vertex.position).point); }

  INKVIS_HD void draw(const ClipPoint& point) const {
    if (point.kept < 0) return;
    uint32_t* texel = texel_at(point.x, point.y, slab_of(point.nearness));
    atomic_raise(texel, height_of(point.nearness));
    if (slabs_per_texel > 0) atomic_raise(texel + 1, ~height_of(point.nearness));
  }

  INKVIS_HD bool is_covered(Float3 point) const {
    const int slab = slab_of(point.z);
    if (*texel_at(point.x, point.y, slab) > height_of(point.z)) return true;
    return slabs_per_texel > 0 && ~texel_at(point.x, point.y, slab + 1)[1] < height_of(point.z + reach);
  }

  INKVIS_HD bool is_covered_from_below(Float3 point) const {
    const int slab = slab_of(point.z);
    return ~texel_at(point.x, point.y, slab)[1] < height_of(point.z) ||
           *texel_at(point.x, point.y, slab - 1) > height_of(point.z - reach);
  }

  INKVIS_HD static float squared_span(const ClipPoint& a, const ClipPoint& b) {
    const Float3 way{a.x - b.x, a.y - b.y, a.nearness - b.nearness};
    return dot(way, way);
  }

  INKVIS_HD static bool is_large(const ClipPoint (&corners)[3]) {
    const auto& [a, b, c] = corners;
    return greater(squared_span(a, b), greater(squared_span(b, c), squared_span(c, a))) >
           kLongestSmallEdge * kLongestSmallEdge;
  }

 private:
  INKVIS_HD float within(float coordinate) const { return quick_clamp(coordinate, 0, static_cast<float>(side - 1)); }
  INKVIS_HD int slab_of(float z) const { return 1 + static_cast<int>(within(z) * slabs_per_texel); }
  INKVIS_HD uint32_t height_of(float z) const { return 1 + static_cast<int>(within(z) * 256); }
  INKVIS_HD uint32_t* texel_at(float x, float y, int slab) const {
    return heights + 2 * ((slab * side + static_cast<int>(within(y))) * side + static_cast<int>(within(x)));
  }
};

/// What the four below work on: the items of one surface from `first`.
struct LightPiece {
  LightMap map;
  MeshSpan mesh;
  uint32_t* light;
  uint64_t first;
};

/// Marks the vertices that triangles use, since a filter of pieces leaves the others in place.
struct SurveyTriangle : LightPiece {
  uint32_t* has_large;

  INKVIS_HD void operator()(uint64_t number) const {
    const uint32_t* indices = mesh.indices + 3 * (first + number);
    if (indices[0] == indices[1]) return;
    ClipPoint corners[3];
    project_triangle(map.lens, mesh, static_cast<uint32_t>(first + number), corners);
    INKVIS_UNROLL
    for (int i = 0; i < 3; ++i) atomic_store(light + indices[i], VertexLight::kCasts);
    if (LightMap::is_large(corners)) atomic_raise(has_large, 1);
  }
};

struct DrawVertexInLight : LightPiece {
  INKVIS_HD void operator()(uint64_t number) const {
    if ((light[first + number] & VertexLight::kCasts) != 0)
      map.draw(map.project(load_vertex(mesh, static_cast<uint32_t>(first + number))));
  }
};

/// Strews a large triangle with points, in rows along its longest edge.
struct DrawTriangleInLight : LightPiece {
  static constexpr float kPointsPerTexel = 1.2F;

  INKVIS_HD static ClipPoint between(const ClipPoint& from, const ClipPoint& to, float share) {
    const auto mix = [share](float a, float b) { return multiply_add(b - a, share, a); };
    return {mix(from.x, to.x), mix(from.y, to.y), mix(from.nearness, to.nearness), mix(from.kept, to.kept), 1};
  }

  INKVIS_HD void operator()(uint64_t number) const {
    ClipPoint corners[3];
    project_triangle(map.lens, mesh, static_cast<uint32_t>(first + number), corners);
    if (!LightMap::is_large(corners)) return;
    auto [a, b, c] = corners;
    const auto flat = [](const ClipPoint& from, const ClipPoint& to) { return Float3{to.x - from.x, to.y - from.y}; };
    const auto span = [&](const ClipPoint& from, const ClipPoint& to) { return dot(flat(from, to), flat(from, to)); };
    for (int turn = 0; turn < 2 && span(a, b) < greater(span(b, c), span(c, a)); ++turn) {
      const ClipPoint old = a;
      a = b;
      b = c;
      c = old;
    }
    const auto points_along = [&](float texels) {
      return 1 + static_cast<int>(quick_clamp(texels, 0, 2 * static_cast<float>(map.side)) * kPointsPerTexel);
    };
    const float base = std::sqrt(span(a, b));
    const int rows = points_along(std::fabs(cross(flat(a, b), flat(a, c)).z) / base);
    for (int row = 0; row < rows; ++row) {
      const float up = (static_cast<float>(row) + 0.5F) / static_cast<float>(rows);
      const ClipPoint left = between(a, c, up), right = between(b, c, up);
      const int points = points_along(base * (1 - up));
      const float step = 1 / static_cast<float>(points);
      INKVIS_ROLLED
      for (int i = 0; i < points; ++i) map.draw(between(left, right, (static_cast<float>(i) + 0.5F) * step));
    }
  }
};

/// Adds one direction of the sun to a vertex, or two opposite ones of the sky.
struct LookUpVertex : LightPiece {
  /// In texels: far enough off its own surface that the rest of the texel does not cover it.
  static constexpr float kLift = 1.5F;

  /// Of the sun's directions, or of the sky's for a normal along this one.
  float share;
  bool starts_sun;

  INKVIS_HD void operator()(uint64_t number) const {
    const Vertex vertex = load_vertex(mesh, static_cast<uint32_t>(first + number));
    const Lens::Placed placed = map.lens.place(vertex.position);
    const Float3 point{map.lens.x.at(placed.point), map.lens.y.at(placed.point), map.lens.nearness.at(placed.point)};
    const Float3 normal = unit(map.normal_to_light * map.lens.grid_normal(vertex, placed));
    const Float3 upward = normal * std::copysign(kLift, normal.z);
    const bool is_outside_up = normal.z >= 0;
    VertexLight own{light[first + number]};
    if (starts_sun) own.clear(VertexLight::sun);
    if (map.slabs_per_texel == 0) {
      if (map.is_covered(point + upward)) own.add(VertexLight::sun, share);
    } else {
      const float weight = share * std::fabs(normal.z);
      own.add(is_outside_up ? VertexLight::outer_sky : VertexLight::inner_sky,
              map.is_covered(point + upward) ? weight : 0);
      own.add(is_outside_up ? VertexLight::inner_sky : VertexLight::outer_sky,
              map.is_covered_from_below(point - upward) ? weight : 0);
    }
    light[first + number] = own.word;
  }
};

}  // namespace inkvis::raster
