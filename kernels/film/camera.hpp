// The view of a picture, whether it is traced or rasterised.
#pragma once

#include "inkvis/core/vec.hpp"

namespace inkvis {

/// In one picture.
inline constexpr int kMaxSurfaces = 8;

/// All in world space. At x and y from -1 to 1 across the picture, y upward, a ray passes through
/// `position + forward + x * right + y * up`: along `forward` if orthographic, or else from `position`.
struct RayCamera {
  Double3 position;
  /// Of unit length.
  Double3 forward{0, 0, -1};
  Double3 right{1, 0, 0};
  Double3 up{0, 1, 0};
  bool orthographic = false;
  /// The depths along `forward` that a depth buffer's 0 and 1 stand for. Rays start at `near`.
  double near = 0;
  double far = 1;
  /// The picture shows only x and y within `part_size` of `part_centre`, so that a large one can be made in tiles.
  double part_centre[2] = {0, 0};
  double part_size[2] = {1, 1};

  /// The columns point right, up and towards the eye.
  Matrix3<double> axes() const { return {{normalized(right), normalized(up), -forward}}; }
};

/// Cuts away the side that `normal` points to. In world space.
struct ClipPlane {
  Double3 point;
  Double3 normal;

  bool operator==(const ClipPlane&) const = default;
};

}  // namespace inkvis
