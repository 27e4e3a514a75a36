// Takes a ray through several volumes at once. Each adds its light and its extinction to every step, so where they
// overlap they mix.
#pragma once

#include "inkvis/rays/transfer.hpp"

namespace inkvis::rays {

/// One of the volumes that a ray passes together. Its rays have the t of the picture's Frame.
template <class Sampler>
struct Medium {
  Grid any_grid;
  Ray corner, per_x, per_y;
  Transfer transfer;
  float step, voxel;
  bool lit;
  Sampler sampler;

  INKVIS_HD Grid grid() const { return Sampler::kIsPlain ? any_grid.as_plain() : any_grid; }
  INKVIS_HD Ray ray_at(float x, float y) const {
    return {corner.origin + per_x.origin * x + per_y.origin * y,
            corner.direction + per_x.direction * x + per_y.direction * y};
  }
};

/// A ray goes in windows of 32 legs, each of four steps of the finest medium that is there. Every medium first marks
/// the legs in which it may not be clear, so the lanes of a warp walk bricks together, and then sample together.
template <class Sampler, int kMost>
struct JointMarcher {
  static constexpr int kSteps = 4, kLegs = 32;
  /// The passages of so few stay in a GPU's registers.
  static constexpr bool kIsUnrolled = kMost <= 2;

  Medium<Sampler> media[kMost];
  int count;

  /// One ray's way through one medium.
  struct Passage {
    /// As the sampler takes it.
    Ray shifted;
    Float3 to_eye;
    float voxels_per_t;
    /// Both are infinite if it misses.
    float begin, end;
    float stride;
    /// A bit for each leg of the present window.
    uint32_t legs;
  };
  struct State {
    float x, y, t;
    /// The share of a step by which legs start early, which turns what error is left into fine noise.
    float phase;
    Passage passages[kMost];
  };
  /// Its first leg starts at `origin`, and all are cut to lie between `begin` and `end`.
  struct Window {
    float begin, end, origin, stride;

    INKVIS_HD float t_of(float step) const { return quick_clamp(multiply_add(step, stride, origin), begin, end); }
    INKVIS_HD uint32_t leg_of(float t) const {
      return static_cast<uint32_t>(quick_clamp(quick_divide(t - origin, kSteps * stride), 0, kLegs - 1));
    }
  };

  template <class Visit>
  INKVIS_HD void for_each_medium(State& state, Visit visit) const {
    if constexpr (kIsUnrolled) {
      INKVIS_UNROLL
      for (int i = 0; i < kMost; ++i) {
        if (i < count) visit(media[i], state.passages[i]);
      }
    } else {
      INKVIS_ROLLED
      for (int i = 0; i < count; ++i) visit(media[i], state.passages[i]);
    }
  }

  INKVIS_HD void start(const Frame& frame, uint32_t id, State& state) const {
    const Frame::Pixel pixel = frame.pixel_of(id);
    state.x = static_cast<float>(pixel.x) + frame.offset_x;
    state.y = static_cast<float>(pixel.y) + frame.offset_y;
    state.t = frame.near;
    state.phase = frame.random(frame.seed_of(id), 0);
    for_each_medium(state, [&](const Medium<Sampler>& medium, Passage& passage) INKVIS_INLINE {
      const Ray ray = medium.ray_at(state.x, state.y);
      const Span span = medium.grid().clip(ray, {frame.near, INFINITY, -1});
      const Float3 way = medium.any_grid.to_world * ray.direction;
      // From very far away, a step that is too short for float32 would never get anywhere.
      const float stride = greater(medium.step / length(ray.direction), span.end * 0x1p-20F);
      const bool hits = span.begin < span.end && stride > 0 && stride < INFINITY;
      passage = {Sampler::shifted(ray),
                 normalized(-way),
                 length(way) / medium.voxel,
                 hits ? span.begin : INFINITY,
                 hits ? span.end : INFINITY,
                 stride,
                 0};
    });
  }

  INKVIS_HD static uint32_t legs_to_sample(const Medium<Sampler>& medium, const Ray& ray, const Window& window) {
    const Grid grid = medium.grid();
    const Walker walker(grid, ray);
    Int3 cell = grid.place_of(ray.at(window.begin)).cell;
    uint32_t legs = 0;
    bool in_box = true, is_clear = true;
    for (float t = window.begin; in_box && t < window.end;) {
      const bool block = is_clear && medium.transfer.is_clear(grid.blocks[group_of(cell, kBlockSide)]);
      is_clear = block || medium.transfer.is_clear(grid.bricks[group_of(cell, kBrickSide)]);
      const uint32_t first = window.leg_of(t);
      in_box = walker.leave(block ? kBlockSide : kBrickSide, cell, t);
      if (!is_clear) legs |= (2U << window.leg_of(lesser(t, window.end))) - (1U << first);
    }
    return legs;
  }

