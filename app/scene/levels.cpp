#include "scene/levels.hpp"

#include <algorithm>
#include <numeric>

#include "inkvis/analysis/neighbours.hpp"

namespace inkvis {
namespace {

/// Of the values, to the nearest bin.
double share_from(const Statistics& statistics, double value) {
  const Histogram& histogram = statistics.histogram;
  const double bin =
      std::clamp<double>(std::round((value - histogram.low) / histogram.bin_width), 0, histogram.counts.size());
  const uint64_t count = std::reduce(histogram.counts.begin() + static_cast<int>(bin), histogram.counts.end());
  return static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(statistics.finite, 1));
}

/// Of the values, in the bin that holds `value`.
double share_at(const Statistics& statistics, double value) {
  const Histogram& histogram = statistics.histogram;
  if (value < statistics.minimum || value > statistics.maximum) return 0;
  const double bin = std::clamp<double>((value - histogram.low) / histogram.bin_width, 0, histogram.counts.size() - 1);
  return static_cast<double>(histogram.counts[static_cast<size_t>(bin)]) /
         static_cast<double>(std::max<uint64_t>(statistics.finite, 1));
}

/// Whether Otsu's split explains more of the variance than it does of one bell curve, where it explains 64%.
bool has_two_classes(const Statistics& statistics) {
  constexpr double kExplained = 0.72;
  const Histogram& histogram = statistics.histogram;
  const double level = otsu_level(histogram), above = share_from(statistics, level);
  double lift = 0;
  for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const double value = histogram.value_at(static_cast<double>(bin) + 0.5);
    if (value > level)
      lift += (value - statistics.mean) / statistics.deviation * static_cast<double>(histogram.counts[bin]);
  }
  lift /= static_cast<double>(statistics.finite);
  return lift * lift > kExplained * above * (1 - above);
}

VolumeParts without_padding(VolumeParts samples, const Dataset& dataset) {
  if (dataset.statistics.left_out > 0) samples.without = *dataset.info.padding;
  return samples;
}

/// Narrows the samples down to those that levels should be chosen from.
class Suggester {
 public:
  Suggester(Backend& backend, const Dataset& dataset, const VolumeParts& samples)
      : backend_(backend),
        dataset_(dataset),
        samples_(without_padding(samples, dataset)),
        statistics_(dataset.statistics) {
    if (statistics_.minimum < statistics_.maximum && !is_builtin(dataset.source.file)) {
      survey_ = survey_neighbours(backend, samples_, statistics_.minimum);
      is_label_map_ = looks_like_labels();
      if (!is_label_map_) leave_out_hot_pixels();
    }
    bulk_ = bulk_of(statistics_);
    if (survey_.steps > 0 && !is_label_map_ && dataset.statistics.left_out == 0) leave_out_mask();
  }

  Range bulk() const { return bulk_; }
  SuggestedLevels levels() const { return {first_level(), otsu_level(statistics_.histogram)}; }

 private:
  /// Labels lie in flat patches on a background. So does a slow ramp of whole numbers, but that rises by ones.
  bool looks_like_labels() const {
    constexpr int kFewValues = 16;
    const double background = share_at(statistics_, statistics_.minimum);
    const bool few =
        std::ranges::count_if(statistics_.histogram.counts, [](uint64_t n) { return n > 0; }) <= kFewValues;
    const bool flat = 2 * survey_.clean_steps > survey_.steps;
    // A hot pixel can squeeze all else into a few bins, but then the next value shares the first one's bin.
    const bool coarse = survey_.above_floor < statistics_.histogram.value_at(1);
    if (flat) return background >= 0.05 && (few || 2 * survey_.unit_steps < survey_.steps);
    return few && !coarse && background >= 0.5;
  }

  /// These are rare, stand alone in their slices, and lie far beyond all that does not.
  void leave_out_hot_pixels() {
    const auto [low, high] = survey_.plateaus;
    if (!(low < high)) return;
    VolumeParts narrowed = samples_;
    narrowed.within = {low - 2 * (high - low), high + 2 * (high - low)};
    if (narrowed.within.holds(statistics_.minimum) && narrowed.within.holds(statistics_.maximum)) return;
    const Statistics rest = measure_values(backend_, narrowed);
    if (statistics_.finite - rest.finite > statistics_.finite / 100) return;
    samples_ = narrowed;
    statistics_ = rest;
  }

