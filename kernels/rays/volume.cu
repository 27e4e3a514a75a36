// The modes that map values through a transfer table: direct volume rendering, maximum intensity and slices.
#include <algorithm>

#include "inkvis/core/error.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/rays/frame.hpp"
#include "inkvis/rays/renderer.hpp"

namespace inkvis {
namespace {

using namespace rays;

/// The table in rising stored value, as running sums: the mean over any range of bins takes two look-ups. A step
/// therefore sees every bin between its two samples, and thin shells give no bands (after Engel, Kraus and Ertl, 2001).
struct Transfer {
  /// Of colour times extinction, and of extinction per voxel. One more than there are bins.
  const Colour* sums;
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

  INKVIS_HD Colour mean(int a, int b) const {
    const Colour low = sums[lesser(a, b)];
    const Colour high = sums[greater(a, b) + 1];
    const float weight = quick_divide(1.0F, static_cast<float>(greater(a, b) - lesser(a, b) + 1));
    return {(high.rgb - low.rgb) * weight, (high.alpha - low.alpha) * weight};
  }

  INKVIS_HD bool is_clear(ValueRange range) const {
    return range.is_empty() || sums[bin(range.high - centre) + 1].alpha == sums[bin(range.low - centre)].alpha;
  }
};

/// Samples a ray at even steps, leaving out the blocks and bricks for which `skips(range)` holds.
template <class T, bool kPlain>
struct Marcher {
  Grid any_grid;
  Frame frame;
  Transfer transfer;
  float step;

  INKVIS_HD Grid known_grid() const { return kPlain ? any_grid.as_plain() : any_grid; }

  /// Calls `visit(corners, place, length of the step to it in t)` until that returns false. The first sample after
  /// a gap has length zero.
  template <class Skips, class Visit>
  INKVIS_HD void march(uint32_t id, const Ray& ray, Skips skips, Visit visit) const {
    const Grid grid = known_grid();
    const Span span = grid.clip(ray, {frame.near, frame.limit_at(frame.pixel_of(id)), -1});
    if (!(span.begin < span.end)) return;
    // From very far away, a step that is too short for float32 would never get anywhere.
    const float stride = greater(step / length(ray.direction), span.end * 0x1p-22F);
    // Each ray's steps start at a random phase, which turns what error is left into fine noise.
    const float first = span.begin - stride * frame.random(id, 0);
    if (!std::isfinite(first) || !(stride > 0)) return;
    const Walker walker(grid, ray);
    Int3 cell = grid.place_of(ray.at(span.begin)).cell;
    float t = span.begin;
    float sampled = -INFINITY;
    for (bool in_box = true; in_box && t < span.end;) {
      // Finds the next stretch to sample. Lanes then sample together, however their bricks fall.
      float begin = t;
      float end = t;
      for (int bricks = 0; in_box && t < span.end && bricks < kStretchBricks;) {
        const bool block = skips(grid.blocks[group_of(cell, kBlockSide)]);
        const bool skipped = block || skips(grid.bricks[group_of(cell, kBrickSide)]);
        if (skipped && bricks > 0) break;
        in_box = walker.leave(block ? kBlockSide : kBrickSide, cell, t);
        end = lesser(t, span.end);
        if (skipped) begin = end;
        bricks += skipped ? 0 : 1;
      }
      if (!(begin < end)) continue;
      float k = std::floor((begin - first) / stride);
      bool joined = sampled >= begin;
      if (joined) k = std::floor((sampled - first) / stride + 0.01F) + 1;
      for (; sampled < end; k += 1) {
        const float at = quick_clamp(multiply_add(k, stride, first), span.begin, span.end);
        const Place place = grid.place_of(ray.at(at));
        if (!visit(grid.unless_hidden(place.cell, grid.corners_as<T>(place.cell)), place, joined ? at - sampled : 0.0F))
          return;
        sampled = at;
        joined = true;
      }
    }
  }

  /// Longer stretches leave lanes waiting for each other, and shorter ones spend more on finding them.
  static constexpr int kStretchBricks = 4;
};

template <class T, bool kPlain>
struct CompositePixel : Marcher<T, kPlain> {
  bool lit;
  /// World length of the voxel that opacities refer to.
  float voxel;

