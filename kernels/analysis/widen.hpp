// Number types that other libraries' arrays have, and kernels do not take.
#pragma once

#include "inkvis/core/array.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// In an Array, the first two pass for uint16, and the others for float64.
enum class ForeignType { float16, bfloat16, int64, uint64 };

/// A copy of a packed array on the device, as float32 or else float64. It returns when that is there.
Array widened(Device& device, const Array& packed, ForeignType type);

}  // namespace inkvis