  /// Adds a medium's light times extinction, and its extinction, to the steps that end at `ts`.
  INKVIS_HD static void add_leg(const Frame& frame, const Medium<Sampler>& medium, const Passage& passage,
                                const float (&ts)[kSteps + 1], float clear, Colour (&steps)[kSteps]) {
    const Grid grid = medium.grid();
    const Transfer& table = medium.transfer;
    // Where samples are dear, a coarse medium takes the whole leg in one step.
    const bool is_coarse = !Sampler::kHasTextures && ts[kSteps] - ts[0] <= passage.stride;
    float values[kSteps + 1];
    INKVIS_UNROLL
    for (int i = 0; i <= kSteps; ++i)
      values[i] = !is_coarse || i % kSteps == 0 ? medium.sampler.value(grid, passage.shifted.at(ts[i])) : 0;

    Colour own[kSteps];
    float most = 0, brightest = ts[0];
    int last_place = 2 * table.bin(values[0]);
    Colour last_sums = table.sums[last_place], mean;
    INKVIS_UNROLL
    for (int i = 0; i < kSteps; ++i) {
      if (i == 0 || !is_coarse) {
        const float value = is_coarse ? values[kSteps] : values[i + 1];
        const int place = 2 * table.bin(value) + (i + 1) % 2;
        const Colour sums = table.sums[place];
        const float share = quick_inverse(static_cast<float>(place - last_place)) * passage.voxels_per_t;
        mean = Colour{sums.rgb - last_sums.rgb, sums.alpha - last_sums.alpha} *
               (std::isnan(value + values[i]) ? 0 : share);
        last_place = place;
        last_sums = sums;
      }
      own[i] = mean * (ts[i + 1] - ts[i]);
      const float weight = clear * lesser(0.7F * own[i].alpha, 1.0F);
      clear -= weight;
      if (weight > most) most = weight, brightest = ts[i + 1];
    }
    if (most == 0) return;

    // Gradients change more slowly than samples, so the steps share the light of the one that shows most.
    const Reflection light = medium.lit ? volume_light(frame, grid, medium.sampler, table.bins_per_value * medium.voxel,
                                                       passage.shifted.at(brightest), most, passage.to_eye)
                                        : Reflection{1, 0};
    INKVIS_UNROLL
    for (int i = 0; i < kSteps; ++i)
      steps[i] =
          steps[i] + Colour{Reflection{light.diffuse, light.highlight * own[i].alpha}.of(own[i].rgb), own[i].alpha};
  }

  /// It ends where a medium starts or ends. Its stride is infinite if there is none in it.
  INKVIS_HD Window next_window(State& state, float limit) const {
    Window window{state.t, limit, 0, INFINITY};
    for_each_medium(state, [&](const Medium<Sampler>& /*medium*/, const Passage& passage) INKVIS_INLINE {
      if (passage.end <= state.t) return;
      window.end = lesser(window.end, passage.begin <= state.t ? passage.end : passage.begin);
      if (passage.begin <= state.t) window.stride = lesser(window.stride, passage.stride);
    });
    if (window.stride == INFINITY) return window;
    window.origin = state.t - state.phase * window.stride;
    window.end = lesser(window.end, window.origin + kLegs * kSteps * window.stride);
    return window;
  }

  /// Adds all up to `limit` behind `sum`.
  INKVIS_HD void advance(const Frame& frame, float limit, State& state, Colour& sum) const {
    while (state.t < limit && sum.alpha < kOpaque) {
      const Window window = next_window(state, limit);
      state.t = window.end;
      uint32_t legs = 0;
      for_each_medium(state, [&](const Medium<Sampler>& medium, Passage& passage) INKVIS_INLINE {
        const bool is_there = passage.begin <= window.begin && window.begin < passage.end;
        legs |= passage.legs = is_there ? legs_to_sample(medium, medium.ray_at(state.x, state.y), window) : 0;
      });
      for (; legs != 0 && sum.alpha < kOpaque; legs &= legs - 1) {
        const uint32_t leg = lowest_bit(legs);
        float ts[kSteps + 1];
        INKVIS_UNROLL
        for (int i = 0; i <= kSteps; ++i) ts[i] = window.t_of(static_cast<float>(leg * kSteps) + static_cast<float>(i));
        Colour steps[kSteps];
        for_each_medium(state, [&](const Medium<Sampler>& medium, const Passage& passage) INKVIS_INLINE {
          if ((passage.legs >> leg & 1) != 0) add_leg(frame, medium, passage, ts, 1 - sum.alpha, steps);
        });
        INKVIS_UNROLL
        for (const Colour& step : steps) {
          if (step.alpha > 1e-30F) sum.add_behind(step.rgb * quick_inverse(step.alpha), 1 - quick_exp2(-step.alpha));
        }
      }
    }
  }
};

}  // namespace inkvis::rays
