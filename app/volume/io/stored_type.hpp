// The types that files store samples in: those of SampleType, and three that loading converts.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "inkvis/core/volume_view.hpp"

namespace inkvis::io {

static_assert(std::endian::native == std::endian::little);

/// Starts as SampleType does.
enum class Stored { uint8, int8, uint16, int16, uint32, int32, float32, float64, uint64, int64, float16 };

/// An IEEE 754 binary16 number.
struct Half {
  uint16_t bits = 0;
  explicit operator double() const;
};

/// Calls `visitor` with a zero of the C++ type that holds `type`.
template <class Visitor>
decltype(auto) visit_stored(Stored type, Visitor&& visitor) {
  if (type == Stored::uint64) return visitor(uint64_t{});
  if (type == Stored::int64) return visitor(int64_t{});
  if (type == Stored::float16) return visitor(Half{});
  return visit_type(static_cast<SampleType>(type), visitor);
}

std::string_view name_of(Stored type);
size_t size_of(Stored type);
/// The narrowest sample type that holds the values.
SampleType widened(Stored type);

/// Takes our own names, and C's as formats spell them ("unsigned short", "uchar", "int16_t"), in any case.
std::optional<Stored> stored_named(std::string_view name);
/// `kind` is 'u', 'i' or 'f'.
std::optional<Stored> stored_sized(char kind, size_t bytes);

/// Reverses the bytes of each value.
void swap_bytes(std::span<std::byte> values, size_t value_size);

/// The value at any address.
template <class T>
T value_at(const void* address, bool big_endian = false) {
  std::array<std::byte, sizeof(T)> bytes;
  memcpy(bytes.data(), address, sizeof(T));
  if (big_endian) std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<T>(bytes);
}

/// Converts every `stride`th value. False if a 64-bit integer had to be rounded.
bool to_doubles(Stored type, const std::byte* values, size_t stride, std::span<double> out);

}  // namespace inkvis::io
