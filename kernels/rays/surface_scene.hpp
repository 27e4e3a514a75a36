// The rays of one pixel of an isosurface picture, and how they are shaded. Shared by both tracers and back ends.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/rays/frame.hpp"
#include "inkvis/rays/trace.hpp"

namespace inkvis::rays {

enum class RayKind { camera, shadow, occlusion };

/// What a camera ray has met so far.
struct alignas(16) PixelState {
  static constexpr uint8_t kNothing = 0xff;

  /// The translucent layers in front.
  Colour layers;
  /// The rest describes the opaque hit behind them.
  float depth = INFINITY;
  /// In world space, facing the eye.
  uint32_t normal = 0;
  uint8_t surface = kNothing;
  bool sunlit = true;
  bool open_to_sky = true;
  /// How many it has written to a layer's film.
  uint8_t sheets = 0;
};

struct SurfaceScene {
  /// After this many translucent layers, the next is drawn opaque.
  static constexpr int kMaxLayers = 8;

  Grid grid;
  Frame frame;
  Bands bands;
  /// These three are in the order of the bands' edges. Colours are linear, and ids are places in the request.
  Float3 colours[kMaxSurfaces];
  float opacities[kMaxSurfaces];
  uint8_t ids[kMaxSurfaces];
  /// By band: the surface that caps it, or PixelState::kNothing.
  uint8_t caps[kMaxSurfaces + 1];
  bool capped;
  bool solid_cut;
  int layers;
  bool shadows;
  bool occlusion;
  /// World lengths: how far above the surface secondary rays start, and how far occlusion reaches.
  float lift;
  float reach;

  /// A face that is turned from the key light gets none of it in any case.
  INKVIS_HD bool needs_ray(RayKind kind, const PixelState& pixel) const {
    if (pixel.surface == PixelState::kNothing) return false;
    return kind == RayKind::shadow ? shadows && dot(unpack_normal(pixel.normal), frame.lighting.key.towards) > 0
                                   : occlusion;
  }

  INKVIS_HD Ray ray_of(RayKind kind, uint32_t id, const PixelState& pixel) const {
    const Ray camera = frame.ray_through(frame.pixel_of(id));
    if (kind == RayKind::camera) return camera;
    const Float3 normal = normalized(unpack_normal(pixel.normal));
    const int stream = kind == RayKind::shadow ? 1 : 3;
    // All of a sample's shadow rays run the same way, so that neighbours read the same cells.
    const uint32_t seed = kind == RayKind::shadow ? 0 : frame.seed_of(id);
    const float z = 2 * frame.random(seed, stream) - 1;
    const float angle = 6.2831853F * frame.random(seed, stream + 1);
    const float radius = std::sqrt(1 - z * z);
    const Float3 on_sphere{radius * std::cos(angle), radius * std::sin(angle), z};
    // A sphere round the normal's tip gives cosine-weighted directions; a small one round the light's, soft shadows.
    const Float3 direction = kind == RayKind::shadow ? frame.lighting.key.towards + on_sphere * Lighting::kKeyRadius
                                                     : normal + on_sphere * 0.999F;
    return {camera.at(pixel.depth) + grid.from_world * (normal * lift), grid.from_world * normalized(direction)};
  }

  INKVIS_HD Span span_of(RayKind kind, const Ray& ray) const {
    return grid.clip(ray,
                     {kind == RayKind::camera ? frame.near : 0, kind == RayKind::occlusion ? reach : INFINITY, -1});
  }

  INKVIS_HD RayState start(RayKind kind, const Ray& ray) const {
    const Span span = span_of(kind, ray);
    if (!(span.begin < span.end)) return {};
    const Place place = grid.place_of(ray.at(span.begin));
    RayState state{place.cell, span.begin, span.end, Bands::kUnknown, Status::live};
    if (kind == RayKind::camera && span.entry_axis >= 0 && (span.entry_axis == 3 ? solid_cut : capped)) {
      if (const Corners corners = grid.unless_hidden(place.cell, grid.corners(place.cell)); corners.finite()) {
        state.band = bands.band_of(corners.value(place.within));
        if (caps[state.band] != PixelState::kNothing) state.status = Status::hit_cap;
      }
    }
    return state;
  }