  /// Many exact zeros are a mask if other values lie on both sides of them. At one end of the values they may just be
  /// the background, unless they take Otsu's level for themselves while the rest has two classes of its own.
  void leave_out_mask() {
    constexpr double kLeastShare = 0.05;
    if (share_at(statistics_, 0) < kLeastShare) return;
    VolumeParts narrowed = samples_;
    const double rounding = 1e-9 * std::abs(dataset_.info.rescale.intercept);
    narrowed.without = {-rounding, rounding};
    const Statistics rest = measure_values(backend_, narrowed);
    if (static_cast<double>(rest.finite) > (1 - kLeastShare) * static_cast<double>(statistics_.finite) ||
        rest.minimum == rest.maximum)
      return;
    const auto is_lopsided = [&](double level) { return std::abs(share_from(rest, level) - 0.5) > 0.5 - kLeastShare; };
    const bool at_an_end =
        rest.minimum > 0 || rest.maximum < 0 || (is_lopsided(0) && std::abs(rest.mean) > rest.deviation);
    const double otsu = otsu_level(statistics_.histogram);
    const bool taken = is_lopsided(otsu) && std::abs(otsu) < std::abs(rest.mean);
    if (at_an_end && !(taken && has_two_classes(rest))) return;
    samples_ = narrowed;
    statistics_ = rest;
    is_masked_noise_ = !has_two_classes(rest) && std::abs(rest.mean) < rest.deviation;
  }

  double first_level() const {
    constexpr double kBone = 300;
    constexpr double kTooLittle = 0.0005;
    if (is_builtin(dataset_.source.file)) {
      const Builtin builtin(dataset_.source);
      return builtin.field.level * full_scale(builtin.info.type);
    }
    if (dataset_.is_ct() && share_from(statistics_, kBone) > kTooLittle) return kBone;
    const double above_noise = std::min(statistics_.mean + 2 * statistics_.deviation, bulk_.at(0.75));
    if (dataset_.is_signed()) return above_noise;
    if (is_label_map_) return std::midpoint(statistics_.minimum, survey_.above_floor);
    const double otsu = otsu_level(statistics_.histogram);
    if (is_masked_noise_) return std::max(otsu, above_noise);
    // Where a few extreme values take Otsu's split for themselves, a high percentile shows more.
    if (share_from(statistics_, otsu) > kTooLittle) return otsu;
    const double percentile = value_at_share(backend_, samples_, statistics_, 0.97);
    return percentile > statistics_.minimum ? percentile : otsu;
  }

  Backend& backend_;
  const Dataset& dataset_;
  VolumeParts samples_;
  Statistics statistics_;
  NeighbourSurvey survey_;
  Range bulk_;
  bool is_label_map_ = false;
  bool is_masked_noise_ = false;
};

}  // namespace

Range bulk_of(const Statistics& statistics) {
  const std::vector<uint64_t>& counts = statistics.histogram.counts;
  const uint64_t rare = statistics.finite / 5000;
  size_t first = 0;
  size_t end = counts.size();
  for (uint64_t sum = 0; first + 1 < end && (sum += counts[first]) <= rare;) ++first;
  for (uint64_t sum = 0; first + 1 < end && (sum += counts[end - 1]) <= rare;) --end;
  const Range bulk{std::max(statistics.minimum, statistics.histogram.value_at(static_cast<double>(first))),
                   std::min(statistics.maximum, statistics.histogram.value_at(static_cast<double>(end)))};
  if (bulk.low < bulk.high) return bulk;
  return {statistics.minimum,
          std::max(statistics.maximum, statistics.minimum + std::max(1.0, std::abs(statistics.minimum)))};
}

void survey_values(Backend& backend, Dataset& dataset, const VolumeParts& samples) {
  VolumeParts data = samples;
  data.without = dataset.info.padding.value_or(Interval::empty());
  dataset.statistics = measure_values(backend, data);
  // Where only one value is left, as in a mask, the padding is its background.
  if (dataset.statistics.left_out > 0 && dataset.statistics.minimum == dataset.statistics.maximum)
    dataset.statistics = measure_values(backend, samples);
  dataset.bulk = bulk_of(dataset.statistics);
}

void suggest_levels(Backend& backend, Dataset& dataset) {
  const Suggester suggester(backend, dataset, VolumeParts(dataset.view()));
  dataset.levels = suggester.levels();
  dataset.bulk = suggester.bulk();
}

double level_value(Backend& backend, const Dataset& dataset, const VolumeParts& samples, Level level) {
  const Statistics& statistics = dataset.statistics;
  const auto suggested = [&] {
    return dataset.levels ? *dataset.levels : Suggester(backend, dataset, samples).levels();
  };
  switch (level.kind) {
    case Level::Kind::automatic: return suggested().first;
    case Level::Kind::sigma: return statistics.mean + level.amount * statistics.deviation;
    case Level::Kind::percent:
      return value_at_share(backend, without_padding(samples, dataset), statistics, level.amount / 100);
    case Level::Kind::otsu: return suggested().otsu;
    case Level::Kind::value: break;
  }
  return level.amount;
}

}  // namespace inkvis
