#include "bench/resample.hpp"

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis::bench {
namespace {

template <class T>
struct Resample {
  VolumeView volume;
  Extent extent;
  Float3 step;
  T* samples;

  INKVIS_HD void operator()(uint64_t i) const {
    const double value = value_between(volume, position_of(i, extent).as<float>() * step);
    samples[i] = static_cast<T>(std::is_integral_v<T> ? std::floor(value + 0.499) : value);
  }
};

}  // namespace

Buffer resample(Device& device, VolumeView volume, Extent extent) {
  volume.rescale = {};
  Float3 step;
  for (int axis = 0; axis < 3; ++axis)
    step[axis] = static_cast<float>(volume.extent[axis] - 1) / static_cast<float>(greater(extent[axis] - 1, 1));
  Buffer samples(sample_count(extent) * size_of(volume.type), device.memory());
  visit_type(volume.type, [&]<class T>(T) {
    for_each(device, "resample", sample_count(extent), Resample<T>{volume, extent, step, samples.as<T>()});
  });
  device.wait();
  return samples;
}

}  // namespace inkvis::bench