  /// Takes a camera ray's hit into the pixel. Behind a translucent one, the ray is live again.
  INKVIS_HD void shade(uint32_t id, const Ray& ray, int layer, RayState& state, PixelState& pixel) const {
    Float3 gradient;
    uint32_t surface = 0;
    if (state.status == Status::hit_cap) {
      const int axis = span_of(RayKind::camera, ray).entry_axis;
      gradient = axis == 3 ? grid.clip_normal : Int3{axis == 0, axis == 1, axis == 2}.as<float>();
      surface = caps[state.band];
    } else {
      const Place place{state.cell, grid.within(state.cell, ray.at(state.t))};
      gradient = grid.smooth_gradient(place);
      surface = state.status == Status::hit_rising ? state.band++ : --state.band;
      // A thin sheet's central differences cancel, or even point the wrong way.
      const float along = dot(gradient, ray.direction) * (state.status == Status::hit_rising ? 1.0F : -1.0F);
      if (!(along > 0) && !(dot(gradient, grid.corners(state.cell).gradient(place.within)) > 0)) {
        const Float3 width = grid.widths(state.cell);
        gradient = grid.corners(state.cell).gradient(place.within) * Float3{1 / width.x, 1 / width.y, 1 / width.z};
      }
      if (state.status == Status::hit_rising) gradient = -gradient;
    }
    const Float3 to_eye = normalized(grid.to_world * -ray.direction);
    Float3 normal = grid.world_normal(gradient);
    const float size = std::fabs(normal.x) + std::fabs(normal.y) + std::fabs(normal.z);
    normal = size > 0 && size < INFINITY ? normal / size
                                         : to_eye / (std::fabs(to_eye.x) + std::fabs(to_eye.y) + std::fabs(to_eye.z));
    if (state.status == Status::hit_cap && dot(normal, to_eye) < 0) normal = -normal;

    if (opacities[surface] < 1 && layer + 1 < layers) {
      const Float3 colour = frame.lighting.reflect(frame.material, normalized(normal), to_eye).of(colours[surface]);
      if (frame.film.sheets.counts != nullptr) {
        frame.film.sheet(frame.place_of(frame.pixel_of(id)), layer, state.t * frame.unit, pixel.sheets) =
            Colour{colour, 1} * (opacities[surface] * (1 - pixel.layers.alpha));
      }
      pixel.layers.add_behind(colour, opacities[surface]);
      state.status = Status::live;
    } else {
      pixel.depth = state.t;
      pixel.normal = pack_normal(normal);
      pixel.surface = static_cast<uint8_t>(surface);
      state.status = Status::done;
    }
  }

  /// Takes a finished secondary ray into the pixel.
  INKVIS_HD void note(RayKind kind, const RayState& state, PixelState& pixel) const {
    const bool blocked = state.is_hit() && opacities[state.band - (state.status == Status::hit_falling ? 1 : 0)] >
                                               Lighting::kCastingOpacity;
    (kind == RayKind::shadow ? pixel.sunlit : pixel.open_to_sky) = !blocked;
  }

  INKVIS_HD void resolve(uint32_t id, PixelState pixel) const {
    const Frame::Pixel at = frame.pixel_of(id);
    if (!frame.shows(at)) return;
    const float clear = 1 - pixel.layers.alpha;
    if (frame.film.sheets.counts != nullptr) {
      frame.film.sheets.counts[frame.place_of(at)] = pixel.sheets;
      pixel.layers = {};
    }
    if (pixel.surface == PixelState::kNothing) return frame.write(at, pixel.layers);
    const Float3 to_eye = normalized(grid.to_world * -frame.ray_through(at).direction);
    const Float3 normal = normalized(unpack_normal(pixel.normal));
    // Sample 0 traces no secondary ray, and is lit as if there were no occlusion.
    const Daylight daylight{Daylight::sun_left(pixel.sunlit ? 0 : 1),
                            occlusion ? Daylight::sky_left(pixel.open_to_sky ? 0 : 1) : 1};
    const Float3 colour = frame.lighting.reflect(frame.material, normal, to_eye, daylight).of(colours[pixel.surface]);
    frame.write(at, pixel.layers + Colour{colour, 1} * clear, pixel.depth, normal, ids[pixel.surface]);
  }
};

/// Surfaces without any opacity cap nothing.
SurfaceScene make_scene(const Grid& grid, const Frame& frame, const RayRequest& request);

}  // namespace inkvis::rays
