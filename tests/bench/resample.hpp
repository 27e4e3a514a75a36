#pragma once

#include "inkvis/core/volume_view.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis::bench {

/// Trilinear, in the same type and stored units.
Buffer resample(Device& device, VolumeView volume, Extent extent);

}  // namespace inkvis::bench
