// Reads samples of a type that is known only at run time, where speed matters less than compile time.
#pragma once

#include "inkvis/core/volume_view.hpp"

namespace inkvis {

/// In rescaled units.
INKVIS_HD double value_at(const VolumeView& volume, Int3 at) {
  const auto sample = [&]() -> double {
    switch (volume.type) {
      case SampleType::uint8: return Samples<uint8_t>(volume)[at];
      case SampleType::int8: return Samples<int8_t>(volume)[at];
      case SampleType::uint16: return Samples<uint16_t>(volume)[at];
      case SampleType::int16: return Samples<int16_t>(volume)[at];
      case SampleType::uint32: return Samples<uint32_t>(volume)[at];
      case SampleType::int32: return Samples<int32_t>(volume)[at];
      case SampleType::float32: return Samples<float>(volume)[at];
      case SampleType::float64: break;
    }
    return Samples<double>(volume)[at];
  };
  return volume.rescale.to_value(sample());
}

/// Trilinear, at an index-space position within the volume.
INKVIS_HD double value_between(const VolumeView& volume, Float3 position) {
  const Int3 last = volume.extent - Int3{1, 1, 1};
  const Int3 cell = lesser(greater(position.as<int>(), Int3{}), last);
  const Float3 far = position - cell.as<float>();
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Int3 step{corner & 1, corner >> 1 & 1, corner >> 2};
    const float weight =
        (step.x != 0 ? far.x : 1 - far.x) * (step.y != 0 ? far.y : 1 - far.y) * (step.z != 0 ? far.z : 1 - far.z);
    if (weight != 0) sum += weight * value_at(volume, lesser(cell + step, last));
  }
  return sum;
}

}  // namespace inkvis
