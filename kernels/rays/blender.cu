#include "inkvis/rays/blender.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/rays/stored_sampler.hpp"
#include "inkvis/rays/transfer.hpp"

#ifdef __CUDACC__
#include "inkvis/rays/texture_copy.hpp"
#endif

namespace inkvis {
namespace {

using namespace rays;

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

/// How far one ray has come through one medium.
struct Passage {
  /// The next stretch that may not be clear. Both are infinite after the last.
  float from, until;
  float end, stride;
};

/// Takes a ray through all the media in legs of four steps, which are those of the finest one that is there. Each
/// medium adds its light and its extinction to every step, so where they overlap they mix.
template <class Sampler>
struct JointMarcher {
  static constexpr int kSteps = 4;
  Medium<Sampler> media[kMostBlendedVolumes];
  int count;

  struct State {
    float x, y, t;
    /// The share of a leg that is taken after a gap, which turns what error is left into fine noise.
    float phase;
    bool is_after_gap;
    Passage passages[kMostBlendedVolumes];
  };

  INKVIS_HD void start(const Frame& frame, uint32_t id, State& state) const {
    const Frame::Pixel pixel = frame.pixel_of(id);
    state.x = static_cast<float>(pixel.x) + frame.offset_x;
    state.y = static_cast<float>(pixel.y) + frame.offset_y;
    state.t = frame.near;
    state.phase = 1 - 0.75F * frame.random(frame.seed_of(id), 0);
    state.is_after_gap = true;
    INKVIS_ROLLED
    for (int i = 0; i < count; ++i) {
      const Ray ray = media[i].ray_at(state.x, state.y);
      const Span span = media[i].grid().clip(ray, {frame.near, INFINITY, -1});
      // From very far away, a step that is too short for float32 would never get anywhere.
      const float stride = greater(media[i].step / length(ray.direction), span.end * 0x1p-20F);
      state.passages[i] = {INFINITY, INFINITY, span.end, stride};
      if (span.begin < span.end && stride > 0 && stride < INFINITY)
        find_stretch(media[i], ray, span.begin, state.passages[i]);
    }
  }

  /// From `t` on.
  INKVIS_HD static void find_stretch(const Medium<Sampler>& medium, const Ray& ray, float t, Passage& passage) {
    constexpr int kMostBricks = 4;
    const Grid grid = medium.grid();
    const Walker walker(grid, ray);
    const float start = t;
    Int3 cell = grid.place_of(ray.at(t)).cell;
    float from = t, until = t;
    bool in_box = true;
    for (int bricks = 0; in_box && t < passage.end && bricks < kMostBricks;) {
      const bool block = bricks == 0 && medium.transfer.is_clear(grid.blocks[group_of(cell, kBlockSide)]);
      const bool is_clear = block || medium.transfer.is_clear(grid.bricks[group_of(cell, kBrickSide)]);
      if (is_clear && until > from) break;
      in_box = walker.leave(block ? kBlockSide : kBrickSide, cell, t);
      until = lesser(t, passage.end);
      if (is_clear) from = until;
      bricks = is_clear ? 0 : bricks + 1;
    }
    const bool has_ended = !(from < until) && (!in_box || t >= passage.end);
    passage.from = has_ended ? INFINITY : from;
    passage.until = has_ended ? INFINITY : greater(until, start + passage.stride);
  }

