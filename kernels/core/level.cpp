#include "inkvis/core/level.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

/// Numbers the values of T in rising order, so that they can be bisected. Floats run from -infinity to infinity.
template <class T>
struct Ranks {
  using Bits = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;

  static int64_t last() {
    if constexpr (std::is_integral_v<T>) {
      return std::numeric_limits<T>::max();
    } else {
      return std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    }
  }

  static int64_t first() {
    return std::is_integral_v<T> ? static_cast<int64_t>(std::numeric_limits<T>::min()) : -last();
  }

  static double value(int64_t rank) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<double>(rank);
    } else {
      return std::copysign(std::bit_cast<T>(static_cast<Bits>(std::abs(rank))), static_cast<T>(rank));
    }
  }
};

}  // namespace

StoredLevel store_level(const VolumeView& volume, double level, Inside inside) {
  if (!std::isfinite(level)) throw Error("the level must be a finite number");
  const bool rising = volume.rescale.slope > 0;
  return visit_type(volume.type, [&]<class T>(T) {
    // Rescaling is monotonic even after rounding, so bisection finds exactly where the comparison changes.
    int64_t low = Ranks<T>::first() - 1;
    int64_t high = Ranks<T>::last() + 1;
    while (low + 1 < high) {
      const int64_t middle = std::midpoint(low, high);
      const bool is_high = (volume.rescale.to_value(Ranks<T>::value(middle)) >= level) == rising;
      (is_high ? high : low) = middle;
    }
    return StoredLevel{Ranks<T>::value(high), Ranks<T>::value(low), volume.rescale.to_sample(level),
                       rising == (inside == Inside::above)};
  });
}

}  // namespace inkvis
