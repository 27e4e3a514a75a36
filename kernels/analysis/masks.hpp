// Hides what a mask leaves out. A mask is a packed array of bytes on the device, which are zero where there is no data.
#pragma once

#include "inkvis/core/array.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// The words of a BitGridView of that extent, on the host. The mask has an entry for each sample, and then hides the
/// cells that touch one, or else it has an entry for each cell.
std::vector<uint32_t> cells_hidden_by(Device& device, const Array& mask, Extent extent);

/// A copy of a packed array with NaN where the mask is zero, in the narrowest floats that hold the other samples.
Array with_nan_outside(Device& device, const Array& packed, const Array& mask);

}  // namespace inkvis
