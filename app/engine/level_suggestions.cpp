#include "engine/level_suggestions.hpp"

#include <algorithm>
#include <numeric>

#include "inkvis/analysis/neighbours.hpp"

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
  Suggester(Device& device, const VolumeInfo& info, const Statistics& statistics, const VolumeParts& samples)
      : device_(device),
        info_(info),
        all_(statistics),
        samples_(without_padding(samples, info, statistics)),
        statistics_(statistics) {
    if (statistics_.minimum < statistics_.maximum && !info.own_level) {
      // Some label maps mark what is to be ignored with -1.
      background_ = statistics_.maximum > 0 && statistics_.share_at(0) > 0.5 ? 0 : statistics_.minimum;
      neighbours_ = survey_neighbours(device, samples_, background_);
      is_label_map_ = looks_like_labels();
      leave_out_hot_pixels();
    }
    bulk_ = bulk_of(statistics_);
    if (neighbours_.steps > 0 && !is_label_map_ && statistics.left_out == 0) leave_out_mask();
  }

  Suggestion suggestion() const {
    const bool has_whole_ends = std::trunc(all_.minimum) == all_.minimum && std::trunc(all_.maximum) == all_.maximum;
    return {{all_, bulk_, first_level(), otsu_level(statistics_.histogram), is_ct(), is_signed(),
             has_whole_ends && (is_label_map_ || may_be_dense_labels())},
            is_label_map_ || statistics_.left_out > 0};
  }

 private:
  bool is_ct() const {
    // Air at -1000 beside something denser than water gives it away where the file does not say.
    return info_.value_unit == "HU" || (info_.geometry.space != Space::none && bulk_.low > -3100 && bulk_.low < -900 &&
                                        bulk_.high > 200 && all_.mean < -100 && all_.maximum < 33000);
  }

  bool is_signed() const { return !is_ct() && bulk_.is_about_zero() && std::abs(all_.mean) < all_.deviation / 4; }

  /// Labels lie in flat patches on a background. So does a slow ramp of whole numbers, but that rises by ones, and
  /// does so from the background too.
  bool looks_like_labels() const {
    constexpr int kFewValues = 16;
    const double background = statistics_.share_at(background_);
    const bool few =
        std::ranges::count_if(statistics_.histogram.counts, [](uint64_t n) { return n > 0; }) <= kFewValues;
    const bool flat = 2 * neighbours_.clean_steps > neighbours_.steps;
    // A hot pixel can squeeze all else into a few bins, but then the next value shares the first one's bin.
    const bool coarse = neighbours_.above_floor < statistics_.histogram.value_at(1);
    const bool jumps =
        2 * neighbours_.unit_steps < neighbours_.steps || 4 * neighbours_.floor_jumps > neighbours_.floor_steps;
    if (flat) return (background >= 0.05 && few) || ((background >= 0.05 || background_ == 0) && jumps);
    // Points and lines touch little but the background.
    const bool thin = 20 * neighbours_.floor_jumps > 19 * neighbours_.steps && background >= 0.5;
    return (thin || (few && background >= 0.2)) && !coarse;
  }

  /// Grains and cells leave no background. Ids of 64 bits may have been rounded to one value.
  bool may_be_dense_labels() const {
    const bool is_flat = 2 * neighbours_.clean_steps > neighbours_.steps;
    const bool has_long_ids =
        !info_.arrays.empty() && info_.arrays[info_.array].type.ends_with("int64") && all_.maximum > 0x1p53;
    return has_long_ids || (is_flat && 2 * neighbours_.unit_steps < neighbours_.steps);
  }

  /// These are rare, stand alone in their slices, and lie far beyond all that does not.
  void leave_out_hot_pixels() {
    const auto [low, high] = neighbours_.plateaus;
    if (!(low < high)) return;
    VolumeParts narrowed = samples_;
    narrowed.within = {low - 2 * (high - low), high + 2 * (high - low)};
    if (narrowed.within.holds(statistics_.minimum) && narrowed.within.holds(statistics_.maximum)) return;
    const Statistics rest = measure_values(device_, narrowed);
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
    const double rounding = 1e-9 * std::abs(info_.rescale.intercept);
    narrowed.without = {-rounding, rounding};
    const Statistics rest = measure_values(device_, narrowed);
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
    if (info_.own_level) return *info_.own_level;
    if (is_ct() && statistics_.share_from(kBone) > kTooLittle) return kBone;
    const double above_noise = std::min(statistics_.mean + 2 * statistics_.deviation, bulk_.at(0.75));
    if (is_signed()) return above_noise;
    if (is_label_map_) return std::midpoint(background_, neighbours_.above_floor);
    const double otsu = otsu_level(statistics_.histogram);
    if (is_masked_noise_) return std::max(otsu, above_noise);
    // Where a few extreme values take Otsu's split for themselves, a high percentile shows more.
    if (statistics_.share_from(otsu) > kTooLittle) return otsu;
    const double percentile = value_at_share(device_, samples_, statistics_, 0.97);
    return percentile > statistics_.minimum ? percentile : otsu;
  }

  Device& device_;
  const VolumeInfo& info_;
  const Statistics& all_;
  VolumeParts samples_;
  Statistics statistics_;
  NeighbourSurvey neighbours_;
  Range bulk_;
  double background_ = 0;
  bool is_label_map_ = false;
  bool is_masked_noise_ = false;
};

}  // namespace

Statistics measure_data(Device& device, const VolumeInfo& info, const VolumeParts& samples) {
  VolumeParts data = samples;
  data.without = info.padding.value_or(Interval::empty());
  Statistics statistics = measure_values(device, data);
  // Where only one value is left, as in a mask, the padding is its background.
  return statistics.left_out > 0 && statistics.minimum == statistics.maximum ? measure_values(device, samples)
                                                                             : statistics;
}

VolumeParts without_padding(VolumeParts samples, const VolumeInfo& info, const Statistics& statistics) {
  if (statistics.left_out > 0) samples.without = *info.padding;
  return samples;
}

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

Suggestion suggest(Device& device, const VolumeInfo& info, const Statistics& statistics, const VolumeParts& samples) {
  return Suggester(device, info, statistics, samples).suggestion();
}

}  // namespace inkvis
