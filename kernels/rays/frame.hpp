// Pixels and camera rays, as every ray mode uses them. Shared by both back ends.
#pragma once

#include "inkvis/core/divider.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/film/film.hpp"
#include "inkvis/rays/grid.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis::rays {

/// Rays are numbered in tiles of 8 by 4 pixels, so that a warp's rays stay close together.
struct Frame {
  static constexpr int kTileWidth = 8;
  static constexpr int kTileHeight = kRayRowStep;

  struct Pixel {
    int x, y;
  };

  int width, height;
  uint32_t tiles_across;
  Divider by_tiles_across;
  /// Those of this piece, which are numbered from 0, and those of the pieces below it.
  uint32_t rays, rays_below;
  int sample;
  /// This sample's place within each pixel.
  float offset_x, offset_y;
  /// In grid space: the ray at the picture's lower left corner, and its change per pixel.
  Ray corner, per_x, per_y;
  /// The world length of 1 in t, and in the depths here.
  float unit;
  float near;
  /// In world space.
  Lighting lighting;
  Material material;
  Matrix3<float> world_to_view;
  Film film;
  /// Of what was drawn before, over the same view and at any size. Its depths may be null.
  Film behind;

  INKVIS_HD Pixel pixel_of(uint32_t ray) const {
    const uint32_t tile = (rays_below + ray) / (kTileWidth * kTileHeight);
    const uint32_t row = by_tiles_across.divide(tile);
    return {static_cast<int>((tile - row * tiles_across) * kTileWidth + ray % kTileWidth),
            static_cast<int>(row * kTileHeight + ray / kTileWidth % kTileHeight)};
  }

  INKVIS_HD int place_of(Pixel pixel) const { return pixel.y * width + pixel.x; }
  INKVIS_HD bool shows(Pixel pixel) const { return pixel.x < width && pixel.y < height; }

  INKVIS_HD Ray ray_through(Pixel pixel) const {
    return ray_at(static_cast<float>(pixel.x) + offset_x, static_cast<float>(pixel.y) + offset_y);
  }

  /// In pixels from the lower left.
  INKVIS_HD Ray ray_at(float x, float y) const {
    // Spelled out, so that every kernel that makes this ray again rounds it alike.
    const auto blend = [&](Float3 start, Float3 along_x, Float3 along_y) {
      return Ray{Ray{start, along_x}.at(x), along_y}.at(y);
    };
    return {blend(corner.origin, per_x.origin, per_y.origin),
            blend(corner.direction, per_x.direction, per_y.direction)};
  }

  /// The depth of what was drawn there before.
  INKVIS_HD float limit_at(Pixel pixel) const {
    if (behind.depths == nullptr) return INFINITY;
    const int x = (2 * pixel.x + 1) * behind.width / (2 * width);
    const int y = (2 * pixel.y + 1) * behind.height / (2 * height);
    return behind.depths[y * behind.width + x] / unit;
  }

  /// It does not depend on the piece.
  INKVIS_HD uint32_t seed_of(uint32_t ray) const { return rays_below + ray; }

  /// The `stream`th number from 0 to 1 of this seed and sample. Successive samples spread evenly.
  INKVIS_HD float random(uint32_t seed, int stream) const {
    const uint32_t stride = stream == 0 ? 0x9e3779b9U : stream % 2 == 1 ? 0xc13fa9a9U : 0x91e10da5U;
    const auto start = static_cast<uint32_t>(scramble(uint64_t{seed} * 8 + stream));
    return static_cast<float>((start + stride * static_cast<uint32_t>(sample)) >> 8) * 0x1p-24F;
  }

  /// The last three are of the opaque surface, and are kept from the sample through the pixel's centre.
  INKVIS_HD void write(Pixel pixel, Colour light, float depth = INFINITY, Float3 normal = {0, 0, 1},
                       uint8_t id = Film::kNoSurface) const {
    const int place = place_of(pixel);
    const bool adds = sample > 0 && !film.is_layer;
    film.colours[place] = adds ? film.colours[place] + light : light;
    if (adds) return;
    film.depths[place] = depth * unit;
    if (film.normals == nullptr) return;
    film.normals[place] = pack_direction(world_to_view * normal);
    film.ids[place] = id;
  }
};

}  // namespace inkvis::rays
