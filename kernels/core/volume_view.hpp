// Samples on a regular grid, as kernels see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "inkvis/core/vec.hpp"

namespace inkvis {

enum class SampleType { uint8, int8, uint16, int16, uint32, int32, float32, float64 };

/// Calls `visitor` with a zero of the C++ type that holds `type`.
template <class Visitor>
decltype(auto) visit_type(SampleType type, Visitor&& visitor) {
  switch (type) {
    case SampleType::uint8: return visitor(uint8_t{});
    case SampleType::int8: return visitor(int8_t{});
    case SampleType::uint16: return visitor(uint16_t{});
    case SampleType::int16: return visitor(int16_t{});
    case SampleType::uint32: return visitor(uint32_t{});
    case SampleType::int32: return visitor(int32_t{});
    case SampleType::float32: return visitor(float{});
    case SampleType::float64: break;
  }
  return visitor(double{});
}

inline constexpr std::string_view kSampleTypeNames[] = {"uint8",  "int8",  "uint16",  "int16",
                                                        "uint32", "int32", "float32", "float64"};

inline std::string_view name_of(SampleType type) { return kSampleTypeNames[static_cast<int>(type)]; }

inline std::optional<SampleType> sample_type_named(std::string_view name) {
  for (size_t i = 0; i < std::size(kSampleTypeNames); ++i) {
    if (kSampleTypeNames[i] == name) return static_cast<SampleType>(i);
  }
  return std::nullopt;
}

inline size_t size_of(SampleType type) {
  return visit_type(type, [](auto sample) { return sizeof sample; });
}

inline bool is_integer(SampleType type) { return type != SampleType::float32 && type != SampleType::float64; }

/// Samples along each axis.
using Extent = Int3;

/// Beyond this, float32 vertex positions could no longer tell the places on an edge apart.
inline constexpr int32_t kMaxAxis = 1 << 20;

INKVIS_HD constexpr uint64_t sample_count(Extent extent) {
  return static_cast<uint64_t>(extent.x) * static_cast<uint64_t>(extent.y) * static_cast<uint64_t>(extent.z);
}

/// The place of the `index`th entry of a grid whose x runs fastest.
INKVIS_HD constexpr Int3 position_of(uint64_t index, Extent extent) {
  const uint64_t row = index / extent.x;
  return {static_cast<int>(index - row * extent.x), static_cast<int>(row % extent.y), static_cast<int>(row / extent.y)};
}

/// A range of sample indices; both ends belong to it.
struct Box {
  Int3 low, high;

  INKVIS_HD static constexpr Box whole(Extent extent) { return {{}, extent - Int3{1, 1, 1}}; }
  INKVIS_HD constexpr Extent extent() const { return high - low + Int3{1, 1, 1}; }
  INKVIS_HD constexpr bool has_cells() const { return high.x > low.x && high.y > low.y && high.z > low.z; }
  INKVIS_HD constexpr Box within(Box outer) const { return {greater(low, outer.low), lesser(high, outer.high)}; }
  friend INKVIS_HD constexpr bool operator==(Box a, Box b) { return a.low == b.low && a.high == b.high; }
};

/// Turns a stored sample into the units that users see. The slope is finite and not zero.
struct Rescale {
  double slope = 1;
  double intercept = 0;

  INKVIS_HD double to_value(double sample) const { return sample * slope + intercept; }
  INKVIS_HD double to_sample(double value) const { return (value - intercept) / slope; }
};

/// Owns nothing. x runs fastest, there is no padding, and `samples` is aligned to the size of one sample.
struct VolumeView {
  const void* samples = nullptr;
  SampleType type = SampleType::uint8;
  Extent extent;
  Rescale rescale;

  size_t bytes() const { return sample_count(extent) * size_of(type); }
};

/// A view whose sample type is known at compile time.
template <class T>
struct Samples {
  const T* data;
  Extent extent;

  INKVIS_HD explicit Samples(const VolumeView& view) : data(static_cast<const T*>(view.samples)), extent(view.extent) {}
  INKVIS_HD int64_t slice() const { return int64_t{extent.x} * extent.y; }
  INKVIS_HD const T* address(Int3 at) const { return data + (at.z * slice() + int64_t{at.y} * extent.x + at.x); }
  INKVIS_HD T operator[](Int3 at) const { return *address(at); }
};

}  // namespace inkvis
