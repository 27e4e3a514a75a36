// Wall-clock timing, and summaries of repeated timings.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

namespace inkvis {

class Stopwatch {
 public:
  double milliseconds() const { return Milliseconds(Clock::now() - start_).count(); }

  /// Returns the milliseconds so far, and starts again.
  double lap() {
    const Clock::time_point now = Clock::now();
    return Milliseconds(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  Clock::time_point start_ = Clock::now();
};

/// The value that `share` of the others lie below; 0 if there are none.
inline double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  std::sort(values.begin(), values.end());
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, values.size() - 1);
  return values[below] + (values[above] - values[below]) * (place - static_cast<double>(below));
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace inkvis
