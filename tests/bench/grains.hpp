// A dense label map to time: grains with wavy walls, as cells in tissue have.
#pragma once

#include "inkvis/core/volume_view.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis::bench {

struct Grains {
  int side;
  /// There is one in each cell of a lattice of so many.
  Extent lattice;
  /// Grains this far apart in the lattice have the same label. From 5 up, it leaves the walls as they are.
  int period;
  /// uint16 or uint32.
  SampleType type;

  uint32_t highest() const {
    return static_cast<uint32_t>(sample_count(lesser(lattice, Int3{period, period, period})));
  }
};

/// The one that the targets are for.
inline constexpr Grains kDenseMap{512, {14, 14, 13}, 14, SampleType::uint16};

Buffer make_grains(Device& device, const Grains& grains);

}  // namespace inkvis::bench