  /// Adds a medium's light times extinction, and its extinction, to the steps of the leg from `t`.
  INKVIS_HD static void add_leg(const Frame& frame, const Medium<Sampler>& medium, const Ray& ray, float t, float size,
                                const Passage& passage, float clear, Colour (&steps)[kSteps]) {
    const Grid grid = medium.grid();
    const Transfer& table = medium.transfer;
    const Ray shifted = Sampler::shifted(ray);
    const Float3 world_direction = grid.to_world * ray.direction;
    const float speed = length(world_direction);
    // A coarse medium takes the whole leg in one step.
    const bool is_coarse = size <= passage.stride;
    const auto t_of = [&](int i) { return lesser(t + size * (static_cast<float>(i) / kSteps), passage.end); };
    float values[kSteps + 1];
    INKVIS_UNROLL
    for (int i = 0; i <= kSteps; ++i)
      values[i] = !is_coarse || i % kSteps == 0 ? medium.sampler.value(grid, shifted.at(t_of(i))) : 0;

    Colour own[kSteps];
    float most = 0, brightest = t, left = clear;
    int last_place = 2 * table.bin(values[0]);
    Colour last_sums = table.sums[last_place], mean;
    INKVIS_UNROLL
    for (int i = 0; i < kSteps; ++i) {
      if (i == 0 || !is_coarse) {
        const float value = is_coarse ? values[kSteps] : values[i + 1];
        const int place = 2 * table.bin(value) + (i + 1) % 2;
        const Colour sums = table.sums[place];
        const bool absorbs = !std::isnan(value + values[i]) && sums.alpha != last_sums.alpha;
        mean = Colour{sums.rgb - last_sums.rgb, sums.alpha - last_sums.alpha} *
               (absorbs ? quick_inverse(static_cast<float>(place - last_place)) : 0);
        last_place = place;
        last_sums = sums;
      }
      own[i] = mean * ((t_of(i + 1) - t_of(i)) * quick_divide(speed, medium.voxel));
      const float weight = left * lesser(0.7F * own[i].alpha, 1.0F);
      left -= weight;
      if (weight > most) most = weight, brightest = t_of(i + 1);
    }
    if (most == 0) return;
    // Gradients change more slowly than samples, so the steps share the light of the one that shows most.
    const Reflection light = medium.lit
                                 ? volume_light(frame, grid, medium.sampler, table.bins_per_value * medium.voxel,
                                                shifted.at(brightest), most, world_direction * -quick_inverse(speed))
                                 : Reflection{1, 0};
    INKVIS_UNROLL
    for (int i = 0; i < kSteps; ++i)
      steps[i] =
          steps[i] + Colour{Reflection{light.diffuse, light.highlight * own[i].alpha}.of(own[i].rgb), own[i].alpha};
  }

  /// Adds all up to `limit` behind `sum`.
  INKVIS_HD void advance(const Frame& frame, float limit, State& state, Colour& sum) const {
    while (state.t < limit && sum.alpha < kOpaque) {
      float next = limit, stride = INFINITY;
      INKVIS_ROLLED
      for (int i = 0; i < count; ++i) {
        Passage& passage = state.passages[i];
        if (passage.until <= state.t) find_stretch(media[i], media[i].ray_at(state.x, state.y), state.t, passage);
        if (passage.from <= state.t) {
          stride = lesser(stride, passage.stride);
        } else {
          next = lesser(next, passage.from);
        }
      }
      next = lesser(next, state.t + stride * kSteps * (state.is_after_gap ? state.phase : 1));
      state.is_after_gap = stride == INFINITY;
      Colour steps[kSteps];
      INKVIS_ROLLED
      for (int i = 0; i < count && !state.is_after_gap; ++i) {
        if (state.passages[i].from > state.t) continue;
        add_leg(frame, media[i], media[i].ray_at(state.x, state.y), state.t, next - state.t, state.passages[i],
                1 - sum.alpha, steps);
      }
      INKVIS_UNROLL
      for (const Colour& step : steps) {
        if (step.alpha > 1e-30F) sum.add_behind(step.rgb * quick_inverse(step.alpha), 1 - quick_exp2(-step.alpha));
      }
      state.t = next;
    }
  }
};

/// Stands in for a JointMarcher where there is no volume.
struct NoMarcher {
  struct State {};
  INKVIS_HD void start(const Frame& /*frame*/, uint32_t /*id*/, State& /*state*/) const {}
  INKVIS_HD void advance(const Frame& /*frame*/, float /*limit*/, State& /*state*/, Colour& /*sum*/) const {}
};

template <class Marcher>
struct BlendPixel {
  static constexpr int kBlocks = std::is_same_v<Marcher, NoMarcher> ? 12 : 5;
  Frame frame;
  const BlendedFilm* films;
  int film_count;
  Marcher marcher;

