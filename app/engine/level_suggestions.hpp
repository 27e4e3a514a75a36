// Ranges and levels that come from the samples that are data.
#pragma once

#include "engine/any_volume.hpp"

namespace inkvis {

/// Leaves out the padding that `info` declares.
Statistics measure_data(Device& device, const VolumeInfo& info, const VolumeParts& samples);

/// `samples`, set to leave out what `statistics` left out.
VolumeParts without_padding(VolumeParts samples, const VolumeInfo& info, const Statistics& statistics);

/// The values without their rarest extremes; never empty.
Range bulk_of(const Statistics& statistics);

struct Suggestion {
  Survey survey;
  /// Whether it rests on values that a blur or a bin would smear: padding, hot pixels, a mask's zeros or labels.
  bool needs_unfiltered_samples = false;
};

/// `statistics` are what `measure_data` gave for `samples`.
Suggestion suggest(Device& device, const VolumeInfo& info, const Statistics& statistics, const VolumeParts& samples);

}  // namespace inkvis
