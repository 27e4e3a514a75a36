#pragma once

#include "inkvis/backend/backend.hpp"

namespace inkvis::bench {

/// Trilinear, in the same type and stored units.
Buffer resample(Backend& backend, VolumeView volume, Extent extent);

}  // namespace inkvis::bench
