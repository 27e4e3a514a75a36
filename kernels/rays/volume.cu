// The modes that map values through a transfer table: direct volume rendering and maximum intensity.
#include <algorithm>
#include <numbers>

#include "inkvis/core/error.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/rays/renderer.hpp"
#include "inkvis/rays/stored_sampler.hpp"
#include "inkvis/rays/transfer.hpp"

#ifdef __CUDACC__
#include "inkvis/rays/texture_copy.hpp"
#endif

namespace inkvis {
namespace {

using namespace rays;

/// Successive samples of a ray. They are read together, so that their latencies overlap.
template <int kCount>
struct Steps {
  float values[kCount];
  float ts[kCount];
  /// The length in t of the step to each. The first sample after a gap has none.
  float advances[kCount];
};

/// Samples a ray at even steps, leaving out the blocks and bricks for which `skips(range)` holds.
template <class Sampler>
struct Marcher {
  Grid any_grid;
  Frame frame;
  Transfer transfer;
  float step;
  Sampler sampler;

  INKVIS_HD Grid known_grid() const { return Sampler::kIsPlain ? any_grid.as_plain() : any_grid; }

  /// Calls `visit(steps)` until that returns false.
  template <int kCount, class Skips, class Visit>
  INKVIS_HD void march(uint32_t id, const Ray& ray, Skips skips, Visit visit) const {
    const Grid grid = known_grid();
    const Span span = grid.clip(ray, {frame.near, frame.limit_at(frame.pixel_of(id)), -1});
    if (!(span.begin < span.end)) return;
    // From very far away, a step that is too short for float32 would never get anywhere.
    const float stride = greater(step / length(ray.direction), span.end * 0x1p-22F);
    // Each ray's steps start at a random phase, which turns what error is left into fine noise.
    const float first = span.begin - stride * frame.random(frame.seed_of(id), 0);
    if (!std::isfinite(first) || !(stride > 0)) return;
    const Walker walker(grid, ray);
    const Ray shifted = Sampler::shifted(ray);
    Int3 cell = grid.place_of(ray.at(span.begin)).cell;
    float t = span.begin;
    float sampled = -INFINITY;
    for (bool in_box = true; in_box && t < span.end;) {
      // Finds the next stretch to sample. Lanes then sample together, however their bricks fall.
      float begin = t;
      float end = t;
      for (int bricks = 0; in_box && t < span.end && bricks < kStretchBricks;) {
        const bool block = bricks == 0 && skips(grid.blocks[group_of(cell, kBlockSide)]);
        const bool skipped = block || skips(grid.bricks[group_of(cell, kBrickSide)]);
        if (skipped && bricks > 0) break;
        in_box = walker.leave(block ? kBlockSide : kBrickSide, cell, t);
        end = lesser(t, span.end);
        if (skipped) begin = end;
        bricks += skipped ? 0 : 1;
      }
      if (!(begin < end)) continue;
      const auto t_of = [&](float k) { return quick_clamp(multiply_add(k, stride, first), span.begin, span.end); };
      float k = std::floor((begin - first) / stride);
      if (sampled >= begin) {
        k = std::floor((sampled - first) / stride + 0.01F) + 1;
      } else {
        sampled = t_of(k);
      }
      while (sampled < end) {
        Steps<kCount> steps;
        INKVIS_UNROLL
        for (int i = 0; i < kCount; ++i) {
          steps.ts[i] = t_of(k++);
          steps.values[i] = sampler.value(grid, shifted.at(steps.ts[i]));
          steps.advances[i] = steps.ts[i] - sampled;
          sampled = steps.ts[i];
        }
        if (!visit(steps)) return;
      }
    }
  }

  /// Longer stretches leave lanes waiting for each other, and shorter ones spend more on finding them.
  static constexpr int kStretchBricks = 4;
};

template <class Sampler>
struct CompositePixel : Marcher<Sampler> {
  bool lit;
  /// World length of the voxel that opacities refer to.
  float voxel;

