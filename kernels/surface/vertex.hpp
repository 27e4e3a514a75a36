// Where the surface crosses a grid edge, and which way it faces there. Shared by both back ends.
#pragma once

#include "inkvis/core/level.hpp"
#include "inkvis/core/mesh.hpp"

namespace inkvis::surface {

template <class T>
class VertexMaker {
 public:
  using R = Real<T>;

  /// `offset` is added to positions: the place of this volume in a larger one.
  VertexMaker(const VolumeView& volume, const StoredLevel& level, Int3 offset)
      : samples_(volume),
        threshold_(level.threshold<T>()),
        offset_(offset),
        level_(static_cast<R>(level.crossing * kScale)),
        level_rest_(static_cast<R>(level.crossing * kScale - level_)),
        outward_(level.inside_is_high ? -1 : 1) {}

  /// The vertex on the crossed edge that leaves sample `at` along `axis`.
  INKVIS_HD Vertex operator()(Int3 at, uint32_t axis) const {
    const Int3 step{axis == 0, axis == 1, axis == 2};
    const Int3 to = at + step;
    const Extent extent = samples_.extent;
    const int64_t row = extent.x;
    const int64_t slice = samples_.slice();
    const T* a = samples_.address(at);
    const T* b = a + (axis == 0 ? 1 : axis == 1 ? row : slice);

    Vec3<R> slope_a, slope_b;
    if (lesser(lesser(at.x, at.y), at.z) > 0 && to.x + 1 < extent.x && to.y + 1 < extent.y && to.z + 1 < extent.z) {
      slope_a = {rise(a[-1], a[1]), rise(a[-row], a[row]), rise(a[-slice], a[slice])};
      slope_b = {rise(b[-1], b[1]), rise(b[-row], b[row]), rise(b[-slice], b[slice])};
    } else {
      slope_a = {border_rise(a, 1, at.x, extent.x), border_rise(a, row, at.y, extent.y),
                 border_rise(a, slice, at.z, extent.z)};
      slope_b = {border_rise(b, 1, to.x, extent.x), border_rise(b, row, to.y, extent.y),
                 border_rise(b, slice, to.z, extent.z)};
    }

    const R span = rise(*a, *b);
    R t = ((level_ - *a * R{kScale}) + level_rest_) / span;
    if constexpr (!std::is_integral_v<T>) {
      if (!(std::fabs(span) <= std::numeric_limits<R>::max() && span != 0)) t = R{0.5};
    }
    // Far along a long axis, float32 is coarser than the usual margin.
    const Int3 place = at + offset_;
    const float margin = greater(kMargin, static_cast<float>(place[static_cast<int>(axis)]) * 0x1p-23F);
    const float along = lesser(greater(margin, static_cast<float>(t)), 1 - margin);

    const Vec3<R> slope = slope_a + (slope_b - slope_a) * R{along};
    const R size = std::fabs(slope.x) + std::fabs(slope.y) + std::fabs(slope.z);
    const Float3 direction = step.as<float>();
    // A flat or non-finite neighbourhood has no gradient; the edge itself still leads outward.
    const bool usable = size >= std::numeric_limits<R>::min() && size <= std::numeric_limits<R>::max();
    const Float3 normal = usable ? (slope * (outward_ / size)).template as<float>()
                                 : direction * (threshold_.inside(*a) ? 1.0F : -1.0F);
    return {place.as<float>() + direction * along, pack_normal(normal)};
  }

 private:
  static constexpr float kMargin = 1.0F / 1024;
  /// Keeps differences of the largest floats finite.
  static constexpr float kScale = std::is_integral_v<T> ? 1 : 0.5F;

  INKVIS_HD static R rise(T from, T to) {
    if constexpr (sizeof(T) <= 2) {
      return static_cast<R>(int{to} - int{from});
    } else {
      return to * R{kScale} - from * R{kScale};
    }
  }

  /// One-sided on the volume's faces, and scaled to match a central difference.
  INKVIS_HD static R border_rise(const T* sample, int64_t stride, int index, int size) {
    const bool central = index > 0 && index + 1 < size;
    return rise(sample[index > 0 ? -stride : 0], sample[index + 1 < size ? stride : 0]) * (central ? 1 : 2);
  }

  Samples<T> samples_;
  Threshold<T> threshold_;
  Int3 offset_;
  /// The level as a sum of two parts, since it may fall between neighbouring floats.
  R level_;
  R level_rest_;
  R outward_;
};

}  // namespace inkvis::surface
