// A range of values.
#pragma once

#include <cfloat>

#include "inkvis/core/portable.hpp"

namespace inkvis {

/// Both ends belong to it. By default it holds every finite value.
struct Interval {
  double low = -DBL_MAX;
  double high = DBL_MAX;

  INKVIS_HD static constexpr Interval empty() { return {DBL_MAX, -DBL_MAX}; }
  INKVIS_HD bool holds(double value) const { return value >= low && value <= high; }
};

}  // namespace inkvis
