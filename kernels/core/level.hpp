// A level, turned once into an exact test on stored samples.
#pragma once

#include <limits>
#include <type_traits>

#include "inkvis/core/volume_view.hpp"

namespace inkvis {

/// Which samples are inside: `value >= level`, or `value < level`. NaN never is.
enum class Inside { above, below };

template <class T>
struct Threshold {
  T bound;
  /// Integers negate the answer; floats negate the sample, so that NaN fails either way.
  bool flip;

  INKVIS_HD bool inside(T sample) const {
    if constexpr (std::is_integral_v<T>) {
      return (sample >= bound) != flip;
    } else {
      return (flip ? -sample : sample) >= bound;
    }
  }
};

/// The type in which differences of samples are exact, or as good as the samples.
template <class T>
using Real = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;

/// A level in a volume's stored units.
struct StoredLevel {
  /// The least stored value on the high side of the level; above the type's range if there is none.
  double cut;
  /// The greatest stored value on the low side; below the type's range if there is none.
  double below_cut;
  /// Where interpolation crosses.
  double crossing;
  bool inside_is_high;

  template <class T>
  Threshold<T> threshold() const {
    if constexpr (std::is_integral_v<T>) {
      if (cut > std::numeric_limits<T>::max()) return {std::numeric_limits<T>::min(), inside_is_high};
      return {static_cast<T>(cut), !inside_is_high};
    } else {
      return {static_cast<T>(inside_is_high ? cut : -below_cut), !inside_is_high};
    }
  }
};

/// `level` is finite, and in rescaled units.
StoredLevel store_level(const VolumeView& volume, double level, Inside inside);

}  // namespace inkvis
