#include "engine/any_volume.hpp"

#include <algorithm>

#include "engine/level_suggestions.hpp"
#include "engine/plan.hpp"
#include "engine/prepare.hpp"
#include "inkvis/core/assert.hpp"

namespace inkvis {
namespace {

/// Slices from all through the file, as they are stored. Nothing if there is no room for them.
std::optional<HostVolume> sample_unfiltered(const AnyVolume& volume, Progress& progress) {
  constexpr uint64_t kMostSamples = 32 << 20, kLeastSlices = 3;
  Region region = volume.overview.region(region_of(volume.input.load));
  region.bin = 1;
  const std::unique_ptr<RegionReader> reader = volume.source->open(region, progress);
  reader->allow_cache(kLeastCacheBytes);
  HostVolume sample{reader->info(), Buffer()};
  VolumeInfo& info = sample.info;
  apply_placement(info, volume.input);
  const uint64_t slices = info.extent.z, area = sample_count({info.extent.x, info.extent.y, 1});
  const uint64_t count = std::min(slices, std::max(kMostSamples / area, kLeastSlices));
  const uint64_t slice_bytes = area * size_of(info.type);
  if (count * slice_bytes > available_host_bytes() / 4) return std::nullopt;
  info.extent.z = static_cast<int>(count);
  sample.samples = Buffer(count * slice_bytes, host_memory());
  for (uint64_t i = 0; i < count; ++i)
    reader->read(static_cast<int>((2 * i + 1) * slices / (2 * count)), 1,
                 sample.samples.as<std::byte>() + i * slice_bytes);
  return sample;
}

/// Padding, masks and labels all leave many samples at one value, and that shows even after binning.
bool may_be_smeared(const AnyVolume& volume, const Statistics& statistics) {
  const Input& input = volume.input;
  if (!volume.source || !volume.source->is_stored() || input.derive != Derived::none || input.load.as_labels)
    return false;
  const bool has_background =
      volume.info.padding || std::max(statistics.share_at(0), statistics.share_at(statistics.minimum)) >= 0.01;
  return input.denoise > 0 || (volume.overview.region(region_of(input.load)).bin > 1 && has_background);
}

/// It takes the same slices from the file whether the volume is held or streamed, so both get the same levels.
void take_unfiltered_levels(Survey& survey, const AnyVolume& volume, Progress& progress) {
  const std::optional<HostVolume> sample = sample_unfiltered(volume, progress);
  if (!sample) return;
  const std::unique_ptr<Device> cpu = make_cpu_device();
  const VolumeParts samples(sample->view());
  const Suggestion unfiltered = suggest(*cpu, sample->info, measure_data(*cpu, sample->info, samples), samples);
  if (!unfiltered.needs_unfiltered_samples) return;
  survey.first_level = unfiltered.survey.first_level;
  survey.otsu_level = unfiltered.survey.otsu_level;
}

}  // namespace

const Statistics& AnyVolume::statistics(Device& device) const {
  return findings_->statistics.get([&] { return measure_data(device, info, parts()); });
}

const Survey& AnyVolume::survey(Device& device, Progress& progress) const {
  return findings_->survey.get([&] {
    Survey made = suggest(device, info, statistics(device), parts()).survey;
    if (may_be_smeared(*this, made.statistics)) take_unfiltered_levels(made, *this, progress);
    return made;
  });
}

const Survey& AnyVolume::survey() const {
  const Survey* made = findings_->survey.if_made();
  INKVIS_ASSERT(made != nullptr);
  return *made;
}

double AnyVolume::value_of(Level level, Device& device, Progress& progress) const {
  switch (level.kind) {
    case Level::Kind::automatic: return info.own_level ? *info.own_level : survey(device, progress).first_level;
    case Level::Kind::otsu: return survey(device, progress).otsu_level;
    case Level::Kind::sigma: return statistics(device).mean + level.amount * statistics(device).deviation;
    case Level::Kind::percent:
      return value_at_share(device, without_padding(parts(), info, statistics(device)), statistics(device),
                            level.amount / 100);
    case Level::Kind::value: break;
  }
  return level.amount;
}

std::vector<std::string> AnyVolume::files() const {
  std::vector<std::string> all = source ? source->files() : std::vector<std::string>{};
  all.insert(all.end(), info.files.begin(), info.files.end());
  if (!input.label_names.empty()) all.push_back(input.label_names);
  return all;
}

}  // namespace inkvis
