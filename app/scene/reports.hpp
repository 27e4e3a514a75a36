// Sums of extraction reports.
#pragma once

#include "inkvis/surface/request.hpp"

namespace inkvis {

/// Adds counts and times, as for several surfaces.
inline SurfaceReport& operator+=(SurfaceReport& sum, const SurfaceReport& more) {
  sum.active_cells += more.active_cells;
  sum.size = sum.size + more.size;
  sum.milliseconds.classify += more.milliseconds.classify;
  sum.milliseconds.select += more.milliseconds.select;
  sum.milliseconds.emit += more.milliseconds.emit;
  return sum;
}

}  // namespace inkvis
