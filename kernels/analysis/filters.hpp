// New volumes from old ones, in the back end's memory. Results are float32, in rescaled units.
#pragma once

#include <array>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/geometry.hpp"

namespace inkvis {

enum class Derived { none, speed, vorticity, q_criterion };

/// From the three world components of a velocity on one grid. Derivatives are second-order differences in world
/// space, and first-order on the volume's faces. Vorticity is the curl's magnitude.
Buffer derive(Backend& backend, Derived field, const std::array<VolumeView, 3>& velocity, const Geometry& geometry);

/// A Gaussian blur with `sigma` in samples along each axis. Non-finite samples stay as they are and count for nothing,
/// as does the outside of the volume.
Buffer blur(Backend& backend, const VolumeView& volume, Double3 sigma);

/// How many samples to each side a blur reads, along an axis of that `size`.
inline int blur_reach(double sigma, int size) { return static_cast<int>(lesser<double>(std::ceil(3.5 * sigma), size)); }

}  // namespace inkvis
