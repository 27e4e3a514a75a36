// The last stage: colours the triangles that each pixel's samples see, and blends the translucent ones in order.
#pragma once

#include "inkvis/core/divider.hpp"
#include "inkvis/raster/visibility.hpp"

namespace inkvis::raster {

/// Two-sided. It works in view space, where the eye looks down -z.
struct Shader {
  Lens lens;
  Surfaces surfaces;
  Matrix3<float> normal_to_view;
  bool mirrors;
  Lights lights;
  /// The way to the eye from the picture's lower left corner, and its change for each subpixel.
  float to_eye_x, to_eye_y, to_eye_per_x, to_eye_per_y;
  bool has_caps;
  Float3 box_low, box_high;
  Colouring colouring;
  const Float3* map;
  int map_size;
  float map_scale, map_offset;

  /// At a point of the picture, in subpixels.
  INKVIS_HD Colour shade(uint32_t number, float x, float y) const {
    const int owner = surfaces.owner_of(number);
    const RasterSurface& surface = surfaces.all[owner];
    const uint32_t triangle = number - surfaces.first_triangles[owner];
    Float3 normals[3], across, up, values, off_low, off_high;
    INKVIS_UNROLL
    for (int i = 0; i < 3; ++i) {
      const uint32_t index = read_only(surface.mesh.indices + 3ULL * triangle + i);
      const Vertex vertex = load_vertex(surface.mesh, index);
      const Lens::Placed placed = lens.place(vertex.position);
      const float w = lens.w.at(placed.point);
      across[i] = multiply_add(-x, w, lens.x.at(placed.point));
      up[i] = multiply_add(-y, w, lens.y.at(placed.point));
      Float3 normal = unpack_normal(vertex.normal);
      if (!lens.is_even)
        normal = {normal.x / placed.stretch.x, normal.y / placed.stretch.y, normal.z / placed.stretch.z};
      normals[i] = unit(normal_to_view * normal);
      if (colouring == Colouring::by_value) values[i] = surface.values[index];
      if (!has_caps) continue;
      off_low = greater(off_low, sizes(vertex.position - box_low));
      off_high = greater(off_high, sizes(vertex.position - box_high));
    }
    // Seen from the point, the areas opposite the corners are their weights, with perspective allowed for.
    Float3 weights = cross(across, up);
    const bool counter_clockwise = weights.x + weights.y + weights.z > 0;
    const bool is_front = counter_clockwise != mirrors;
    // Snapping can give a triangle a point just outside it, even if it has no area.
    constexpr float kLeast = 1e-30F;
    weights = greater(counter_clockwise ? weights : -weights, Float3{kLeast, kLeast, kLeast});
    weights = weights * quick_divide(1.0F, weights.x + weights.y + weights.z);

    const Float3 to_eye = unit({to_eye_x + x * to_eye_per_x, to_eye_y + y * to_eye_per_y, 1});
    Float3 normal = normals[0] * weights.x + normals[1] * weights.y + normals[2] * weights.z;
    if (!is_front) normal = -normal;
    if (has_caps) normal = unless_cap(normal, lesser(off_low, off_high), to_eye);

    Float3 colour = surface.colour;
    if (colouring == Colouring::by_value) colour = mapped(dot(values, weights) * map_scale + map_offset);
    if (colouring == Colouring::by_order)
      colour =
          mapped(static_cast<float>(triangle) / static_cast<float>(static_cast<uint32_t>(surface.mesh.size.triangles)));
    // The inner side is darker and redder, so that cuts and holes read as such.
    if (!is_front) colour = colour * Float3{0.8F, 0.68F, 0.66F};
    return Colour{lights.shade(colour, unit(normal), to_eye), 1} * surface.opacity;
  }

  INKVIS_HD static Float3 unit(Float3 way) { return way * quick_inverse_root(dot(way, way) + 1e-36F); }
  INKVIS_HD static Float3 sizes(Float3 way) { return {std::fabs(way.x), std::fabs(way.y), std::fabs(way.z)}; }

  /// A cap shares its rim with the surface, whose normals would smear it. `off_face` is how far the triangle strays
  /// from a face of the box, along each axis.
  INKVIS_HD Float3 unless_cap(Float3 normal, Float3 off_face, Float3 to_eye) const {
    const auto is_on = [](float off) { return off < 0.0005F ? 1.0F : 0.0F; };
    const Float3 face{is_on(off_face.x), is_on(off_face.y), is_on(off_face.z)};
    if (dot(face, face) != 1) return normal;
    normal = normal_to_view * face;
    return dot(normal, to_eye) < 0 ? -normal : normal;
  }

