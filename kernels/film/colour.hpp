// Colours, as rays and triangles both use them. Light is added up in linear units, and squares and square roots stand
// in for the sRGB curve.
#pragma once

#include "inkvis/core/vec.hpp"

namespace inkvis {

/// Premultiplied.
struct alignas(16) Colour {
  Float3 rgb;
  float alpha = 0;

  /// Adds a layer behind what is there.
  INKVIS_HD void add_behind(Float3 colour, float opacity) {
    const float weight = (1 - alpha) * opacity;
    rgb = rgb + colour * weight;
    alpha += weight;
  }

  friend INKVIS_HD Colour operator+(Colour a, Colour b) { return {a.rgb + b.rgb, a.alpha + b.alpha}; }
  friend INKVIS_HD Colour operator*(Colour a, float weight) { return {a.rgb * weight, a.alpha * weight}; }
  INKVIS_HD Colour over(Colour behind) const { return *this + behind * (1 - alpha); }

  /// Red is the lowest byte.
  INKVIS_HD uint32_t to_bytes() const {
    // Adding 2^23 leaves the rounded integer in the low bits of the float.
    const auto byte = [](float value) {
      return reinterpret_bits<uint32_t>(quick_clamp(value, 0, 1) * 255 + 0x1p23F) & 255;
    };
    return byte(rgb.x) | byte(rgb.y) << 8 | byte(rgb.z) << 16 | byte(alpha) << 24;
  }
};

/// Red is the lowest byte.
INKVIS_HD Float3 colour_from_bytes(uint32_t bytes) {
  return Vec3<uint32_t>{bytes & 255, bytes >> 8 & 255, bytes >> 16 & 255}.as<float>() / 255;
}

INKVIS_HD Float3 to_linear(Float3 srgb) { return srgb * srgb; }

/// From linear light to sRGB. What a screen can show is kept as it is, so that the colours of slices and legends hold.
/// Brighter light keeps its hue, and fades towards white. shaders/develop.frag does the same.
INKVIS_HD Colour tone_mapped(Colour light) {
  const float peak = greater(light.rgb.x, greater(light.rgb.y, light.rgb.z));
  if (peak > light.alpha) {
    const float share = quick_divide(light.alpha, peak);
    light.rgb = light.rgb * (share * share) + Float3{1, 1, 1} * (light.alpha * (1 - share));
  }
  const Float3 squares = greater(light.rgb * light.alpha, Float3{});
  return {{std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)}, light.alpha};
}

}  // namespace inkvis
