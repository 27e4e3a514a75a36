// Brings any array into the form that kernels take.
#pragma once

#include "inkvis/core/array.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// The same samples, packed and on `device`: `array` itself if it is so already, and otherwise a copy, which is done
/// on return. Throws TooLarge, or Error if a CPU is given an array that lies on a GPU.
Array packed_on(Device& device, const Array& array);

}  // namespace inkvis
