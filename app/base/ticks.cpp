#include "base/ticks.hpp"

#include <cmath>
#include <iterator>

namespace inkvis {

std::vector<double> linear_ticks(double low, double high, int most) {
  if (!(low < high) || !std::isfinite(high - low)) return {};
  // Ends that miss a round number only by rounding still get its tick.
  constexpr double kSlack = 1e-9;
  for (double decade = std::pow(10, std::floor(std::log10((high - low) / most)));; decade *= 10) {
    for (const double step : {decade, 2 * decade, 5 * decade}) {
      const double first = std::ceil(low / step - kSlack);
      const double count = std::floor(high / step + kSlack) - first + 1;
      if (count > most) continue;
      std::vector<double> ticks;
      while (static_cast<double>(ticks.size()) < count)
        ticks.push_back((first + static_cast<double>(ticks.size())) * step);
      return ticks;
    }
  }
}

std::vector<double> log_ticks(double low, double high, int most) {
  if (!(low > 0 && high >= 8 * low)) return linear_ticks(low, high, most);
  const std::vector<double> patterns[] = {{1, 2, 5}, {1, 3}, {1}};
  for (int attempt = 0;; ++attempt) {
    std::vector<double> ticks;
    const int decades = attempt < 3 ? 1 : attempt - 1;
    for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high); power += decades) {
      for (const double digit : patterns[attempt < 3 ? attempt : 2]) {
        if (const double tick = digit * std::pow(10, power); tick >= low && tick <= high) ticks.push_back(tick);
      }
    }
    if (std::ssize(ticks) <= most) return ticks;
  }
}

}  // namespace inkvis
