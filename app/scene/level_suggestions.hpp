// The first level and Otsu's, chosen from the samples that are data.
#pragma once

#include "scene/dataset.hpp"

namespace inkvis {

struct Suggestion {
  SuggestedLevels levels;
  /// The dataset's bulk without its hot pixels.
  Range bulk;
  /// Whether it rests on values that a blur or a bin would smear: padding, hot pixels, a mask's zeros or labels.
  bool needs_unfiltered_samples = false;
};

/// `dataset` has its statistics, which are of `samples`.
Suggestion suggest_from(Backend& backend, const Dataset& dataset, const VolumeParts& samples);

}  // namespace inkvis