  /// The texture fetches wait less behind more warps, and 64 registers are enough for them.
  static constexpr int kBlocks = Sampler::kHasTextures ? 8 : 6;
  INKVIS_HD void operator()(uint64_t number) const {
    const Grid grid = this->known_grid();
    const Transfer& table = this->transfer;
    const auto id = static_cast<uint32_t>(number);
    const Frame::Pixel pixel = this->frame.pixel_of(id);
    if (!this->frame.shows(pixel)) return;
    const Ray ray = this->frame.ray_through(pixel);
    const Float3 world_direction = grid.to_world * ray.direction;
    const float voxels_per_t = length(world_direction) / voxel;
    const Float3 to_eye = normalized(-world_direction);
    const Ray shifted = Sampler::shifted(ray);

    Colour sum, last_sums;
    // It is negative for NaN, and so before the first sample.
    int last_place = -1;
    const auto visit = [&](const Steps<2>& steps) INKVIS_INLINE {
      Colour passed[2];
      int spans[2];
      bool absorbs[2];
      INKVIS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const int place = 2 * table.bin(steps.values[i]) + i;
        const Colour sums = table.sums[place];
        const int from = last_place;
        last_place = std::isnan(steps.values[i]) ? -1 : place;
        passed[i] = {sums.rgb - last_sums.rgb, sums.alpha - last_sums.alpha};
        spans[i] = place - from;
        absorbs[i] = (last_place | from) >= 0 && std::fabs(passed[i].alpha) > 1e-30F;
        last_sums = sums;
      }
      if (!absorbs[0] && !absorbs[1]) return true;

      Float3 colour;
      float weights[2], clear = 1 - sum.alpha;
      INKVIS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const float extinction = passed[i].alpha * quick_inverse(static_cast<float>(spans[i]));
        weights[i] = absorbs[i] ? clear - clear * quick_exp2(-extinction * steps.advances[i] * voxels_per_t) : 0;
        colour = colour + passed[i].rgb * (absorbs[i] ? weights[i] * quick_inverse(passed[i].alpha) : 0);
        clear -= weights[i];
      }
      // Gradients change more slowly than samples, so the two steps share the light of the one that shows more.
      const float t = weights[1] > weights[0] ? steps.ts[1] : steps.ts[0], weight = weights[0] + weights[1];
      const Reflection reflection = lit ? volume_light(this->frame, grid, this->sampler, table.bins_per_value * voxel,
                                                       shifted.at(t), greater(weights[0], weights[1]), to_eye)
                                        : Reflection{1, 0};
      sum = sum + Colour{Reflection{reflection.diffuse, reflection.highlight * weight}.of(colour), weight};
      return sum.alpha < kOpaque;
    };
    this->template march<2>(id, ray, [&](ValueRange range) { return table.is_clear(range); }, visit);
    if (sum.alpha >= kOpaque) sum = {sum.rgb / sum.alpha, 1};
    this->frame.write(pixel, sum);
  }
};

template <class T>
struct BrightestPixel : Marcher<StoredSampler<T, false>> {
  /// -1 where the rescale turns the order of the samples round.
  float sign;

  /// A ray that is off the pixel's middle may find a sliver in front of the cut, and any sliver would show in full.
  INKVIS_HD bool is_behind_cut(Frame::Pixel pixel) const {
    const float limit = this->frame.limit_at(pixel);
    if (limit == INFINITY) return false;
    const Ray middle = this->frame.ray_at(static_cast<float>(pixel.x) + 0.5F, static_cast<float>(pixel.y) + 0.5F);
    const Span span = this->known_grid().clip(middle, {this->frame.near, INFINITY, -1});
    return span.entry_axis == 3 && limit <= span.begin * 1.0001F;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const Transfer& table = this->transfer;
    const auto id = static_cast<uint32_t>(number);
    const Frame::Pixel pixel = this->frame.pixel_of(id);
    if (!this->frame.shows(pixel)) return;
    if (is_behind_cut(pixel)) return this->frame.write(pixel, {});
    float best = -INFINITY;
    this->template march<1>(
        id, this->frame.ray_through(pixel),
        [&](ValueRange range) { return (sign > 0 ? range.high - table.centre : table.centre - range.low) <= best; },
        [&](const Steps<1>& steps) {
          best = greater(best, sign * steps.values[0]);
          return true;
        });
    Colour colour;
    if (best > -INFINITY) {
      // Dark values fade out, so that the picture glows on any background.
      const Float3 rgb = table.bins[table.bin(sign * best)].rgb;
      const float alpha = lesser(4 * greater(rgb.x, greater(rgb.y, rgb.z)), 1.0F);
      if (alpha > 0) colour = {to_linear(rgb) / alpha, alpha};
    }
    this->frame.write(pixel, colour);
  }
};

