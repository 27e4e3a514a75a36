// A triangle's lengths and distances, as squares.
#pragma once

#include "inkvis/core/vec.hpp"

namespace inkvis {

struct Triangle {
  Float3 a, b, c;

  INKVIS_HD float longest_square() const {
    return greater(greater(dot(b - a, b - a), dot(c - b, c - b)), dot(a - c, a - c));
  }

  INKVIS_HD float square_to(Float3 point) const {
    const Float3 u = a - point, v = b - point, w = c - point;
    const Float3 ab = b - a, bc = c - b, ca = a - c, normal = cross(ab, bc);
    if (dot(cross(u, ab), normal) > 0 && dot(cross(v, bc), normal) > 0 && dot(cross(w, ca), normal) > 0) {
      const float height = dot(u, normal);
      return height * height / dot(normal, normal);
    }
    return lesser(lesser(square_to_side(u, ab), square_to_side(v, bc)), square_to_side(w, ca));
  }

 private:
  /// From the origin.
  INKVIS_HD static float square_to_side(Float3 from, Float3 way) {
    const Float3 nearest = from + way * quick_clamp(-dot(from, way) / dot(way, way), 0, 1);
    return dot(nearest, nearest);
  }
};

}  // namespace inkvis
