#include "scene/level_suggestions.hpp"

#include <algorithm>
#include <numeric>

#include "inkvis/analysis/neighbours.hpp"
#include "scene/levels.hpp"

namespace inkvis {
namespace {

/// Whether Otsu's split explains more of the variance than it does of one bell curve, where it explains 64%, or lies in
/// a deep valley, as it does beside a class that is small.
bool has_two_classes(const Statistics& statistics) {
  constexpr double kExplained = 0.72;
  const Histogram& histogram = statistics.histogram;
  const double level = otsu_level(histogram), above = statistics.share_from(level);
  double lift = 0;
  for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const double value = histogram.value_at(static_cast<double>(bin) + 0.5);
    if (value > level)
      lift += (value - statistics.mean) / statistics.deviation * static_cast<double>(histogram.counts[bin]);
  }
  lift /= static_cast<double>(statistics.finite);
  const double between_means = lift * statistics.deviation / (above * (1 - above));
  const double valley =
      statistics.share_from(level - between_means / 8) - statistics.share_from(level + between_means / 8);
  const double smaller = std::min(above, 1 - above);
  return lift * lift > kExplained * above * (1 - above) || (smaller > 0.001 && valley < smaller / 20);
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
      // Some label maps mark what is to be ignored with -1.
      background_ = statistics_.maximum > 0 && statistics_.share_at(0) > 0.5 ? 0 : statistics_.minimum;
      survey_ = survey_neighbours(backend, samples_, background_);
      is_label_map_ = looks_like_labels();
      leave_out_hot_pixels();
    }
    bulk_ = bulk_of(statistics_);
    if (survey_.steps > 0 && !is_label_map_ && dataset.statistics.left_out == 0) leave_out_mask();
  }

  Suggestion suggestion() const {
    return {{first_level(), otsu_level(statistics_.histogram)}, bulk_, is_label_map_ || statistics_.left_out > 0};
  }

 private:
  /// Labels lie in flat patches on a background. So does a slow ramp of whole numbers, but that rises by ones, and
  /// does so from the background too.
  bool looks_like_labels() const {
    constexpr int kFewValues = 16;
    const double background = statistics_.share_at(background_);
    const bool few =
        std::ranges::count_if(statistics_.histogram.counts, [](uint64_t n) { return n > 0; }) <= kFewValues;
    const bool flat = 2 * survey_.clean_steps > survey_.steps;
    // A hot pixel can squeeze all else into a few bins, but then the next value shares the first one's bin.
    const bool coarse = survey_.above_floor < statistics_.histogram.value_at(1);
    const bool jumps = 2 * survey_.unit_steps < survey_.steps || 4 * survey_.floor_jumps > survey_.floor_steps;
    if (flat) return (background >= 0.05 && few) || ((background >= 0.05 || background_ == 0) && jumps);
    // Points and lines touch little but the background.
    const bool thin = 20 * survey_.floor_jumps > 19 * survey_.steps && background >= 0.5;
    return (thin || (few && background >= 0.2)) && !coarse;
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
    const double otsu = otsu_level(statistics_.histogram), zeros = statistics_.share_at(0);
    const double with_zeros = otsu > 0 ? 1 - statistics_.share_from(otsu) : statistics_.share_from(otsu);
    // Fewer zeros matter only where Otsu's level has set them apart.
    const double least = with_zeros < 2 * zeros ? zeros / 2 : kLeastShare;
    if (zeros < least) return;
    VolumeParts narrowed = samples_;
    const double rounding = 1e-9 * std::abs(dataset_.info.rescale.intercept);
    narrowed.without = {-rounding, rounding};
    const Statistics rest = measure_values(backend_, narrowed);
    if (static_cast<double>(rest.finite) > (1 - least) * static_cast<double>(statistics_.finite) ||
        rest.minimum == rest.maximum)
      return;
    const auto is_lopsided = [&](double level) { return std::abs(rest.share_from(level) - 0.5) > 0.5 - kLeastShare; };
    const bool at_an_end =
        rest.minimum > 0 || rest.maximum < 0 || (is_lopsided(0) && std::abs(rest.mean) > rest.deviation);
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
    if (dataset_.is_ct() && statistics_.share_from(kBone) > kTooLittle) return kBone;
    const double above_noise = std::min(statistics_.mean + 2 * statistics_.deviation, bulk_.at(0.75));
    if (dataset_.is_signed()) return above_noise;
    if (is_label_map_) return std::midpoint(background_, survey_.above_floor);
    const double otsu = otsu_level(statistics_.histogram);
    if (is_masked_noise_) return std::max(otsu, above_noise);
    // Where a few extreme values take Otsu's split for themselves, a high percentile shows more.
    if (statistics_.share_from(otsu) > kTooLittle) return otsu;
    const double percentile = value_at_share(backend_, samples_, statistics_, 0.97);
    return percentile > statistics_.minimum ? percentile : otsu;
  }

  Backend& backend_;
  const Dataset& dataset_;
  VolumeParts samples_;
  Statistics statistics_;
  NeighbourSurvey survey_;
  Range bulk_;
  double background_ = 0;
  bool is_label_map_ = false;
  bool is_masked_noise_ = false;
};

}  // namespace

Suggestion suggest_from(Backend& backend, const Dataset& dataset, const VolumeParts& samples) {
  return Suggester(backend, dataset, samples).suggestion();
}

}  // namespace inkvis
