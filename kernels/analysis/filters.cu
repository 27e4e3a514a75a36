#include "inkvis/analysis/filters.hpp"

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/analysis/placement.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct Derive {
  Derived field;
  VolumeView velocity[3];
  Placement placement;
  Matrix3<double> to_world_gradient;
  float* result;

  /// Per unit of the axis's coordinate.
  INKVIS_HD double slope(const VolumeView& volume, Int3 at, int axis) const {
    const Int3 step{axis == 0, axis == 1, axis == 2};
    const int index = dot(at, step);
    const double here = value_at(volume, at);
    if (std::isnan(here)) return here;
    const auto side = [&](int direction, double& width) {
      const double there = value_at(volume, at + step * direction);
      if (std::isnan(there)) return 0.0;
      width = direction * (placement.coordinate(axis, index + direction) - placement.coordinate(axis, index));
      return direction * (there - here) / width;
    };
    double back = 0, ahead = 0;
    const double before = index > 0 ? side(-1, back) : 0;
    const double after = index + 1 < dot(volume.extent, step) ? side(1, ahead) : 0;
    return back == 0 || ahead == 0 ? before + after : (before * ahead + after * back) / (back + ahead);
  }

  INKVIS_HD void operator()(uint64_t index) const {
    const Int3 at = position_of(index, velocity[0].extent);
    if (field == Derived::speed) {
      result[index] = static_cast<float>(
          length(Double3{value_at(velocity[0], at), value_at(velocity[1], at), value_at(velocity[2], at)}));
      return;
    }
    Double3 gradient[3];
    INKVIS_ROLLED
    for (int entry = 0; entry < 9; ++entry) {
      const int axis = entry % 3;
      gradient[entry / 3] = gradient[entry / 3] + to_world_gradient.column[axis] * slope(velocity[entry / 3], at, axis);
    }
    const Double3 u = gradient[0], v = gradient[1], w = gradient[2];
    // Q is half the squared rotation rate less half the squared strain rate, or -trace(J J) / 2.
    const double q = -(u.x * u.x + v.y * v.y + w.z * w.z) / 2 - (u.y * v.x + u.z * w.x + v.z * w.y);
    result[index] =
        static_cast<float>(field == Derived::q_criterion ? q : length(Double3{w.y - v.z, u.z - w.x, v.x - u.y}));
  }
};

template <class T>
struct BlurAlong {
  Samples<T> samples;
  Rescale rescale;
  int axis;
  int radius;
  /// From the centre outward.
  const float* weights;
  /// One of the two is null.
  float* narrow_result;
  double* wide_result;

  /// A short run of one row.
  static constexpr int kRun = 4;

  INKVIS_HD void operator()(uint64_t run) const {
    Int3 at = position_of(run, {divide_up(samples.extent.x, kRun), samples.extent.y, samples.extent.z});
    const int64_t stride = axis == 0 ? 1 : axis == 1 ? samples.extent.x : samples.slice();
    const int end = lesser((at.x + 1) * kRun, samples.extent.x);
    for (at.x *= kRun; at.x < end; ++at.x) {
      const T* centre = samples.address(at);
      const int index = std::as_const(at)[axis];
      Real<T> sum = 0;
      Real<T> total = 0;
      for (int i = -lesser(radius, index); i <= lesser(radius, samples.extent[axis] - 1 - index); ++i) {
        const Real<T> sample = centre[i * stride];
        const float weight = weights[i < 0 ? -i : i];
        if (!std::isfinite(sample)) continue;
        sum += weight * sample;
        total += weight;
      }
      const Real<T> own = *centre;
      const double value = rescale.to_value(std::isfinite(own) ? sum / total : own);
      if (wide_result != nullptr) {
        wide_result[centre - samples.data] = value;
      } else {
        narrow_result[centre - samples.data] = static_cast<float>(value);
      }
    }
  }
};

void blur_along(Device& device, const VolumeView& volume, int axis, double sigma, const Buffer& result) {
  const bool wide = result.size() == sample_count(volume.extent) * sizeof(double);
  std::vector<float> weights{1};
  for (int i = 1; i <= blur_reach(sigma, volume.extent[axis]); ++i) {
    weights.push_back(static_cast<float>(std::exp(-i * (i / (2 * sigma * sigma)))));
  }
  const Buffer resident = device.upload(weights);
  visit_type(volume.type, [&]<class T>(T) {
    const Extent runs{divide_up(volume.extent.x, BlurAlong<T>::kRun), volume.extent.y, volume.extent.z};
    for_each(
        device, "blur", sample_count(runs),
        BlurAlong<T>{Samples<T>(volume), volume.rescale, axis, static_cast<int>(weights.size()) - 1,
                     resident.as<float>(), wide ? nullptr : result.as<float>(), wide ? result.as<double>() : nullptr});
  });
  device.wait();
}

}  // namespace

Buffer derive(Device& device, Derived field, const std::array<VolumeView, 3>& velocity, const Geometry& geometry) {
  const uint64_t size = sample_count(velocity[0].extent);
  const ResidentPlacement placement(device, geometry);
  Buffer result(size * sizeof(float), device.memory());
  for_each(device, "derive", size,
           Derive{field,
                  {velocity[0], velocity[1], velocity[2]},
                  placement.view(),
                  geometry.axes.inverse_transposed(),
                  result.as<float>()});
  device.wait();
  return result;
}

Buffer blur(Device& device, const VolumeView& volume, Double3 sigma) {
  const SampleType type = blurred_type(volume.type, volume.rescale);
  Buffer result(sample_count(volume.extent) * size_of(type), device.memory());
  const Buffer between(result.size(), device.memory());
  const auto view = [&](const Buffer& samples) { return VolumeView{samples.data(), type, volume.extent, {}}; };
  blur_along(device, volume, 0, sigma.x, result);
  blur_along(device, view(result), 1, sigma.y, between);
  blur_along(device, view(between), 2, sigma.z, result);
  return result;
}

}  // namespace inkvis
