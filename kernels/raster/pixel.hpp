// What a pixel gets besides the colours of its triangles: the clip plane's cut, and its depth, normal and id. Shared by
// both kinds of device.
#pragma once

#include "inkvis/raster/shading.hpp"

namespace inkvis::raster {

/// What the first two stages have left for one pixel's samples.
struct PixelSamples {
  int column;
  int first_row;
  /// Its place in the film.
  size_t pixel;
  const uint64_t* keys;
  /// Null without translucent surfaces.
  const uint32_t* heads;
  const Fragment* fragments;

  INKVIS_HD float x(int i) const { return static_cast<float>(sample_x(column, i)); }
  INKVIS_HD float y(int i) const { return static_cast<float>(sample_y(first_row + i)); }

  /// Of any triangle, opaque or not.
  INKVIS_HD uint64_t nearest_key(int i) const {
    uint64_t key = keys[i];
    for (uint32_t at = heads != nullptr ? heads[i] : Fragment::kNone; at != Fragment::kNone; at = fragments[at].next)
      key = greater(key, key_of(fragments[at].nearness, fragments[at].triangle));
    return key;
  }
};

/// What the cut adds to a pixel, which is in front of all its triangles.
struct CutPixel {
  Colour front, back;
  /// What it leaves of each sample's share of the pixel.
  float shares[kSamples] = {kSampleShare, kSampleShare, kSampleShare, kSampleShare};
  /// The surface whose opaque cut the first sample sees, or in a layer's film any sample.
  uint32_t first_seen = Cut::kNothing;
};

INKVIS_HD uint32_t surface_cut_at(const Shader& shader, const PixelSamples& samples, int i, uint32_t verdict) {
  const uint64_t key = (verdict & Cut::kDefers) != 0 ? samples.nearest_key(i) : 0;
  if (key == 0) return verdict & Cut::kNothing;
  ClipPoint corners[3];
  shader.surfaces.project(shader.lens, static_cast<uint32_t>(key), corners);
  const auto from_sample = [&](const ClipPoint& corner) {
    return Float3{corner.x - corner.w * samples.x(i), corner.y - corner.w * samples.y(i), 1};
  };
  const float turn = dot(from_sample(corners[0]), cross(from_sample(corners[1]), from_sample(corners[2])));
  return shader.cut.beside[shader.surfaces.owner_of(static_cast<uint32_t>(key))][turn * shader.handedness < 0 ? 1 : 0];
}

INKVIS_HD CutPixel cut_in(const Shader& shader, const PixelSamples& samples, bool is_layer) {
  CutPixel cut;
  const uint32_t verdicts =
      shader.cut.points != nullptr ? shader.cut.points[samples.pixel].normal : Cut::kNothingInPixel;
  if (verdicts == Cut::kNothingInPixel) return cut;
  const Reflection reflection = shader.lighting.reflect(shader.material, shader.cut_normal,
                                                        shader.to_eye(samples.x(0), samples.y(0)), shader.open_air());
  INKVIS_UNROLL
  for (int i = 0; i < kSamples; ++i) {
    const uint32_t id = surface_cut_at(shader, samples, i, verdicts >> 8 * i & 255);
    if (id == Cut::kNothing) continue;
    const RasterSurface& surface = shader.surfaces.all[id];
    const Float3 colour = shader.colouring == Colouring::by_value
                              ? shader.mapped(shader.cut.values[samples.pixel] * shader.map_scale + shader.map_offset)
                              : surface.colour;
    const Colour light = Colour{reflection.of(to_linear(colour)), 1} * (surface.opacity * kSampleShare);
    cut.shares[i] *= 1 - surface.opacity;
    if (surface.opacity < 1) {
      cut.front = cut.front + light;
    } else {
      cut.back = cut.back + light;
      if (i == 0 || (is_layer && cut.first_seen == Cut::kNothing)) cut.first_seen = id;
    }
  }
  return cut;
}

INKVIS_HD float depth_of_cut(const Shader& shader, size_t pixel) {
  const ClipPoint point = shader.lens.project(shader.lens.place(shader.cut.points[pixel].position).point);
  return shader.depth_of(point.nearness / point.w);
}

/// Of the opaque triangles, as Film::depths has it.
INKVIS_HD float depth_seen(const Shader& shader, const uint64_t* keys, const Film& film) {
  uint64_t key = read_only(keys);
  for (int i = 1; film.is_layer && i < kSamples; ++i) key = greater(key, read_only(keys + i));
  return key != 0 ? shader.depth_of(nearness_in(key)) : INFINITY;
}

/// Hands out the places that a pixel's translucent surfaces are added to: its sheets in a layer's film, and otherwise
/// `front` for them all.
class FrontOfPixel {
 public:
  /// It adds what is cut.
  INKVIS_HD FrontOfPixel(const Shader& shader, const Film& film, size_t pixel, Colour cut, Colour& front)
      : shader_(shader), film_(film), pixel_(pixel), front_(front) {
    if (film.sheets.counts == nullptr) {
      front = front + cut;
    } else if (cut.alpha > 0) {
      film.sheet(pixel, 0, depth_of_cut(shader, pixel), count_) = cut;
    }
    first_ = count_;
  }

  INKVIS_HD Colour& at(int layer, uint64_t key) {
    return film_.sheets.counts == nullptr
               ? front_
               : film_.sheet(pixel_, first_ + layer, shader_.depth_of(nearness_in(key)), count_);
  }
  INKVIS_HD void finish() const {
    if (film_.sheets.counts != nullptr) film_.sheets.counts[pixel_] = count_;
  }

 private:
  const Shader& shader_;
  const Film& film_;
  size_t pixel_;
  Colour& front_;
  uint8_t count_ = 0, first_;
};

/// Writes the depth, normal and id that the first sample sees.
INKVIS_HD void describe_pixel(const Shader& shader, const PixelSamples& samples, uint32_t cut_seen, const Film& film) {
  const uint64_t key = samples.keys[0];
  const bool is_cut = cut_seen != Cut::kNothing;
  film.depths[samples.pixel] = is_cut ? depth_of_cut(shader, samples.pixel) : depth_seen(shader, samples.keys, film);
  if (film.ids == nullptr) return;
  film.ids[samples.pixel] = is_cut     ? cut_seen
                            : key != 0 ? shader.surfaces.owner_of(static_cast<uint32_t>(key))
                                       : Film::kNoSurface;
  film.normals[samples.pixel] = pack_direction(
      is_cut || key == 0
          ? shader.cut_normal
          : shader.point_on(shader.facet(static_cast<uint32_t>(key)), samples.x(0), samples.y(0)).normal);
}

}  // namespace inkvis::raster