  /// A film's sheets are followed by its opaque surface.
  INKVIS_HD static int sheets_in(const Film& film, size_t pixel) {
    return film.sheets.counts != nullptr ? film.sheets.counts[pixel] : 0;
  }
  INKVIS_HD static float depth_in(const Film& film, size_t pixel, int number) {
    const int sheets = sheets_in(film, pixel);
    if (number < sheets) return film.sheets.depths[number * film.pixels() + pixel];
    return number == sheets ? film.depths[pixel] : INFINITY;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const auto id = static_cast<uint32_t>(number);
    const Frame::Pixel at = frame.pixel_of(id);
    if (!frame.shows(at)) return;
    const auto pixel = static_cast<size_t>(frame.place_of(at));
    // For each film: how many of its surfaces have been passed, and the light that those let through.
    uint8_t passed[kMostBlendedFilms];
    float clear[kMostBlendedFilms];
    uint64_t begun = 0;
    float opaque_depth = INFINITY;
    for (int i = 0; i < film_count; ++i) opaque_depth = lesser(opaque_depth, films[i].film.depths[pixel]);
    frame.film.depths[pixel] = opaque_depth;
    typename Marcher::State state;
    marcher.start(frame, id, state);
    Colour sum;
    while (sum.alpha < kOpaque) {
      int nearest = -1;
      float depth = INFINITY;
      for (int i = 0; i < film_count; ++i) {
        const float own = depth_in(films[i].film, pixel, (begun >> i & 1) != 0 ? passed[i] : 0);
        if (own < depth) depth = own, nearest = i;
      }
      marcher.advance(frame, depth / frame.unit, state, sum);
      if (nearest < 0) break;
      const auto& [film, silhouettes] = films[nearest];
      const bool has_begun = (begun >> nearest & 1) != 0;
      const int sheet = has_begun ? passed[nearest] : 0;
      const float own_clear = has_begun ? clear[nearest] : 1;
      const bool is_opaque = sheet == sheets_in(film, pixel);
      Colour colour = is_opaque ? film.colours[pixel] : film.sheets.colours[sheet * film.pixels() + pixel];
      if (is_opaque && silhouettes.radius > 0) colour.rgb = colour.rgb * silhouettes.light_left(film, at.x, at.y);
      // Its own film has dimmed it already, which leaves what the others take away.
      if (own_clear > 1e-4F) sum = sum + colour * quick_divide(1 - sum.alpha, own_clear);
      begun |= uint64_t{1} << nearest;
      passed[nearest] = static_cast<uint8_t>(sheet + 1);
      clear[nearest] = own_clear - colour.alpha;
    }
    frame.film.colours[pixel] = sum.alpha >= kOpaque ? Colour{sum.rgb / sum.alpha, 1} : sum;
  }
};

}  // namespace

void Blender::blend(const std::vector<BlendedFilm>& films, std::span<const BlendedVolume> volumes,
                    const RayRequest& view, const Film& film) {
  INKVIS_ASSERT(films.size() <= kMostBlendedFilms && volumes.size() <= kMostBlendedVolumes);
  Frame frame = RayRenderer::make_frame(view, GridSpace(volumes.empty() ? Geometry{} : *volumes[0].geometry));
  frame.film = film;
  const BlendedFilm* resident = films_.hold(films);
  const auto pixels = [&]<class Marcher>(const Marcher& marcher) {
    return BlendPixel<Marcher>{frame, resident, static_cast<int>(films.size()), marcher};
  };

  JointMarcher<StoredSampler<void, false>> marcher{};
  std::vector<const BlendedVolume*> shown;
  for (const BlendedVolume& volume : volumes) {
    const GridSpace space(*volume.geometry);
    Grid grid = volume.renderer->make_grid(volume.samples, *volume.geometry, space, volume.request);
    if (!grid.box.has_cells()) continue;
    grid.bricks = volume.index->bricks();
    grid.blocks = volume.index->blocks();
    const Frame own = RayRenderer::make_frame(view, space);
    const auto in_common = [&](Ray ray) { return Ray{ray.origin, ray.direction * (frame.unit / own.unit)}; };
    marcher.media[marcher.count++] = {grid,
                                      in_common(own.corner),
                                      in_common(own.per_x),
                                      in_common(own.per_y),
                                      volume.renderer->make_transfer(grid, volume.request.transfer),
                                      volume.request.step,
                                      voxel_of(grid),
                                      volume.request.lit,
                                      {}};
    shown.push_back(&volume);
  }
  if (shown.empty()) return for_each(device_, "blend surfaces", frame.rays, pixels(NoMarcher{}));
#ifdef __CUDACC__
  if (cuda::Queue* queue = device_.queue()) {
    for (const BlendedVolume* volume : shown) {
      if (!volume->renderer->textures_) volume->renderer->textures_ = std::make_shared<TextureCopy>(device_);
    }
    const auto lock = shown[0]->renderer->textures_->hold();
    JointMarcher<TextureSampler> textured{};
    for (int i = 0; i < marcher.count; ++i) {
      const auto& [grid, corner, per_x, per_y, transfer, step, voxel, lit, stored] = marcher.media[i];
      if (!grid.is_plain()) break;
      if (const auto sampler =
              shown[i]->renderer->textures_->sampler(grid, *shown[i]->index, transfer.bins_per_value * voxel))
        textured.media[textured.count++] = {grid, corner, per_x, per_y, transfer, step, voxel, lit, *sampler};
    }
    if (textured.count == marcher.count) return for_each(*queue, "blend volumes", frame.rays, pixels(textured));
  }
#endif
  for_each(device_, "blend volumes", frame.rays, pixels(marcher));
}

}  // namespace inkvis
