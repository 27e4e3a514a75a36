// Where the surface crosses a grid edge, and which way it faces there. Shared by both back ends.
#pragma once

#include "inkvis/core/level.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/soft_double.hpp"

namespace inkvis::surface {

template <class T>
class VertexMaker {
 public:
  /// Differences of samples are exact in this type, or as good as the samples.
  using Rise = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 4, int64_t, Real<T>>;

  /// `offset` is added to positions: the place of this volume in a larger one.
  VertexMaker(const VolumeView& volume, const StoredLevel& level, Int3 offset)
      : samples_(volume),
        row_bytes_(volume.extent.x * sizeof(T)),
        slice_bytes_(row_bytes_ * volume.extent.y),
        inside_bound_(static_cast<Rise>(level.inside_is_high ? -level.cut : level.below_cut)),
        offset_(offset),
        level_(static_cast<Real<T>>(level.crossing * kScale)),
        level_rest_(static_cast<Real<T>>(level.crossing * kScale - level_)),
        outward_(level.inside_is_high ? -1 : 1) {}

  /// An edge's two samples, and the samples' slopes there.
  struct Ends {
    Rise a, b;
    Vec3<Rise> slope_a, slope_b;
  };

  /// The vertex on the crossed edge that leaves sample `at` along `axis`.
  INKVIS_HD Vertex operator()(Int3 at, uint32_t axis) const { return place(read(at, axis), at, axis); }

  INKVIS_HD const Samples<T>& samples() const { return samples_; }

  /// Whether all these samples have all their neighbours.
  INKVIS_HD bool is_inner(Box box) const {
    const Extent extent = samples_.extent;
    return lesser(lesser(box.low.x, box.low.y), box.low.z) > 0 && box.high.x + 1 < extent.x &&
           box.high.y + 1 < extent.y && box.high.z + 1 < extent.z;
  }

  INKVIS_HD Ends read(Int3 at, uint32_t axis) const {
    const T* from = samples_.address(at);
    return is_inner({at, at + Int3{axis == 0, axis == 1, axis == 2}}) ? read_inner(from, axis)
                                                                      : read_outer(from, at, axis);
  }

  /// For an edge whose ends are both inner samples.
  INKVIS_HD Ends read_inner(const T* from, uint32_t axis) const {
    const auto neighbours = [&](const T* sample, int side) {
      return Vec3<T>{read_only(sample + side), read_only(moved(sample, side * row_bytes_)),
                     read_only(moved(sample, side * slice_bytes_))};
    };
    from = opaque(from);
    const T* onto = opaque(moved(from, axis == 0 ? sizeof(T) : axis == 1 ? row_bytes_ : slice_bytes_));
    const Vec3<T> before_a = neighbours(from, -1), after_a = neighbours(from, 1);
    const Vec3<T> before_b = neighbours(onto, -1), after_b = neighbours(onto, 1);
    const auto slope = [](Vec3<T> before, Vec3<T> after) {
      return Vec3<Rise>{rise(before.x, after.x), rise(before.y, after.y), rise(before.z, after.z)};
    };
    // Each end is a neighbour of the other.
    return {static_cast<Rise>(before_b[static_cast<int>(axis)]), static_cast<Rise>(after_a[static_cast<int>(axis)]),
            slope(before_a, after_a), slope(before_b, after_b)};
  }

  /// For any edge.
  INKVIS_HD Ends read_outer(const T* from, Int3 at, uint32_t axis) const {
    const auto slope_at = [&](const T* sample, Int3 place) {
      const Extent extent = samples_.extent;
      return Vec3<Rise>{border_rise(sample, stride(0), place.x, extent.x),
                        border_rise(sample, stride(1), place.y, extent.y),
                        border_rise(sample, stride(2), place.z, extent.z)};
    };
    const T* onto = from + stride(axis);
    return {static_cast<Rise>(read_only(from)), static_cast<Rise>(read_only(onto)), slope_at(from, at),
            slope_at(onto, at + Int3{axis == 0, axis == 1, axis == 2})};
  }

  INKVIS_HD static Rise rise(T from, T to) {
    if constexpr (sizeof(T) <= 2) {
      return static_cast<Rise>(int{to} - int{from});
    } else {
      return scaled(to) - scaled(from);
    }
  }

