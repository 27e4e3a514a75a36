#include "scene/levels.hpp"

#include <algorithm>

#include "scene/level_suggestions.hpp"
#include "volume/load.hpp"

namespace inkvis {
namespace {

/// Slices from all through the file, as they are stored, on the CPU. Nothing if there is no room for them.
std::optional<Dataset> sample_unfiltered(const Source& source, Progress& progress) {
  constexpr uint64_t kMostSamples = 32 << 20, kLeastSlices = 3;
  LoadOptions load = source.load;
  load.bin = 1;
  VolumeReader reader(source.file, load, progress);
  std::optional<Dataset> sample(std::in_place);
  VolumeInfo& info = sample->info = reader.info();
  apply_space(info, source.space);
  const uint64_t slices = info.extent.z, area = sample_count({info.extent.x, info.extent.y, 1});
  const uint64_t count = std::min(slices, std::max(kMostSamples / area, kLeastSlices));
  const uint64_t slice_bytes = area * size_of(info.type);
  if (count * slice_bytes > available_host_bytes() / 4) return std::nullopt;
  info.extent.z = static_cast<int>(count);
  sample->samples = Buffer(count * slice_bytes, host_memory());
  for (uint64_t i = 0; i < count; ++i)
    reader.read(static_cast<int>((2 * i + 1) * slices / (2 * count)), 1,
                sample->samples.as<std::byte>() + i * slice_bytes);
  return sample;
}

/// Padding, masks and labels all leave many samples at one value, and that shows even after binning.
bool may_be_smeared(const Dataset& dataset) {
  const Source& source = dataset.source;
  if (is_builtin(source.file) || source.derive != Derived::none) return false;
  const Statistics& statistics = dataset.statistics;
  const bool has_background =
      dataset.info.padding || std::max(statistics.share_at(0), statistics.share_at(statistics.minimum)) >= 0.01;
  return source.denoise > 0 || (source.load.bin > 1 && has_background);
}

/// It takes the same slices from the file whether the volume is held or streamed, so both get the same levels.
Suggestion suggest(Backend& backend, const Dataset& dataset, const VolumeParts& samples, Progress& progress) {
  Suggestion suggestion = suggest_from(backend, dataset, samples);
  std::optional<Dataset> sample = may_be_smeared(dataset) ? sample_unfiltered(dataset.source, progress) : std::nullopt;
  if (!sample) return suggestion;
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  survey_values(*cpu, *sample, VolumeParts(sample->view()));
  const Suggestion unfiltered = suggest_from(*cpu, *sample, VolumeParts(sample->view()));
  if (unfiltered.needs_unfiltered_samples) suggestion.levels = unfiltered.levels;
  return suggestion;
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
  VolumeParts data = samples;
  data.without = dataset.info.padding.value_or(Interval::empty());
  dataset.statistics = measure_values(backend, data);
  // Where only one value is left, as in a mask, the padding is its background.
  if (dataset.statistics.left_out > 0 && dataset.statistics.minimum == dataset.statistics.maximum)
    dataset.statistics = measure_values(backend, samples);
  dataset.bulk = bulk_of(dataset.statistics);
}

VolumeParts without_padding(VolumeParts samples, const Dataset& dataset) {
  if (dataset.statistics.left_out > 0) samples.without = *dataset.info.padding;
  return samples;
}

void suggest_levels(Backend& backend, Dataset& dataset, Progress& progress) {
  const Suggestion suggestion = suggest(backend, dataset, VolumeParts(dataset.view()), progress);
  dataset.levels = suggestion.levels;
  dataset.bulk = suggestion.bulk;
}

double level_value(Backend& backend, const Dataset& dataset, const VolumeParts& samples, Level level) {
  const Statistics& statistics = dataset.statistics;
  const auto suggested = [&] {
    Progress progress;
    return dataset.levels ? *dataset.levels : suggest(backend, dataset, samples, progress).levels;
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