  INKVIS_HD Float3 mapped(float place) const {
    if (std::isnan(place)) return {0.5F, 0.5F, 0.5F};
    const float at = quick_clamp(place * static_cast<float>(map_size) - 0.5F, 0, static_cast<float>(map_size - 1));
    const int below = static_cast<int>(at);
    return map[below] + (map[lesser(below + 1, map_size - 1)] - map[below]) * (at - static_cast<float>(below));
  }
};

/// One thread for each pixel of a strip.
template <bool kTranslucent>
struct ShadePixel {
  Shader shader;
  Strip strip;
  Divider by_width;
  FragmentLists lists;
  Film film;

  /// The colours of the nearest layers at a pixel's last sample. Its next sample often sees the same triangles.
  struct Remembered {
    static constexpr int kLayers = 4;

    uint32_t triangles[kLayers] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    Colour colours[kLayers];
  };

  INKVIS_HD void operator()(uint64_t number) const {
    const auto own = static_cast<uint32_t>(number);
    const auto row_in_strip = static_cast<int>(by_width.divide(own));
    const int column = static_cast<int>(own) - row_in_strip * strip.width;
    const int first_row = strip.rows.first + row_in_strip * kSamples;
    const uint32_t pixel = own + strip.rows.first / kSamples * strip.width;
    constexpr float kShare = 1.0F / kSamples;

    // The share of the pixel that each sample's opaque triangle gets.
    float shares[kSamples] = {kShare, kShare, kShare, kShare};
    if constexpr (kTranslucent) {
      Colour front;
      Remembered remembered;
      INKVIS_ROLLED
      for (int i = 0; i < kSamples; ++i) {
        const Colour layers = blend_layers(lists.heads[own * kSamples + i], column, first_row + i, remembered);
        front = front + layers * kShare;
        shares[i] *= 1 - layers.alpha;
      }
      film.front[pixel] = front;
    }

    const uint64_t* keys = lists.opaque.keys + uint64_t{own} * kSamples;
    uint32_t triangles[kSamples], left = 0;
    INKVIS_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      const uint64_t key = read_only(keys + i);
      triangles[i] = static_cast<uint32_t>(key);
      left |= key != 0 ? 1U << i : 0;
    }
    // Each triangle is shaded once, in the middle of the samples that see it.
    Colour back;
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
        sum = sum + Int3{sample_x(column, first_row + i), sample_y(first_row + i), 1};
      }
      const Float3 middle = sum.as<float>() * (1 / static_cast<float>(sum.z));
      back = back + shader.shade(triangle, middle.x, middle.y) * share;
    }
    film.back[pixel] = back;
    film.depths[pixel] = 1 - nearness_in(read_only(keys));
  }

  /// From near to far. The list is in no order, so each walk along it sorts out the next few.
  INKVIS_HD Colour blend_layers(uint32_t head, int column, int row, Remembered& remembered) const {
    constexpr int kBatch = 16;
    // What lies behind this much changes no byte.
    constexpr float kOpaque = 0.999F;
    Colour sum;
    uint64_t keys[kBatch], last = UINT64_MAX;
    for (int layer = 0, found = kBatch; found == kBatch && sum.alpha < kOpaque;) {
      found = 0;
      for (uint32_t at = head; at != FragmentLists::kEnd;) {
        const FragmentLists::Node node = lists.nodes[at];
        at = node.next;
        const uint64_t key = key_of(node.nearness, node.triangle);
        if (key >= last || (found == kBatch && key < keys[kBatch - 1])) continue;
        int place = found < kBatch ? found++ : kBatch - 1;
        for (; place > 0 && keys[place - 1] < key; --place) keys[place] = keys[place - 1];
        keys[place] = key;
      }
      INKVIS_ROLLED
      for (int i = 0; i < found && sum.alpha < kOpaque; ++i, ++layer) {
        last = keys[i];
        const auto triangle = static_cast<uint32_t>(last);
        const int slot = lesser(layer, Remembered::kLayers - 1);
        if (remembered.triangles[slot] != triangle) {
          remembered.triangles[slot] = triangle;
          remembered.colours[slot] =
              shader.shade(triangle, static_cast<float>(sample_x(column, row)), static_cast<float>(sample_y(row)));
        }
        sum = sum.over(remembered.colours[slot]);
      }
    }
    return sum;
  }
};

}  // namespace inkvis::raster