/// The running sums, followed by the plain colours.
std::vector<Colour> tabulate(std::vector<TransferTable::Entry> bins, bool reversed) {
  if (reversed) std::reverse(bins.begin(), bins.end());
  std::vector<Colour> table;
  table.reserve(3 * bins.size());
  Double3 colours;
  double extinctions = 0;
  for (const auto& [colour, opacity] : bins) {
    const double extinction = -std::log1p(-std::clamp(opacity, 0.0F, 0.999F)) / std::numbers::ln2;
    const Double3 linear = to_linear(colour).as<double>();
    for (const double share : {0.5, 1.5})
      table.push_back({(colours + linear * (share * extinction)).as<float>(),
                       static_cast<float>(extinctions + share * extinction)});
    colours = colours + linear * (2 * extinction);
    extinctions += 2 * extinction;
  }
  for (const auto& bin : bins) table.push_back({bin.colour, 1});
  return table;
}

}  // namespace

Transfer RayRenderer::make_transfer(const Grid& grid, const TransferTable& given) {
  if (given.bins.empty() || !(given.low < given.high)) throw Error("the transfer function covers no values");
  const Rescale rescale = grid.volume.rescale;
  const Colour* resident = transfer_.hold(tabulate(given.bins, rescale.slope < 0));
  const auto size = static_cast<int>(given.bins.size());
  const double low = rescale.to_sample(rescale.slope < 0 ? given.high : given.low);
  return {resident,
          resident + 2 * given.bins.size(),
          size,
          static_cast<float>(low - grid.centre.value),
          static_cast<float>(size * std::abs(rescale.slope) / (given.high - given.low)),
          static_cast<float>(grid.centre.value)};
}

void RayRenderer::march_volume(const Grid& grid, [[maybe_unused]] const BrickIndex& index, const Frame& frame,
                               const RayRequest& request) {
  const Rescale rescale = grid.volume.rescale;
  const Transfer transfer = make_transfer(grid, request.transfer);
  const float voxel = voxel_of(grid);
  const auto composite = [&]<class Sampler>(const Sampler& sampler) {
    return CompositePixel<Sampler>{{grid, frame, transfer, request.step, sampler}, request.lit, voxel};
  };
  // Calls `run(name, body)` with the body for the mode and the grid.
  const auto march = [&]<class T>(std::type_identity<T>, auto run) {
    if (request.mode == RayMode::mip) {
      run("maximum intensity",
          BrightestPixel<T>{{grid, frame, transfer, request.step}, rescale.slope < 0 ? -1.0F : 1.0F});
    } else if (grid.is_plain()) {
      run("composite", composite(StoredSampler<T, true>{}));
    } else {
      run("composite", composite(StoredSampler<T, false>{}));
    }
  };

  report_.launches = 1;
#ifdef __CUDACC__
  const auto launch = [&](const char* name, const auto& body) { for_each(*device_.queue(), name, frame.rays, body); };
  if (device_.on_gpu() && request.mode == RayMode::volume && grid.is_plain()) {
    if (!textures_) textures_ = std::make_shared<TextureCopy>(device_);
    const auto lock = textures_->hold();
    if (const std::optional<TextureSampler> sampler =
            textures_->sampler(grid, index, transfer.bins_per_value * voxel)) {
      report_.used_copy = true;
      return timed([&] { launch("composite", composite(*sampler)); });
    }
  }
  if (device_.on_gpu())
    return timed([&] { visit_type(grid.volume.type, [&]<class T>(T) { march(std::type_identity<T>{}, launch); }); });
#endif
  timed([&] {
    // A CPU predicts the branch on the samples' type, so one loop serves them all.
    march(std::type_identity<void>{},
          [&](const char* /*name*/, const auto& body) { for_each_on_host(device_, frame.rays, body); });
  });
}

}  // namespace inkvis
