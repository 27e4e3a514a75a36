// What LightBaker leaves at each vertex of a mesh. shaders/mesh.vert reads it as three 10-bit fractions.
#pragma once

#include "inkvis/core/portable.hpp"

namespace inkvis::raster {

struct VertexLight {
  /// Each is the share of the light's directions that are blocked.
  enum Part { outer_sky, inner_sky, sun };

  static constexpr uint32_t kWhole = 1023;
  /// Set for a corner of a triangle that casts a shadow.
  static constexpr uint32_t kCasts = 1U << 30;

  uint32_t word;

  INKVIS_HD float operator[](Part part) const { return static_cast<float>(steps(part)) * (1.0F / kWhole); }
  INKVIS_HD void clear(Part part) { word &= ~(kWhole << 10 * part); }
  INKVIS_HD void add(Part part, float share) {
    word += lesser(static_cast<uint32_t>(multiply_add(share, kWhole, 0.5F)), kWhole - steps(part)) << 10 * part;
  }

 private:
  INKVIS_HD uint32_t steps(Part part) const { return word >> 10 * part & kWhole; }
};

}  // namespace inkvis::raster