  /// Steps that give more of a pixel than this are lit with the smooth gradient, which takes six more cells.
  static constexpr float kSmoothWeight = 0.015F;
  static constexpr float kOpaque = 0.995F;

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
    const Float3 key = this->frame.lights.key;
    const Float3 halfway = normalized(key + to_eye);

    Colour sum;
    int last_bin = -1;
    const auto visit = [&](const Corners& corners, const Place& place, float advance) INKVIS_INLINE {
      const float value = corners.value(place.within);
      const int bin = std::isnan(value) ? -1 : table.bin(value);
      const int from = last_bin;
      last_bin = bin;
      if (bin < 0 || from < 0) return true;
      const Colour mean = table.mean(from, bin);
      if (!(mean.alpha > 0)) return true;
      const float weight = (1 - sum.alpha) * (1 - quick_exp(-mean.alpha * advance * voxels_per_t));
      float diffuse = 1;
      float highlight = 0;
      if (lit) {
        const Float3 gradient =
            weight > kSmoothWeight ? grid.smooth_gradient<T>(place) : corners.gradient(place.within);
        // In bins per voxel. Where the field is nearly flat its direction is noise, so lighting fades out.
        const Float3 normal = grid.world_normal(gradient) * (table.bins_per_value * voxel);
        if (const float square = dot(normal, normal); square < INFINITY) {
          const float scale = quick_inverse_root(square + 1);
          const float strength = square * scale * scale;
          highlight = dot(normal, halfway) * scale;
          INKVIS_UNROLL
          for (int i = 0; i < 5; ++i) highlight *= highlight;
          diffuse = 0.85F - 0.55F * strength +
                    scale * (0.55F * std::fabs(dot(normal, key)) + 0.25F * std::fabs(dot(normal, to_eye)));
        }
      }
      sum.rgb = sum.rgb + mean.rgb * quick_divide(weight * diffuse, mean.alpha) +
                Float3{1, 1, 1} * (0.18F * weight * highlight);
      sum.alpha += weight;
      return sum.alpha < kOpaque;
    };
    this->march(id, ray, [&](ValueRange range) { return table.is_clear(range); }, visit);
    if (sum.alpha >= kOpaque) sum = {sum.rgb / sum.alpha, 1};
    sum.rgb = lesser(sum.rgb, Float3{1, 1, 1} * sum.alpha);
    this->frame.write(id, pixel, sum, INFINITY);
  }
};

template <class T>
struct BrightestPixel : Marcher<T, false> {
  /// -1 where the rescale turns the order of the samples round.
  float sign;

  INKVIS_HD void operator()(uint64_t number) const {
    const Transfer& table = this->transfer;
    const auto id = static_cast<uint32_t>(number);
    const Frame::Pixel pixel = this->frame.pixel_of(id);
    if (!this->frame.shows(pixel)) return;
    float best = -INFINITY;
    this->march(
        id, this->frame.ray_through(pixel),
        [&](ValueRange range) { return (sign > 0 ? range.high - table.centre : table.centre - range.low) <= best; },
        [&](const Corners& corners, const Place& place, float) {
          best = greater(best, sign * corners.value(place.within));
          return true;
        });
    Colour colour;
    if (best > -INFINITY) {
      // Dark values fade out, so that the picture glows on any background.
      const Float3 rgb = table.bins[table.bin(sign * best)].rgb;
      colour = {rgb, lesser(4 * greater(rgb.x, greater(rgb.y, rgb.z)), 1.0F)};
    }
    this->frame.write(id, pixel, colour, INFINITY);
  }
};

struct SlicePixel {
  Grid grid;
  Frame frame;
  Transfer transfer;
  int contours;
  float levels[kMaxSurfaces];
  Float3 colours[kMaxSurfaces];

