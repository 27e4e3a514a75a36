// From values to light, for all that renders volumes.
#pragma once

#include "inkvis/rays/frame.hpp"

namespace inkvis::rays {

/// Of a normal number.
INKVIS_HD float quick_inverse(float value) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / value;
#endif
}

/// The table in rising stored value, as running sums: the mean between two places is the difference of their sums. A
/// step therefore sees every bin between its two samples, and thin shells give no bands (after Engel, Kraus and Ertl,
/// 2001). Each bin has two places, which successive samples take in turn, so that a step always spans some of the
/// table and yet needs only one new look-up.
struct Transfer {
  /// Of linear colour times extinction, and of extinction in halvings per voxel, at a quarter and at three quarters of
  /// each bin.
  const Colour* sums;
  /// In sRGB.
  const Colour* bins;
  int size;
  float first_value;
  float bins_per_value;
  /// Grid::centre, for brick ranges.
  float centre;

  /// NaN gives bin 0.
  INKVIS_HD int bin(float value) const {
    return static_cast<int>(quick_clamp((value - first_value) * bins_per_value, 0, static_cast<float>(size - 1)));
  }

  INKVIS_HD bool is_clear(ValueRange range) const {
    return range.is_empty() || sums[2 * bin(range.high - centre) + 1].alpha == sums[2 * bin(range.low - centre)].alpha;
  }
};

/// The world length of the voxel that opacities refer to.
inline float voxel_of(const Grid& grid) { return std::cbrt(std::fabs(grid.to_world.determinant())); }

/// A ray ends at this opacity.
inline constexpr float kOpaque = 0.995F;

/// `weight` is the point's share of its pixel, and `steepness` is the table's bins for each value, times a voxel's
/// length.
template <class Sampler>
INKVIS_HD Reflection volume_light(const Frame& frame, const Grid& grid, const Sampler& sampler, float steepness,
                                  Float3 point, float weight, Float3 to_eye) {
  constexpr float kEvenLight = 0.72F;
  const Lighting& lighting = frame.lighting;
  // In bins per voxel. Where the field is nearly flat its direction is noise, so the normal shrinks, and an even
  // light takes over.
  const Float3 slope = sampler.gradient(grid, point, weight, steepness);
  const float square = dot(slope, slope);
  // A texture's gradients are all finite.
  if (!Sampler::kHasTextures && !(square < INFINITY)) return {1, 0};
  const float scale = quick_inverse_root(square + 1);
  Reflection reflection = lighting.reflect(frame.material, slope * std::copysign(scale, dot(slope, to_eye)), to_eye);
  reflection.diffuse += (kEvenLight - lighting.ambient) * scale * scale;
  return reflection;
}

}  // namespace inkvis::rays
