// Differences of samples without float64, at which most GPUs are 64 times slower than at float32.
#pragma once

#include <limits>
#include <type_traits>

#include "inkvis/core/volume_view.hpp"

namespace inkvis {

template <class T>
using Difference = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// `a - b`, rounded only once.
template <class T>
INKVIS_HD Difference<T> difference(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a - b;
  } else if constexpr (sizeof(T) <= 2) {
    return static_cast<float>(int{a} - int{b});
  } else {
    const auto size = static_cast<float>(static_cast<uint32_t>(greater(a, b)) - static_cast<uint32_t>(lesser(a, b)));
    return a < b ? -size : size;
  }
}

/// The finite sample that is nearest to a stored value.
template <class T>
T nearest_sample(double value) {
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(
      clamped<double>(std::is_integral_v<T> ? std::round(value) : value, Limits::lowest(), Limits::max()));
}

/// A sample from which others are measured, in a form for each type that is known only at run time.
struct StoredCentre {
  double value = 0;
  float narrow = 0;
  uint32_t bits = 0;

  static StoredCentre near(SampleType type, double stored) {
    return visit_type(type, [&]<class T>(T) {
      const T sample = nearest_sample<T>(stored);
      StoredCentre centre{static_cast<double>(sample)};
      if constexpr (std::is_same_v<T, float>) centre.narrow = sample;
      if constexpr (std::is_integral_v<T>) centre.bits = static_cast<uint32_t>(int64_t{sample});
      return centre;
    });
  }

  template <class T>
  INKVIS_HD T as() const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(bits);
    } else if constexpr (std::is_same_v<T, float>) {
      return narrow;
    } else {
      return value;
    }
  }
};

}  // namespace inkvis
