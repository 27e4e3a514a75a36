// How samples compare with their neighbours in a slice, which tells hot pixels from objects, and labels from greys.
#pragma once

#include "inkvis/analysis/statistics.hpp"

namespace inkvis {

/// In rescaled units. Only neighbours within a slice are compared, so slabs give the same as the whole.
struct NeighbourSurvey {
  /// The least and greatest values that all of some 2 by 2 block reach. Anything beyond is a speck or a thin line.
  Interval plateaus = Interval::empty();
  /// Places along x where the value changes.
  uint64_t steps = 0;
  /// Of those, the ones between two runs of equal samples, and the ones of one stored unit.
  uint64_t clean_steps = 0;
  uint64_t unit_steps = 0;
  /// Of the steps, the ones where the value leaves or reaches the `floor`, and those where it does so by over one unit.
  uint64_t floor_steps = 0;
  uint64_t floor_jumps = 0;
  /// The least value above the `floor` that was given; DBL_MAX if there is none.
  double above_floor = DBL_MAX;

  friend INKVIS_HD NeighbourSurvey operator+(const NeighbourSurvey& a, const NeighbourSurvey& b) {
    return {{lesser(a.plateaus.low, b.plateaus.low), greater(a.plateaus.high, b.plateaus.high)},
            a.steps + b.steps,
            a.clean_steps + b.clean_steps,
            a.unit_steps + b.unit_steps,
            a.floor_steps + b.floor_steps,
            a.floor_jumps + b.floor_jumps,
            lesser(a.above_floor, b.above_floor)};
  }
};

/// One pass over the volume. Samples that are not finite count for nothing.
NeighbourSurvey survey_neighbours(Device& device, const VolumeParts& volume, double floor);

}  // namespace inkvis
