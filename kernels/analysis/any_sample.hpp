// Reads samples of a type that is known only at run time, where speed matters less than compile time.
#pragma once

#include "inkvis/core/difference.hpp"

namespace inkvis {

/// Calls `read(samples)` with the volume's Samples.
template <class Read>
INKVIS_HD auto with_samples(const VolumeView& volume, Read read) {
  switch (volume.type) {
    case SampleType::uint8: return read(Samples<uint8_t>(volume));
    case SampleType::int8: return read(Samples<int8_t>(volume));
    case SampleType::uint16: return read(Samples<uint16_t>(volume));
    case SampleType::int16: return read(Samples<int16_t>(volume));
    case SampleType::uint32: return read(Samples<uint32_t>(volume));
    case SampleType::int32: return read(Samples<int32_t>(volume));
    case SampleType::float32: return read(Samples<float>(volume));
    case SampleType::float64: break;
  }
  return read(Samples<double>(volume));
}

/// Calls `add(sample, weight)` for the samples that count at an index-space position within the volume.
template <class Add>
INKVIS_HD void weigh_trilinear(Extent extent, Float3 position, Add add) {
  const Int3 last = extent - Int3{1, 1, 1};
  const Int3 cell = lesser(greater(position.as<int>(), Int3{}), last);
  const Float3 far = position - cell.as<float>();
  for (int corner = 0; corner < 8; ++corner) {
    const Int3 step{corner & 1, corner >> 1 & 1, corner >> 2};
    const float weight =
        (step.x != 0 ? far.x : 1 - far.x) * (step.y != 0 ? far.y : 1 - far.y) * (step.z != 0 ? far.z : 1 - far.z);
    if (weight != 0) add(lesser(cell + step, last), weight);
  }
}

/// These two are in rescaled units.
INKVIS_HD double value_at(const VolumeView& volume, Int3 at) {
  return volume.rescale.to_value(with_samples(volume, [at](auto samples) -> double { return samples[at]; }));
}

INKVIS_HD double value_between(const VolumeView& volume, Float3 position) {
  // The weights just miss 1, which would show in a narrow range far from zero.
  double sum = 0, weights = 0;
  weigh_trilinear(volume.extent, position,
                  [&](Int3 at, float weight) { sum += weight * value_at(volume, at), weights += weight; });
  return sum / weights;
}

/// Gives rescaled values less a centre, as float32. Only float64 samples take float64 arithmetic, and yet a narrow
/// range far from zero loses nothing.
class ValueReader {
 public:
  explicit ValueReader(const VolumeView& volume, double centre = 0)
      : volume_(volume),
        centre_(StoredCentre::near(volume.type, volume.rescale.to_sample(centre))),
        slope_(static_cast<float>(volume.rescale.slope)),
        rest_(static_cast<float>(volume.rescale.to_value(centre_.value) - centre)) {}

  INKVIS_HD float at(Int3 at) const {
    return rest_ + with_samples(volume_, [&](auto samples) {
             return rescaled(difference(samples[at], centre_.as<decltype(samples[at])>()));
           });
  }

  INKVIS_HD float rise(Int3 from, Int3 to) const {
    return with_samples(volume_, [&](auto samples) { return rescaled(difference(samples[to], samples[from])); });
  }

  INKVIS_HD float between(Float3 position) const {
    float sum = 0;
    weigh_trilinear(volume_.extent, position, [&](Int3 corner, float weight) { sum += weight * at(corner); });
    return sum;
  }

 private:
  INKVIS_HD float rescaled(float rise) const { return rise * slope_; }
  INKVIS_HD float rescaled(double rise) const { return static_cast<float>(rise * volume_.rescale.slope); }

  VolumeView volume_;
  StoredCentre centre_;
  float slope_;
  float rest_;
};

}  // namespace inkvis
