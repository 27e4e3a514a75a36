// Round numbers to mark an axis with.
#pragma once

#include <vector>

namespace inkvis {

/// The multiples of 1, 2 or 5 times a power of ten from `low` to `high`: as many as fit within `most`.
std::vector<double> linear_ticks(double low, double high, int most);

/// The same for a logarithmic axis, whose ends are positive.
std::vector<double> log_ticks(double low, double high, int most);

}  // namespace inkvis
