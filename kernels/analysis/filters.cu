#include "inkvis/analysis/filters.hpp"

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

/// Its squares stay within float32 at any scale.
INKVIS_HD float magnitude(Float3 way) {
  const float size = std::fabs(way.x) + std::fabs(way.y) + std::fabs(way.z);
  return size > 0 && size < INFINITY ? size * length(way / size) : size;
}

struct Derive {
  Derived field;
  ValueReader velocity[3];
  Extent extent;
  /// From each sample's coordinate to the next one's. Null for an even axis.
  const float* widths[3];
  Matrix3<float> to_world_gradient;
  float* result;

  /// Per unit of the axis's coordinate.
  INKVIS_HD float slope(const ValueReader& values, Int3 at, int axis) const {
    const Int3 step{axis == 0, axis == 1, axis == 2};
    const int index = dot(at, step);
    const auto side = [&](int back, float& width) {
      const float rise = values.rise(at - step * back, at + step * (1 - back));
      if (std::isnan(rise)) return 0.0F;
      width = widths[axis] != nullptr ? widths[axis][index - back] : 1;
      return rise / width;
    };
    float back = 0, ahead = 0;
    const float before = index > 0 ? side(1, back) : 0;
    const float after = index + 1 < dot(extent, step) ? side(0, ahead) : 0;
    return back == 0 || ahead == 0 ? before + after : (before * ahead + after * back) / (back + ahead);
  }

  INKVIS_HD void operator()(uint64_t index) const {
    const Int3 at = position_of(index, extent);
    Float3 here;
    INKVIS_ROLLED
    for (int component = 0; component < 3; ++component) here[component] = velocity[component].at(at);
    if (const float speed = magnitude(here); field == Derived::speed || std::isnan(speed)) {
      result[index] = speed;
      return;
    }
    Float3 gradient[3];
    INKVIS_ROLLED
    for (int entry = 0; entry < 9; ++entry) {
      const int axis = entry % 3;
      gradient[entry / 3] = gradient[entry / 3] + to_world_gradient.column[axis] * slope(velocity[entry / 3], at, axis);
    }
    const Float3 u = gradient[0], v = gradient[1], w = gradient[2];
    // Q is half the squared rotation rate less half the squared strain rate, or -trace(J J) / 2.
    const float q = -(u.x * u.x + v.y * v.y + w.z * w.z) / 2 - (u.y * v.x + u.z * w.x + v.z * w.y);
    result[index] = field == Derived::q_criterion ? q : magnitude({w.y - v.z, u.z - w.x, v.x - u.y});
  }
};

template <class T, class Result>
struct BlurAlong {
  Samples<T> samples;
  Result slope, intercept;
  int axis;
  int radius;
  /// From the centre outward.
  const float* weights;
  Result* result;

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
      result[centre - samples.data] = static_cast<Result>(std::isfinite(own) ? sum / total : own) * slope + intercept;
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
  const auto launch = [&]<class T, class Result>(T, Result) {
    const Extent runs{divide_up(volume.extent.x, BlurAlong<T, Result>::kRun), volume.extent.y, volume.extent.z};
    for_each(device, "blur", sample_count(runs),
             BlurAlong<T, Result>{Samples<T>(volume), static_cast<Result>(volume.rescale.slope),
                                  static_cast<Result>(volume.rescale.intercept), axis,
                                  static_cast<int>(weights.size()) - 1, resident.as<float>(), result.as<Result>()});
  };
  visit_type(volume.type, [&]<class T>(T sample) { wide ? launch(sample, double{}) : launch(sample, Real<T>{}); });
  device.wait();
}

}  // namespace

Buffer derive(Device& device, Derived field, const std::array<VolumeView, 3>& velocity, const Geometry& geometry) {
  const uint64_t size = sample_count(velocity[0].extent);
  Buffer result(size * sizeof(float), device.memory());
  Derive derive{
      field, {ValueReader(velocity[0]), ValueReader(velocity[1]), ValueReader(velocity[2])}, velocity[0].extent};
  derive.to_world_gradient = geometry.axes.inverse_transposed().as<float>();
  derive.result = result.as<float>();
  std::vector<Buffer> resident;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& table = geometry.tables[axis];
    if (table.size() < 2) continue;
    std::vector<float> widths(table.size() - 1);
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = static_cast<float>(table[i + 1] - table[i]);
    derive.widths[axis] = resident.emplace_back(device.upload(widths)).as<float>();
  }
  for_each(device, "derive", size, derive);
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
