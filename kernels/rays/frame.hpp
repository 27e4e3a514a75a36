// Pixels, camera rays and light, as every ray mode uses them. Shared by both back ends.
#pragma once

#include "inkvis/core/divider.hpp"
#include "inkvis/rays/grid.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis::rays {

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
};

/// Unit vectors in world space. The same lights and material are in shaders/mesh.frag.
struct Lights {
  Float3 key, fill, up;

  /// `normal` faces the eye. `sun` and `sky` say how much of the key light, and of all other light, arrives.
  INKVIS_HD Float3 shade(Float3 colour, Float3 normal, Float3 to_eye, float sun = 1, float sky = 1) const {
    const float diffuse = sky * (0.17F + 0.09F * dot(normal, up) + 0.16F * greater(dot(normal, fill), 0.0F) +
                                 0.12F * dot(normal, to_eye)) +
                          sun * 0.68F * greater(dot(normal, key), 0.0F);
    float highlight = greater(dot(normal, normalized(key + to_eye)), 0.0F);
    INKVIS_UNROLL
    for (int i = 0; i < 6; ++i) highlight *= highlight;
    // Squares and square roots stand in for the sRGB curve.
    const Float3 linear = colour * colour * diffuse + Float3{1, 1, 1} * (0.22F * sun * highlight);
    return {std::sqrt(lesser(linear.x, 1.0F)), std::sqrt(lesser(linear.y, 1.0F)), std::sqrt(lesser(linear.z, 1.0F))};
  }
};

/// Rays are numbered in tiles of 8 by 4 pixels, so that a warp's rays stay close together.
struct Frame {
  static constexpr int kTileWidth = 8;
  static constexpr int kTileHeight = 4;

  struct Pixel {
    int x, y;
  };

  int width, height;
  uint32_t tiles_across;
  Divider by_tiles_across;
  uint32_t rays;
  int sample;
  /// This sample's place within each pixel.
  float offset_x, offset_y;
  /// In grid space: the ray at the picture's lower left corner, and its change per pixel.
  Ray corner, per_x, per_y;
  /// The world length of 1 in t, and in the depths here.
  float unit;
  float near, far;
  bool orthographic;
  Lights lights;
  RayImage image;
  /// The mean of the samples so far, by ray.
  Colour* means;

  INKVIS_HD Pixel pixel_of(uint32_t ray) const {
    const uint32_t tile = ray / (kTileWidth * kTileHeight);
    const uint32_t row = by_tiles_across.divide(tile);
    return {static_cast<int>((tile - row * tiles_across) * kTileWidth + ray % kTileWidth),
            static_cast<int>(row * kTileHeight + ray / kTileWidth % kTileHeight)};
  }

  INKVIS_HD bool shows(Pixel pixel) const { return pixel.x < width && pixel.y < height; }

  INKVIS_HD Ray ray_through(Pixel pixel) const {
    const float x = static_cast<float>(pixel.x) + offset_x;
    const float y = static_cast<float>(pixel.y) + offset_y;
    // Spelled out, so that every kernel that makes this ray again rounds it alike.
    const auto blend = [&](Float3 start, Float3 along_x, Float3 along_y) {
      return Ray{Ray{start, along_x}.at(x), along_y}.at(y);
    };
    return {blend(corner.origin, per_x.origin, per_y.origin),
            blend(corner.direction, per_x.direction, per_y.direction)};
  }

  /// The depth of what was drawn there before.
  INKVIS_HD float limit_at(Pixel pixel) const {
    const float stored = image.limits != nullptr ? image.limits[pixel.y * width + pixel.x] : 1;
    if (stored >= 1) return INFINITY;
    return orthographic ? near + stored * (far - near) : near * far / (far - stored * (far - near));
  }

  /// The `stream`th number from 0 to 1 of this ray and sample. Successive samples spread evenly.
  INKVIS_HD float random(uint32_t ray, int stream) const {
    const uint32_t stride = stream == 0 ? 0x9e3779b9U : stream % 2 == 1 ? 0xc13fa9a9U : 0x91e10da5U;
    const auto start = static_cast<uint32_t>(scramble(uint64_t{ray} * 8 + stream));
    return static_cast<float>((start + stride * static_cast<uint32_t>(sample)) >> 8) * 0x1p-24F;
  }

  INKVIS_HD void write(uint32_t ray, Pixel pixel, Colour colour, float depth) const {
    const int place = pixel.y * width + pixel.x;
    if (sample > 0) {
      const Colour mean = means[ray];
      const float weight = 1.0F / static_cast<float>(sample + 1);
      colour = {mean.rgb + (colour.rgb - mean.rgb) * weight, mean.alpha + (colour.alpha - mean.alpha) * weight};
    }
    means[ray] = colour;
    const auto byte = [](float value) { return static_cast<uint32_t>(std::rint(clamped(value, 0.0F, 1.0F) * 255)); };
    image.colours[place] =
        byte(colour.rgb.x) | byte(colour.rgb.y) << 8 | byte(colour.rgb.z) << 16 | byte(colour.alpha) << 24;
    image.depths[place] = depth * unit;
  }
};

}  // namespace inkvis::rays
