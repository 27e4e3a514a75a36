// Where a clip plane passes through the inside of a surface. Rays find it in the samples, and the rasteriser draws it.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/film/camera.hpp"

namespace inkvis {

/// Samples cannot tell where a mesh runs within a cell, or where it has been smoothed to. There a verdict defers to the
/// nearest triangle behind the plane: whichever side of it is seen, the point on the plane is on that side too.
struct Cut {
  /// A verdict has the surface whose inside is cut in its low bits, or else kNothing.
  static constexpr uint32_t kNothing = 15;
  /// Set where the surface in the verdict holds only if there is no triangle behind.
  static constexpr uint32_t kDefers = 16;
  static constexpr uint32_t kNothingInPixel = kNothing * 0x01010101;

  /// One for each pixel, or null for no cut. `position` is where the plane is seen, in index space, and `normal` has a
  /// byte for the verdict at each of the pixel's samples.
  Vertex* points = nullptr;
  /// For colouring by value: one for each point.
  const float* values = nullptr;
  /// What is cut just outside each surface, and just inside it.
  uint8_t beside[kMaxSurfaces][2] = {};
};

}  // namespace inkvis
