// Levels and ranges that come from the data. `samples` are the dataset's, whether or not it holds them.
#pragma once

#include "scene/dataset.hpp"

namespace inkvis {

/// The values without their rarest extremes; never empty.
Range bulk_of(const Statistics& statistics);

/// Sets the dataset's statistics and bulk, which the functions below need.
void survey_values(Backend& backend, Dataset& dataset, const VolumeParts& samples);

/// `samples`, set to leave out the padding that the dataset's statistics left out.
VolumeParts without_padding(VolumeParts samples, const Dataset& dataset);

/// For a dataset that is to be shown: sets its suggested levels, and narrows its bulk if hot pixels had widened it.
void suggest_levels(Backend& backend, Dataset& dataset, Progress& progress);

double level_value(Backend& backend, const Dataset& dataset, const VolumeParts& samples, Level level);

inline double level_value(Backend& backend, const Dataset& dataset, Level level) {
  return level_value(backend, dataset, VolumeParts(dataset.view()), level);
}

}  // namespace inkvis
