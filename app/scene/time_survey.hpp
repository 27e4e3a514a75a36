// Levels and ranges for a whole time series, whose first step may be at rest.
#pragma once

#include "scene/dataset.hpp"

namespace inkvis {

/// Whether a time series' step is too uniform, in its values or its colours, for anything to be chosen from it.
bool is_at_rest(const Dataset& step);

/// Call it before `settle`. Fills in the levels and ranges that `scene` leaves to the data, from a few steps across the
/// series of `step`: a level is the median of theirs, and a range covers all of theirs. Returns a sentence that says
/// so, or nothing if the picture has no such choice open.
std::string settle_over_time(Scene& scene, Backend& backend, const Dataset& step, uint64_t memory_limit,
                             Progress& progress);

}  // namespace inkvis
