#include "scene/levels.hpp"

#include <algorithm>
#include <numeric>

namespace inkvis {
namespace {

double share_from(const Statistics& statistics, double value) {
  const Histogram& histogram = statistics.histogram;
  const double bin =
      std::clamp<double>(std::round((value - histogram.low) / histogram.bin_width), 0, histogram.counts.size());
  const uint64_t count = std::reduce(histogram.counts.begin() + static_cast<int>(bin), histogram.counts.end());
  return static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(statistics.finite, 1));
}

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
  dataset.statistics = measure_values(backend, samples);
  dataset.bulk = bulk_of(dataset.statistics);
}

double choose_first_level(Backend& backend, const Dataset& dataset, const VolumeParts& samples) {
  constexpr double kBone = 300;
  constexpr double kTooLittle = 0.0005;
  const Statistics& statistics = dataset.statistics;
  if (is_builtin(dataset.source.file))
    return Builtin(dataset.source).field.level * full_scale(Builtin(dataset.source).info.type);
  if (dataset.is_ct() && share_from(statistics, kBone) > kTooLittle) return kBone;
  if (dataset.is_signed()) return std::min(statistics.mean + 2 * statistics.deviation, dataset.bulk.at(0.75));
  // Where a few extreme values take Otsu's split for themselves, a high percentile shows more.
  const double otsu = otsu_level(statistics.histogram);
  if (share_from(statistics, otsu) > kTooLittle) return otsu;
  const double percentile = value_at_share(backend, samples, statistics, 0.97);
  return percentile > statistics.minimum ? percentile : otsu;
}

double level_value(Backend& backend, const Dataset& dataset, const VolumeParts& samples, Level level) {
  const Statistics& statistics = dataset.statistics;
  switch (level.kind) {
    case Level::Kind::automatic: return dataset.first_level;
    case Level::Kind::sigma: return statistics.mean + level.amount * statistics.deviation;
    case Level::Kind::percent: return value_at_share(backend, samples, statistics, level.amount / 100);
    case Level::Kind::otsu: return otsu_level(statistics.histogram);
    case Level::Kind::value: break;
  }
  return level.amount;
}

}  // namespace inkvis
