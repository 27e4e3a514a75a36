// Levels and ranges for a whole time series, whose first step may be at rest.
#pragma once

#include <functional>

#include "engine/volume.hpp"
#include "scene/settings.hpp"

namespace inkvis {

/// Whether a time series' step is too uniform, in its values or its colours, for anything to be chosen from it.
bool is_at_rest(const Volume& step);

/// Call it before `resolve_defaults`. Fills in the levels and ranges that `scene` leaves to the data, from a few steps
/// across the series of `step`: a level is the median of theirs, and a range covers all of theirs. Returns a sentence
/// that says so, or nothing if the picture has no such choice open. `name_of` gives the front's name for a setting.
std::string resolve_over_time(Scene& scene, Device& device, const Volume& step, Progress& progress,
                              const std::function<std::string(const Setting&)>& name_of);

}  // namespace inkvis
