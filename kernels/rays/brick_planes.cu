#include "inkvis/rays/brick_planes.hpp"

#include "inkvis/core/difference.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis::rays {
namespace {

template <class T>
struct FitPlane {
  Samples<T> samples;
  RangeGrid bricks;
  BrickPlane* planes;

  INKVIS_HD void operator()(uint64_t brick) const {
    const ValueRange range = bricks.ranges[brick];
    const float span = range.high - range.low;
    planes[brick] = {};
    if (!(span > 0x1p-100F && span < 0x1p100F)) return;
    const Int3 first = position_of(brick, bricks.extent) * kBrickSide;
    const Int3 size = lesser(Int3{1, 1, 1} * kBrickSide, samples.extent - Int3{1, 1, 1} - first);
    if (lesser(size.x, lesser(size.y, size.z)) == 0) return;
    const auto rise_at = [&](const T* sample) {
      return static_cast<float>(difference(read_only(sample), static_cast<T>(range.low)));
    };

    // The mean slope of the edges along each axis.
    Float3 slope;
    INKVIS_ROLLED
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 side{corner & 1, corner >> 1 & 1, corner >> 2};
      slope = slope + (side * 2 - Int3{1, 1, 1}).as<float>() * (rise_at(samples.address(first + side * size)) / 4);
    }
    const Float3 widths = size.as<float>();
    slope = {slope.x / widths.x, slope.y / widths.y, slope.z / widths.z};

    float low = INFINITY, high = -INFINITY;
    for (int z = 0; z <= size.z; ++z) {
      for (int y = 0; y <= size.y; ++y) {
        const T* row = samples.address(first + Int3{0, y, z});
        const float row_start = slope.y * static_cast<float>(y) + slope.z * static_cast<float>(z);
        INKVIS_UNROLL
        for (int step = 0; step <= kBrickSide; ++step) {
          const int x = lesser(step, size.x);
          const float rest = rise_at(row + x) - row_start - slope.x * static_cast<float>(x);
          low = lesser(low, rest);
          high = greater(high, rest);
        }
      }
    }
    // For rounding, here and in the places along a ray.
    const float margin = span / 256;
    planes[brick] = {slope, low - margin, high + margin};
  }
};

}  // namespace

BrickPlanes::BrickPlanes(Device& device) : device_(device), planes_(device.memory()) {}

const BrickPlane* BrickPlanes::of(const VolumeView& volume, const BrickIndex& index) {
  const uint64_t count = sample_count(index.bricks().extent), bytes = count * sizeof(BrickPlane);
  if (std::exchange(serial_, index.serial()) != index.serial()) {
    is_fitted_ = false;
    if (planes_.size() != bytes) planes_.clear();
  } else if (!is_fitted_ && (planes_.size() == bytes || bytes <= device_.available_bytes() / 16)) {
    try {
      planes_.reserve(bytes);
    } catch (const TooLarge&) {
      return nullptr;
    }
    visit_type(volume.type, [&]<class T>(T) {
      for_each(device_, "fit planes", count, FitPlane<T>{Samples<T>(volume), index.bricks(), planes_.as<BrickPlane>()});
    });
    is_fitted_ = true;
  }
  return is_fitted_ ? planes_.as<BrickPlane>() : nullptr;
}

}  // namespace inkvis::rays
