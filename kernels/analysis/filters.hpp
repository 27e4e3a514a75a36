// New volumes from old ones, in the device's memory. Results are in rescaled units.
#pragma once

#include <array>

#include "inkvis/core/geometry.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

enum class Derived { none, speed, vorticity, q_criterion };

/// From the three world components of a velocity on one grid. Derivatives are second-order differences in world
/// space, and first-order on the volume's faces and beside NaN. Vorticity is the curl's magnitude. The result is
/// float32.
Buffer derive(Device& device, Derived field, const std::array<VolumeView, 3>& velocity, const Geometry& geometry);

/// A Gaussian blur with `sigma` in samples along each axis. Non-finite samples stay as they are and count for nothing,
/// as does the outside of the volume. The result has the `blurred_type`.
Buffer blur(Device& device, const VolumeView& volume, Double3 sigma);

/// float64 where float32 could not hold the differences between samples, and otherwise float32.
inline SampleType blurred_type(SampleType type, Rescale rescale) {
  const bool wide = size_of(type) >= 4 && type != SampleType::float32;
  return wide || std::abs(rescale.intercept) > 0x1p16 * std::abs(rescale.slope) ? SampleType::float64
                                                                                : SampleType::float32;
}

/// How many samples to each side a blur reads, along an axis of that `size`.
inline int blur_reach(double sigma, int size) { return static_cast<int>(lesser<double>(std::ceil(3.5 * sigma), size)); }

}  // namespace inkvis
