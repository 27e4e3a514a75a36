#include "volume/io/stored_type.hpp"

#include <limits>

#include "volume/io/numbers.hpp"

namespace inkvis::io {
namespace {

struct TypeNames {
  std::string_view name;
  /// In lower case, without spaces and underscores.
  std::string_view aliases;
};

constexpr TypeNames kNames[] = {
    {"uint8", "uchar unsignedchar uint8t ubyte u8"},
    {"int8", "char signedchar int8t i8"},
    {"uint16", "ushort unsignedshort unsignedshortint uint16t u16"},
    {"int16", "short shortint signedshort signedshortint int16t i16"},
    {"uint32", "uint unsignedint uint32t u32"},
    {"int32", "int signedint int32t i32"},
    {"float32", "float f32"},
    {"float64", "double f64"},
    {"uint64", "ulonglong unsignedlonglong unsignedlonglongint uint64t u64"},
    {"int64", "longlong longlongint signedlonglong signedlonglongint int64t i64"},
    {"float16", "half f16"},
};

template <class T, class Swap>
void swap_each(std::span<std::byte> values, Swap swap) {
  std::byte* const end = values.data() + values.size() / sizeof(T) * sizeof(T);
  for (std::byte* at = values.data(); at != end; at += sizeof(T)) {
    T value;
    memcpy(&value, at, sizeof value);
    value = swap(value);
    memcpy(at, &value, sizeof value);
  }
}

}  // namespace

Half::operator double() const {
  const uint64_t sign = static_cast<uint64_t>(bits >> 15) << 63;
  const uint64_t rest = bits & 0x7FFF;
  if (rest < 0x400) return (sign != 0 ? -0x1p-24 : 0x1p-24) * static_cast<double>(rest);
  const uint64_t bias = rest >= 0x7C00 ? 2047 - 31 : 1023 - 15;
  return std::bit_cast<double>(sign | ((rest << 42) + (bias << 52)));
}

std::string_view name_of(Stored type) { return kNames[static_cast<int>(type)].name; }

size_t size_of(Stored type) {
  return visit_stored(type, [](auto value) { return sizeof value; });
}

SampleType widened(Stored type) {
  if (type == Stored::float16) return SampleType::float32;
  return type > Stored::float64 ? SampleType::float64 : static_cast<SampleType>(type);
}

std::optional<Stored> stored_named(std::string_view name) {
  std::string key = lowered(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  for (size_t i = 0; i < std::size(kNames); ++i) {
    const auto aliases = words_of(kNames[i].aliases);
    if (key == kNames[i].name || std::find(aliases.begin(), aliases.end(), key) != aliases.end()) {
      return static_cast<Stored>(i);
    }
  }
  return std::nullopt;
}

std::optional<Stored> stored_sized(char kind, size_t bytes) {
  return stored_named(fmt::format("{}{}", std::string(1, kind), bytes * 8));
}

void swap_bytes(std::span<std::byte> values, size_t value_size) {
  if (value_size == 2) swap_each<uint16_t>(values, [](uint16_t v) { return __builtin_bswap16(v); });
  if (value_size == 4) swap_each<uint32_t>(values, [](uint32_t v) { return __builtin_bswap32(v); });
  if (value_size == 8) swap_each<uint64_t>(values, [](uint64_t v) { return __builtin_bswap64(v); });
}

bool to_doubles(Stored type, const std::byte* values, size_t stride, std::span<double> out) {
  return visit_stored(type, [&]<class T>(T value) {
    bool exact = true;
    const std::byte* at = values;
    for (double& result : out) {
      memcpy(static_cast<void*>(&value), at, sizeof value);
      at += stride * sizeof value;
      result = static_cast<double>(value);
      if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
        exact &= result < static_cast<double>(std::numeric_limits<T>::max()) && static_cast<T>(result) == value;
      }
    }
    return exact;
  });
}

}  // namespace inkvis::io
