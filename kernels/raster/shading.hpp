// Colours the triangles that a pixel's samples see, and blends the translucent ones in order. Shared by both kinds of
// device.
#pragma once

#include "inkvis/raster/vertex_light.hpp"
#include "inkvis/raster/visibility.hpp"

namespace inkvis::raster {

/// What shading needs of one triangle. The first seven have an entry for each corner.
struct Facet {
  Float3 xs, ys, ws, places_in_map;
  Float3 suns{1, 1, 1}, outer_skies{1, 1, 1}, inner_skies{1, 1, 1};
  /// In view space.
  Float3 normals[3];
  /// 1 for a cap, whose normals face the eye whichever side it is seen from, and otherwise 0. A bool would keep GCC
  /// from shading in vectors.
  float cap;
  /// Unless it is coloured by value.
  Float3 colour;
};

struct PointOnFacet {
  /// Of the corners.
  Float3 weights;
  /// 1 where the facet is seen from outside, and 0 from inside.
  float outside;
  Float3 to_eye;
  Float3 normal;
};

/// Two-sided. It works in view space, where the eye looks down -z.
struct Shader {
  Lens lens;
  Surfaces surfaces;
  Matrix3<float> normal_to_view;
  /// -1 where the grid is mirrored, and otherwise 1.
  float handedness;
  Lighting lighting;
  Material material;
  bool occlusion, shadows;
  /// The way to the eye from the picture's lower left corner, and its change for each subpixel.
  float to_eye_x, to_eye_y, to_eye_per_x, to_eye_per_y;
  bool has_caps;
  Float3 box_low, box_high;
  Colouring colouring;
  const Float3* map;
  int map_size;
  float map_scale, map_offset;
  Cut cut;
  Float3 cut_normal{0, 0, 1};
  bool orthographic;
  /// The far plane's depth, and the way from there to the near plane: a length, or in perspective a ratio less 1.
  float far, depth_range;

  INKVIS_HD float depth_of(float nearness) const {
    return orthographic ? far - nearness * depth_range : far / (1 + nearness * depth_range);
  }

  INKVIS_HD Float3 to_eye(float x, float y) const {
    return unit({to_eye_x + x * to_eye_per_x, to_eye_y + y * to_eye_per_y, 1});
  }

  /// For a cap or a cut, which has nothing in front of it.
  INKVIS_HD Daylight open_air() const { return {1, occlusion ? Daylight::sky_left(0) : 1}; }

  INKVIS_HD Facet facet(uint32_t number) const {
    const int owner = surfaces.owner_of(number);
    const RasterSurface& surface = surfaces.all[owner];
    const uint32_t triangle = number - surfaces.first_triangles[owner];
    Facet facet{.colour = surface.colour};
    Float3 off_low, off_high;
    INKVIS_UNROLL
    for (int i = 0; i < 3; ++i) {
      const uint32_t index = read_only(surface.mesh.indices + 3ULL * triangle + i);
      const Vertex vertex = load_vertex(surface.mesh, index);
      const Lens::Placed placed = lens.place(vertex.position);
      facet.xs[i] = lens.x.at(placed.point);
      facet.ys[i] = lens.y.at(placed.point);
      facet.ws[i] = lens.w.at(placed.point);
      facet.normals[i] = unit(normal_to_view * lens.grid_normal(vertex, placed));
      if ((occlusion || shadows) && surface.opacity >= 1) {
        const VertexLight light{read_only(surface.light + index)};
        facet.suns[i] = shadows ? Daylight::sun_left(light[VertexLight::sun]) : 1;
        facet.outer_skies[i] = occlusion ? Daylight::sky_left(light[VertexLight::outer_sky]) : 1;
        facet.inner_skies[i] = occlusion ? Daylight::sky_left(light[VertexLight::inner_sky]) : 1;
      }
      if (colouring == Colouring::by_value) facet.places_in_map[i] = surface.values[index] * map_scale + map_offset;
      if (i == 0 && colouring == Colouring::by_vertex)
        facet.colour = colour_from_bytes(reinterpret_bits<uint32_t>(surface.values[index]));
      if (!has_caps) continue;
      off_low = greater(off_low, sizes(vertex.position - box_low));
      off_high = greater(off_high, sizes(vertex.position - box_high));
    }
    if (has_caps) flatten_if_cap(facet, lesser(off_low, off_high));
    if (colouring == Colouring::by_order)
      facet.colour = mapped(static_cast<float>(triangle) / static_cast<float>(triangles_in(surface.mesh)));
    return facet;
  }

  /// These two take a point of the picture, in subpixels. Unless `by_value`, they have no branch, so that a CPU can
  /// take several at once.
  INKVIS_HD PointOnFacet point_on(const Facet& facet, float x, float y) const {
    // Seen from the point, the areas opposite the corners are their weights, with perspective allowed for.
    Float3 weights = cross(facet.xs - facet.ws * x, facet.ys - facet.ws * y);
    const float turn = std::copysign(1.0F, weights.x + weights.y + weights.z);
    // 1 from outside, and -1 from inside.
    const float side = turn * handedness;
    // Snapping can give a triangle a point just outside it, even if it has no area.
    constexpr float kLeast = 1e-30F;
    weights = greater(weights * turn, Float3{kLeast, kLeast, kLeast});
    weights = weights * quick_divide(1.0F, weights.x + weights.y + weights.z);

    const Float3 eye = to_eye(x, y);
    const Float3 normal =
        unit(facet.normals[0] * weights.x + facet.normals[1] * weights.y + facet.normals[2] * weights.z);
    const float facing = std::copysign(1.0F, dot(normal, eye));
    return {weights, 0.5F + 0.5F * side, eye, normal * (side + (facing - side) * facet.cap)};
  }

