// Colours and lights, as rays and triangles both use them.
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

  INKVIS_HD static Colour of_bytes(uint32_t bytes) {
    const auto channel = [bytes](int shift) { return static_cast<float>(bytes >> shift & 255) * (1.0F / 255); };
    return {{channel(0), channel(8), channel(16)}, channel(24)};
  }
};

/// Unit vectors. The same lights and material are in shaders/mesh.frag.
struct Lights {
  Float3 key, fill, up;

  /// The lights move with the eye. The columns of `view` point right, up and towards it.
  static Lights seen_from(const Matrix3<double>& view) {
    const auto light = [&](Double3 in_view) { return normalized(view * in_view).as<float>(); };
    return {light({-0.45, 0.6, 0.66}), light({0.75, -0.15, 0.45}), light({0, 1, 0})};
  }

  /// `normal` faces the eye. `sun` and `sky` say how much of the key light, and of all other light, arrives.
  INKVIS_HD Float3 shade(Float3 colour, Float3 normal, Float3 to_eye, float sun = 1, float sky = 1) const {
    const float diffuse = sky * (0.17F + 0.09F * dot(normal, up) + 0.16F * greater(dot(normal, fill), 0.0F) +
                                 0.12F * std::fabs(dot(normal, to_eye))) +
                          sun * 0.68F * greater(dot(normal, key), 0.0F);
    const Float3 halfway = key + to_eye;
    // Its 64th power is as good as zero, but is not subnormal, which a CPU is slow with.
    constexpr float kNoHighlight = 0.3F;
    float highlight = greater(dot(normal, halfway) * quick_inverse_root(dot(halfway, halfway)), kNoHighlight);
    INKVIS_UNROLL
    for (int i = 0; i < 6; ++i) highlight *= highlight;
    // Squares and square roots stand in for the sRGB curve.
    const Float3 linear = colour * colour * diffuse + Float3{1, 1, 1} * (0.22F * sun * highlight);
    return {std::sqrt(lesser(linear.x, 1.0F)), std::sqrt(lesser(linear.y, 1.0F)), std::sqrt(lesser(linear.z, 1.0F))};
  }
};

}  // namespace inkvis
