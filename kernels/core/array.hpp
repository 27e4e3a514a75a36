// A three-dimensional array of samples, in our memory or someone else's.
#pragma once

#include <memory>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/volume_view.hpp"

namespace inkvis {

/// Stands for host memory and the CPU where a CUDA device has its ordinal.
inline constexpr int kHost = -1;

/// Copies share the samples. Kernels take packed arrays only; `packed_on` in analysis/pack.hpp makes one of any other.
struct Array {
  using Strides = Vec3<int64_t>;

  /// The sample at index 0, 0, 0. It need not be aligned.
  const void* data = nullptr;
  SampleType type = SampleType::uint8;
  Extent extent;
  /// In bytes along each axis. They may be negative or zero.
  Strides strides;
  int device = kHost;
  /// Keeps the samples alive. Null where the caller does.
  std::shared_ptr<const void> owner;

  static Strides packed_strides(SampleType type, Extent extent) {
    const auto size = static_cast<int64_t>(size_of(type));
    return {size, size * extent.x, size * extent.x * extent.y};
  }

  /// Takes over packed samples.
  static Array owning(Buffer samples, SampleType type, Extent extent, int device) {
    auto owner = std::make_shared<const Buffer>(std::move(samples));
    return {owner->data(), type, extent, packed_strides(type, extent), device, std::move(owner)};
  }

  /// Whether x runs fastest, with no gaps, from an address that is a multiple of the sample's size.
  bool is_packed() const {
    const Strides packed = packed_strides(type, extent);
    for (int axis = 0; axis < 3; ++axis) {
      if (extent[axis] > 1 && strides[axis] != packed[axis]) return false;
    }
    return reinterpret_cast<uintptr_t>(data) % size_of(type) == 0;
  }
};

}  // namespace inkvis