  /// In linear light.
  INKVIS_HD Float3 shade(const Facet& facet, float x, float y, bool by_value) const {
    const PointOnFacet point = point_on(facet, x, y);
    const Float3 colour = to_linear(by_value ? mapped(dot(facet.places_in_map, point.weights)) : facet.colour);
    const auto by_side = [&](Float3 inner, Float3 outer) { return inner + (outer - inner) * point.outside; };
    const Daylight daylight{dot(facet.suns, point.weights),
                            dot(by_side(facet.inner_skies, facet.outer_skies), point.weights)};
    return lighting.reflect(material, point.normal, point.to_eye, daylight)
        .of(colour * by_side(material.inner_tint, {1, 1, 1}));
  }

  INKVIS_HD static Float3 sizes(Float3 way) { return {std::fabs(way.x), std::fabs(way.y), std::fabs(way.z)}; }

  /// A cap shares its rim with the surface, whose normals would smear it. `off_face` is how far the triangle strays
  /// from a face of the box, along each axis.
  INKVIS_HD void flatten_if_cap(Facet& facet, Float3 off_face) const {
    const auto is_on = [](float off) { return off < 0.0005F ? 1.0F : 0.0F; };
    const Float3 face{is_on(off_face.x), is_on(off_face.y), is_on(off_face.z)};
    if (dot(face, face) != 1) return;
    facet.cap = 1;
    facet.suns = {1, 1, 1};
    facet.outer_skies = facet.suns * open_air().sky;
    facet.normals[0] = facet.normals[1] = facet.normals[2] = unit(normal_to_view * face);
  }

  INKVIS_HD Float3 mapped(float place) const {
    if (std::isnan(place)) return {0.5F, 0.5F, 0.5F};
    const float at = quick_clamp(place * static_cast<float>(map_size) - 0.5F, 0, static_cast<float>(map_size - 1));
    const int below = static_cast<int>(at);
    return map[below] + (map[lesser(below + 1, map_size - 1)] - map[below]) * (at - static_cast<float>(below));
  }
};

/// A smaller share of a sample changes no byte.
inline constexpr float kUnseen = 0.001F;

/// Goes through a sample's fragments from near to far, and calls `add(key, layer, share of the sample)` for each.
/// Returns the share that is left for what lies behind them.
template <class Add>
INKVIS_HD float blend_layers(const Surfaces& surfaces, const Fragment* fragments, uint32_t head, Add add) {
  // Each walk along the list sorts out the next so many.
  constexpr int kBatch = 16;
  float left = 1;
  uint64_t keys[kBatch], last = UINT64_MAX;
  for (int layer = 0, found = kBatch; found == kBatch && left > kUnseen;) {
    found = 0;
    for (uint32_t at = head; at != Fragment::kNone;) {
      const Fragment fragment = fragments[at];
      at = fragment.next;
      const uint64_t key = key_of(fragment.nearness, fragment.triangle);
      if (key >= last || (found == kBatch && key < keys[kBatch - 1])) continue;
      int place = found < kBatch ? found++ : kBatch - 1;
      for (; place > 0 && keys[place - 1] < key; --place) keys[place] = keys[place - 1];
      keys[place] = key;
    }
    INKVIS_ROLLED
    for (int i = 0; i < found && left > kUnseen; ++i) {
      last = keys[i];
      const auto triangle = static_cast<uint32_t>(last);
      const float share = left * surfaces.all[surfaces.owner_of(triangle)].opacity;
      add(last, layer++, share);
      left -= share;
    }
  }
  return left;
}

/// Calls `add(triangle, x, y, share of the pixel)` once for each opaque triangle that a pixel's samples see, at the
/// middle of those samples.
template <class Add>
INKVIS_HD void group_samples(const uint64_t* keys, const float (&shares)[kSamples], int column, int first_row,
                             Add add) {
  uint32_t triangles[kSamples], left = 0;
  INKVIS_UNROLL
  for (int i = 0; i < kSamples; ++i) {
    const uint64_t key = read_only(keys + i);
    triangles[i] = static_cast<uint32_t>(key);
    left |= key != 0 ? 1U << i : 0;
  }
  while (left != 0) {
    uint32_t triangle = 0;
    float share = 0;
    Int3 sum;
    INKVIS_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      if ((left >> i & 1) == 0 || (sum.z > 0 && triangles[i] != triangle)) continue;
      triangle = triangles[i];
      left ^= 1U << i;
      share += shares[i];
      sum = sum + Int3{sample_x(column, i), sample_y(first_row + i), 1};
    }
    const Float3 middle = sum.as<float>() * (1 / static_cast<float>(sum.z));
    if (share > 0) add(triangle, middle.x, middle.y, share);
  }
}

}  // namespace inkvis::raster
