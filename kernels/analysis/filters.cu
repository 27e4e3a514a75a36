#include "inkvis/analysis/filters.hpp"

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/core/soft_double.hpp"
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

/// float32 cannot hold these samples. So their blur gives what it adds to each, and is as precise as the differences
/// between neighbours.
template <class T>
constexpr bool kBlursByChange = std::is_integral_v<T> && sizeof(T) == 4;

template <class T>
struct BlurAlong {
  using R = Difference<T>;

  Samples<T> samples;
  /// What earlier passes have added, if any.
  const float* changes;
  R slope, intercept;
  int axis;
  int radius;
  /// From the centre outward.
  const float* weights;
  R* result;

  /// A short run of one row.
  static constexpr int kRun = 4;

  INKVIS_HD R value(int64_t place, T own) const {
    if constexpr (kBlursByChange<T>) {
      return difference(samples.data[place], own) + (changes != nullptr ? changes[place] : 0);
    } else {
      return samples.data[place];
    }
  }

  INKVIS_HD void operator()(uint64_t run) const {
    Int3 at = position_of(run, {divide_up(samples.extent.x, kRun), samples.extent.y, samples.extent.z});
    const int64_t stride = axis == 0 ? 1 : axis == 1 ? samples.extent.x : samples.slice();
    const int end = lesser((at.x + 1) * kRun, samples.extent.x);
    for (at.x *= kRun; at.x < end; ++at.x) {
      const int64_t centre = samples.address(at) - samples.data;
      const int index = std::as_const(at)[axis];
      const T own = samples.data[centre];
      R sum = 0;
      R total = 0;
      for (int i = -lesser(radius, index); i <= lesser(radius, samples.extent[axis] - 1 - index); ++i) {
        const R sample = value(centre + i * stride, own);
        const float weight = weights[i < 0 ? -i : i];
        if (!std::isfinite(sample)) continue;
        sum += weight * sample;
        total += weight;
      }
      result[centre] = (std::isfinite(static_cast<R>(own)) ? sum / total : static_cast<R>(own)) * slope + intercept;
    }
  }
};

void blur_along(Device& device, const VolumeView& volume, const float* changes, int axis, double sigma,
                const Buffer& result) {
  std::vector<float> weights{1};
  for (int i = 1; i <= blur_reach(sigma, volume.extent[axis]); ++i) {
    weights.push_back(static_cast<float>(std::exp(-i * (i / (2 * sigma * sigma)))));
  }
  const Buffer resident = device.upload(weights);
  visit_type(volume.type, [&]<class T>(T) {
    using R = Difference<T>;
    const Extent runs{divide_up(volume.extent.x, BlurAlong<T>::kRun), volume.extent.y, volume.extent.z};
    for_each(device, "blur", sample_count(runs),
             BlurAlong<T>{Samples<T>(volume), changes, static_cast<R>(volume.rescale.slope),
                          static_cast<R>(volume.rescale.intercept), axis, static_cast<int>(weights.size()) - 1,
                          resident.as<float>(), result.as<R>()});
  });
  device.wait();
}

/// From a blur in float32 and stored units to float64 values.
struct Widen {
  const float* blurred;
  /// The 32-bit integers to which `blurred` is added, or null.
  const uint32_t* samples;
  bool is_signed;
  Rescale rescale;
  double* result;

  INKVIS_HD void operator()(uint64_t i) const {
    const uint32_t bits = samples != nullptr ? samples[i] : 0;
    const int64_t sample = is_signed ? int64_t{static_cast<int32_t>(bits)} : int64_t{bits};
    const QuickDouble stored = QuickDouble(sample) + QuickDouble(blurred[i]);
    const bool rising = reinterpret_bits<int64_t>(rescale.slope) > 0;
    result[i] = std::isfinite(blurred[i])
                    ? static_cast<double>(stored * QuickDouble(rescale.slope) + QuickDouble(rescale.intercept))
                : std::isnan(blurred[i])     ? double{NAN}
                : (blurred[i] > 0) == rising ? HUGE_VAL
                                             : -HUGE_VAL;
  }
};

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
  const SampleType working = volume.type == SampleType::float64 ? volume.type : SampleType::float32;
  const bool by_change = visit_type(volume.type, []<class T>(T) { return kBlursByChange<T>; });
  const uint64_t count = sample_count(volume.extent);
  Buffer result(count * size_of(type), device.memory());
  const Buffer between(count * size_of(working), device.memory());

  // The passes take turns with the two buffers, so that the last step ends in the result.
  const bool widens = type != working;
  const Buffer *to = widens ? &between : &result, *from = widens ? &result : &between;
  VolumeView source{volume.samples, volume.type, volume.extent, widens ? Rescale{} : volume.rescale};
  for (int axis = 0; axis < 3; ++axis) {
    blur_along(device, source, axis > 0 ? from->as<float>() : nullptr, axis, sigma[axis], *to);
    if (!by_change) source = {to->data(), working, volume.extent, {}};
    std::swap(to, from);
  }
  if (widens) {
    for_each(device, "widen", count,
             Widen{between.as<float>(), by_change ? static_cast<const uint32_t*>(volume.samples) : nullptr,
                   volume.type == SampleType::int32, volume.rescale, result.as<double>()});
    device.wait();
  }
  return result;
}

}  // namespace inkvis
