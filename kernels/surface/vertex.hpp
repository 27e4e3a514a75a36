// Where the surface crosses a grid edge, and which way it faces there. Shared by both back ends.
#pragma once

#include "inkvis/core/difference.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/core/mesh.hpp"

namespace inkvis::surface {

template <class T>
class VertexMaker {
 public:
  using R = Difference<T>;

  /// `offset` is added to positions: the place of this volume in a larger one.
  VertexMaker(const VolumeView& volume, const StoredLevel& level, Int3 offset)
      : samples_(volume),
        centre_(kIsCentred ? nearest_sample<T>(level.crossing) : T{}),
        inside_bound_(static_cast<R>(level.inside_is_high ? centre_ - level.cut : level.below_cut - centre_)),
        offset_(offset),
        level_(static_cast<R>((level.crossing - centre_) * kScale)),
        level_rest_(static_cast<R>((level.crossing - centre_) * kScale - level_)),
        outward_(level.inside_is_high ? -1 : 1) {}

  /// An edge's two samples, and the samples' slopes there.
  struct Ends {
    R a, b;
    Vec3<R> slope_a, slope_b;
  };

  /// The vertex on the crossed edge that leaves sample `at` along `axis`.
  INKVIS_HD Vertex operator()(Int3 at, uint32_t axis) const { return place(read(at, axis), at, axis); }

  INKVIS_HD Ends read(Int3 at, uint32_t axis) const {
    const Int3 step{axis == 0, axis == 1, axis == 2};
    const Int3 to = at + step;
    const Extent extent = samples_.extent;
    const int64_t row = extent.x;
    const int64_t slice = samples_.slice();
    const T* from = samples_.address(at);
    const T* onto = from + (axis == 0 ? 1 : axis == 1 ? row : slice);

    const T a = read_only(from);
    T b;
    Vec3<R> slope_a, slope_b;
    if (lesser(lesser(at.x, at.y), at.z) > 0 && to.x + 1 < extent.x && to.y + 1 < extent.y && to.z + 1 < extent.z) {
      // Each end is read again as a neighbour of the other: choosing a value in its place would delay these loads.
      const auto slope_at = [&](const T* sample) {
        return Vec3<R>{rise(read_only(sample - 1), read_only(sample + 1)),
                       rise(read_only(sample - row), read_only(sample + row)),
                       rise(read_only(sample - slice), read_only(sample + slice))};
      };
      const Vec3<T> after{read_only(from + 1), read_only(from + row), read_only(from + slice)};
      b = after[static_cast<int>(axis)];
      slope_a = slope_at(from);
      slope_b = slope_at(onto);
    } else {
      b = read_only(onto);
      slope_a = {border_rise(from, 1, at.x, extent.x), border_rise(from, row, at.y, extent.y),
                 border_rise(from, slice, at.z, extent.z)};
      slope_b = {border_rise(onto, 1, to.x, extent.x), border_rise(onto, row, to.y, extent.y),
                 border_rise(onto, slice, to.z, extent.z)};
    }
    return {height(a), height(b), slope_a, slope_b};
  }

  /// These two give what `Ends` holds: of a sample, and of its two neighbours along an axis.
  INKVIS_HD R height(T sample) const {
    if constexpr (kIsCentred) return difference(sample, centre_);
    return static_cast<R>(sample);
  }

  INKVIS_HD static R rise(T from, T to) {
    if constexpr (std::is_integral_v<T>) {
      return difference(to, from);
    } else {
      return to * R{kScale} - from * R{kScale};
    }
  }

  /// Has no branches, so that a CPU can do many at once.
  INKVIS_HD Vertex place(const Ends& ends, Int3 at, uint32_t axis) const {
    const R span = ends.b * R{kScale} - ends.a * R{kScale};
    R t = quick_divide((level_ - ends.a * R{kScale}) + level_rest_, span);
    if constexpr (!std::is_integral_v<T>)
      t = (std::fabs(span) <= std::numeric_limits<R>::max()) & (span != 0) ? t : R{0.5};
    // Far along a long axis, float32 is coarser than the usual margin.
    const Float3 start = (at + offset_).as<float>();
    const float margin = greater(kMargin, start[static_cast<int>(axis)] * 0x1p-23F);
    const float along = lesser(greater(margin, static_cast<float>(t)), 1 - margin);

    const Vec3<R> slope = ends.slope_a + (ends.slope_b - ends.slope_a) * R{along};
    const R size = std::fabs(slope.x) + std::fabs(slope.y) + std::fabs(slope.z);
    const Float3 gradient = (slope * quick_divide(outward_, size)).template as<float>();
    // A flat or non-finite neighbourhood has no gradient; the edge itself still leads outward.
    const Float3 direction = Int3{axis == 0, axis == 1, axis == 2}.as<float>();
    const Float3 edge = direction * (outward_ * ends.a <= inside_bound_ ? 1.0F : -1.0F);
    const bool usable = (size >= std::numeric_limits<R>::min()) & (size <= std::numeric_limits<R>::max());
    const Float3 normal{usable ? gradient.x : edge.x, usable ? gradient.y : edge.y, usable ? gradient.z : edge.z};
    return {start + direction * along, pack_normal(normal)};
  }

 private:
  /// float32 cannot hold these samples, so they are measured from one beside the level.
  static constexpr bool kIsCentred = std::is_integral_v<T> && sizeof(T) == 4;
  static constexpr float kMargin = 1.0F / 1024;
  /// Keeps differences of the largest floats, and sums of three of them, within what `quick_divide` takes.
  static constexpr float kScale = std::is_integral_v<T> ? 1 : 1.0F / 64;

  /// One-sided on the volume's faces, and scaled to match a central difference.
  INKVIS_HD static R border_rise(const T* sample, int64_t stride, int index, int size) {
    const bool central = index > 0 && index + 1 < size;
    return rise(sample[index > 0 ? -stride : 0], sample[index + 1 < size ? stride : 0]) * (central ? 1 : 2);
  }

  Samples<T> samples_;
  T centre_;
  /// A sample is inside if `outward_` times it is at most this.
  R inside_bound_;
  Int3 offset_;
  /// The level as a sum of two parts, since it may fall between neighbouring floats.
  R level_;
  R level_rest_;
  R outward_;
};

}  // namespace inkvis::surface
