#include "inkvis/analysis/neighbours.hpp"

#include "inkvis/analysis/tally.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

constexpr int kRun = 16;

Extent runs_of(Extent extent) { return {divide_up(extent.x, kRun), extent.y, extent.z}; }

/// A short run of one row. The result is in stored units times `sign`, which rise as rescaled values do.
template <class T>
struct SurveyRun {
  /// It holds every sample and its negative exactly.
  using R = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 4, int64_t, Real<T>>;
  static constexpr R kBeyond = std::is_integral_v<R> ? static_cast<R>(0x1p40) : std::numeric_limits<R>::infinity();

  INKVIS_HD static double widened(R value) {
    return value == kBeyond ? INFINITY : value == -kBeyond ? -INFINITY : static_cast<double>(value);
  }

  Samples<T> samples;
  Extent runs;
  R sign;
  R floor;

  INKVIS_HD NeighbourSurvey operator()(uint64_t run) const {
    const Int3 start = position_of(run, runs);
    const T* row = samples.address({0, start.y, start.z});
    const T* next_row =
        start.y + 1 < samples.extent.y ? row + samples.extent.x : row - (start.y > 0 ? samples.extent.x : 0);
    const int last = samples.extent.x - 1;
#ifndef __CUDA_ARCH__
    // Most runs of a mask or a background are flat, which a CPU can tell in a few instructions.
    if (const int first = start.x * kRun; std::is_integral_v<T> && first + kRun <= last &&
                                          row[first] == next_row[first] && tally::is_flat<kRun + 1>(row + first) &&
                                          tally::is_flat<kRun + 1>(next_row + first)) {
      const R value = sign * row[first];
      return {.plateaus = {widened(value), widened(value)}, .above_floor = widened(value > floor ? value : kBeyond)};
    }
#endif
    R low = kBeyond, high = -kBeyond, above_floor = kBeyond;
    uint32_t steps = 0, clean_steps = 0, unit_steps = 0, floor_steps = 0, floor_jumps = 0;
    for (int x = start.x * kRun; x <= lesser(start.x * kRun + kRun - 1, last); ++x) {
      const int right = x < last ? x + 1 : greater(x - 1, 0);
      const R a = sign * row[x], b = sign * row[right], c = sign * next_row[x], d = sign * next_row[right];
      if (a > floor) above_floor = lesser(above_floor, a);
      if constexpr (!std::is_integral_v<T>) {
        if (!std::isfinite(a * 0 + b * 0 + c * 0 + d * 0)) continue;
      }
      low = lesser(low, greater(greater(a, b), greater(c, d)));
      high = greater(high, lesser(lesser(a, b), lesser(c, d)));
      if (a == b || x == last) continue;
      ++steps;
      clean_steps += row[greater(x - 1, 0)] == row[x] && row[lesser(x + 2, last)] == row[right] ? 1 : 0;
      const bool is_unit = greater(a, b) - lesser(a, b) == 1, at_floor = lesser(a, b) <= floor;
      unit_steps += is_unit ? 1 : 0;
      floor_steps += at_floor ? 1 : 0;
      floor_jumps += at_floor && !is_unit ? 1 : 0;
    }
    return {{widened(low), widened(high)}, steps, clean_steps, unit_steps, floor_steps, floor_jumps,
            widened(above_floor)};
  }
};

}  // namespace

NeighbourSurvey survey_neighbours(Device& device, const VolumeParts& volume, double floor) {
  NeighbourSurvey survey;
  Rescale rising;
  volume.visit([&](const VolumeView& part) {
    const double sign = std::copysign(1, part.rescale.slope);
    rising = {std::abs(part.rescale.slope), part.rescale.intercept};
    // The greatest stored value that is not above the floor, whatever rescaling has rounded.
    const StoredLevel level = store_level(part, std::nextafter(floor, DBL_MAX), Inside::above);
    const double stored_floor = sign > 0 ? level.below_cut : -level.cut;
    visit_type(part.type, [&]<class T>(T) {
      using R = typename SurveyRun<T>::R;
      const Extent runs = runs_of(part.extent);
      survey =
          survey + sum_each(device, "survey neighbours", sample_count(runs),
                            SurveyRun<T>{Samples<T>(part), runs, static_cast<R>(sign), static_cast<R>(stored_floor)});
    });
  });
  for (double* value : {&survey.plateaus.low, &survey.plateaus.high, &survey.above_floor}) {
    if (std::abs(*value) < DBL_MAX) *value = rising.to_value(*value);
  }
  NeighbourSurvey all;
  for (const NeighbourSurvey& part : volume.pooled(std::vector{survey})) all = all + part;
  return all;
}

}  // namespace inkvis