  INKVIS_HD bool in_view(Float3 point) const {
    bool inside = dot(grid.clip_normal, point) <= grid.clip_offset;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      constexpr float kSlack = 0.01F;
      inside = inside && point[axis] >= grid.plane(axis, grid.box.low[axis]) - kSlack &&
               point[axis] <= grid.plane(axis, grid.box.high[axis]) + kSlack;
    }
    return inside;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const auto id = static_cast<uint32_t>(number);
    const Frame::Pixel pixel = frame.pixel_of(id);
    if (!frame.shows(pixel)) return;
    const Float3 point = frame.ray_through(pixel).origin;
    const Place place = grid.place_of(point);
    const Corners corners = grid.unless_hidden(place.cell, grid.corners(place.cell));
    Colour colour;
    if (in_view(point) && corners.finite()) {
      const float value = corners.value(place.within);
      colour = {transfer.bins[transfer.bin(value)].rgb, 1};
      const auto at = [&](Float3 shift) {
        const Place beside = grid.place_of(point + shift);
        return grid.corners(beside.cell).value(beside.within);
      };
      float low = value, high = value, squares = 0;
      INKVIS_ROLLED
      for (int side = 0; side < 4; ++side) {
        const float beside = at((side < 2 ? frame.per_x.origin : frame.per_y.origin) * (side % 2 == 0 ? 1.0F : -1.0F));
        low = lesser(low, beside);
        high = greater(high, beside);
        squares += (beside - value) * (beside - value) / 2;
      }
      for (int i = 0; i < contours; ++i) {
        if (!(low < levels[i] && levels[i] <= high)) continue;
        const float pixels_away = std::fabs(value - levels[i]) / std::sqrt(squares);
        colour.rgb = colour.rgb + (colours[i] - colour.rgb) * clamped(1.3F - 1.3F * pixels_away, 0.0F, 1.0F);
      }
    }
    frame.write(id, pixel, colour, INFINITY);
  }
};

/// The running sums, followed by the plain colours.
std::vector<Colour> tabulate(std::vector<TransferTable::Entry> bins, bool reversed) {
  if (reversed) std::reverse(bins.begin(), bins.end());
  std::vector<Colour> table(1);
  Double3 colours;
  double extinctions = 0;
  for (const auto& [colour, opacity] : bins) {
    const double extinction = -std::log1p(-std::clamp<double>(opacity, 0, 0.999));
    colours = colours + colour.as<double>() * extinction;
    extinctions += extinction;
    table.push_back({colours.as<float>(), static_cast<float>(extinctions)});
  }
  for (const auto& bin : bins) table.push_back({bin.colour, 1});
  return table;
}

}  // namespace

void RayRenderer::march_volume(const Grid& grid, const Frame& frame, const RayRequest& request, RayReport& report) {
  const TransferTable& given = request.transfer;
  if (given.bins.empty() || !(given.low < given.high)) throw Error("the transfer function covers no values");
  const Rescale rescale = grid.volume.rescale;
  const std::vector<Colour> table = tabulate(given.bins, rescale.slope < 0);
  auto* resident = transfer_.reserve_for<Colour>(table.size());
  device_.copy(resident, table.data(), table.size() * sizeof(Colour));
  const auto size = static_cast<int>(given.bins.size());
  const double low = rescale.to_sample(rescale.slope < 0 ? given.high : given.low);
  const Transfer transfer{resident,
                          resident + size + 1,
                          size,
                          static_cast<float>(low - grid.centre),
                          static_cast<float>(size * std::abs(rescale.slope) / (given.high - given.low)),
                          static_cast<float>(grid.centre)};

  report.launches = 1;
  report.milliseconds = device_.milliseconds([&] {
    if (request.mode == RayMode::slice) {
      SlicePixel slice{grid, frame, transfer, 0};
      for (const RaySurface& surface : request.surfaces) {
        slice.levels[slice.contours] = static_cast<float>(rescale.to_sample(surface.level) - grid.centre);
        slice.colours[slice.contours++] = surface.colour;
      }
      return for_each(device_, "slice", frame.rays, slice);
    }
    visit_type(grid.volume.type, [&]<class T>(T) {
      const Marcher<T, false> marcher{grid, frame, transfer, request.step};
      const float voxel = std::cbrt(std::fabs(grid.to_world.determinant()));
      if (request.mode == RayMode::mip) {
        for_each(device_, "maximum intensity", frame.rays,
                 BrightestPixel<T>{marcher, rescale.slope < 0 ? -1.0F : 1.0F});
      } else if (grid.is_plain()) {
        for_each(device_, "composite", frame.rays,
                 CompositePixel<T, true>{{grid, frame, transfer, request.step}, request.lit, voxel});
      } else {
        for_each(device_, "composite", frame.rays, CompositePixel<T, false>{marcher, request.lit, voxel});
      }
    });
  });
}

}  // namespace inkvis