  /// Has no branches, so that a CPU can do many at once. 32-bit integers are divided as `Wide`.
  template <class Wide = QuickDouble>
  INKVIS_HD Vertex place(const Ends& ends, Int3 at, uint32_t axis) const {
    // Far along a long axis, float32 is coarser than the usual margin.
    const Float3 start = (at + offset_).as<float>();
    const float margin = greater(kMargin, start[static_cast<int>(axis)] * 0x1p-23F);
    const float along = lesser(greater(margin, crossing<Wide>(ends)), 1 - margin);

    Float3 gradient;
    const bool usable = find_gradient<Wide>(ends, along, gradient);
    // A flat or non-finite neighbourhood has no gradient; the edge itself still leads outward.
    const Float3 direction = Int3{axis == 0, axis == 1, axis == 2}.as<float>();
    const Float3 edge = direction * (outward_ * ends.a <= inside_bound_ ? 1.0F : -1.0F);
    const Float3 normal{usable ? gradient.x : edge.x, usable ? gradient.y : edge.y, usable ? gradient.z : edge.z};
    return {start + direction * along, pack_normal(normal)};
  }

 private:
  static constexpr float kMargin = 1.0F / 1024;
  /// Keeps differences of the largest floats, and sums of three of them, within what `quick_divide` takes.
  static constexpr float kScale = std::is_integral_v<T> ? 1 : 1.0F / 64;

  INKVIS_HD int64_t stride(uint32_t axis) const {
    return axis == 0 ? 1 : axis == 1 ? samples_.extent.x : samples_.slice();
  }

  INKVIS_HD static Rise scaled(Rise value) { return value * static_cast<Rise>(kScale); }

  template <class R>
  INKVIS_HD static R as(Rise value) {
    if constexpr (std::is_integral_v<Rise> && std::is_same_v<R, double>) {
      // AVX2 cannot convert these. In the low bits of 1.5 * 2^52, they count units.
      return reinterpret_bits<double>(value + reinterpret_bits<int64_t>(0x1.8p52)) - 0x1.8p52;
    } else {
      return R(value);
    }
  }

  /// The share of the way from `a` to `b`.
  template <class Wide>
  INKVIS_HD float crossing(const Ends& ends) const {
    const Rise span = scaled(ends.b) - scaled(ends.a);
    if constexpr (std::is_integral_v<Rise>) {
      return static_cast<float>((Wide(level_) - as<Wide>(ends.a)) / as<Wide>(span));
    } else {
      const Rise t = quick_divide((level_ - scaled(ends.a)) + level_rest_, span);
      if constexpr (std::is_integral_v<T>) return t;
      return static_cast<float>((std::fabs(span) <= std::numeric_limits<Rise>::max()) & (span != 0) ? t : Rise{0.5});
    }
  }

  /// It points outward, and the sizes of its components sum to 1. Returns whether there is one.
  template <class Wide>
  INKVIS_HD bool find_gradient(const Ends& ends, float along, Float3& gradient) const {
    const Vec3<Rise> a = ends.slope_a, change = ends.slope_b - a;
    using R = std::conditional_t<std::is_integral_v<Rise>, Wide, Rise>;
    if constexpr (std::is_same_v<R, SoftDouble>) {
      // Fused, as nvcc fuses the other form.
      const auto blend = [&](int k) { return multiply_add(R(change[k]), R(along), R(a[k])); };
      const Vec3<R> slope{blend(0), blend(1), blend(2)};
      const R size = fabs(slope.x) + fabs(slope.y) + fabs(slope.z);
      gradient = (slope * (R(outward_) / size)).template as<float>();
      return !size.is_zero();
    } else {
      const auto real = [](Vec3<Rise> v) { return Vec3<R>{as<R>(v.x), as<R>(v.y), as<R>(v.z)}; };
      const Vec3<R> slope = real(a) + real(change) * R{along};
      const R size = std::fabs(slope.x) + std::fabs(slope.y) + std::fabs(slope.z);
      gradient = (slope * quick_divide(as<R>(outward_), size)).template as<float>();
      return (size >= std::numeric_limits<R>::min()) & (size <= std::numeric_limits<R>::max());
    }
  }

  /// One-sided on the volume's faces, and scaled to match a central difference.
  INKVIS_HD static Rise border_rise(const T* sample, int64_t stride, int index, int size) {
    const bool central = index > 0 && index + 1 < size;
    return rise(sample[index > 0 ? -stride : 0], sample[index + 1 < size ? stride : 0]) * (central ? 1 : 2);
  }

  Samples<T> samples_;
  int64_t row_bytes_, slice_bytes_;
  /// A sample is inside if `outward_` times it is at most this.
  Rise inside_bound_;
  Int3 offset_;
  /// The level as a sum of two parts, since it may fall between neighbouring floats.
  Real<T> level_;
  Real<T> level_rest_;
  Rise outward_;
};

}  // namespace inkvis::surface
