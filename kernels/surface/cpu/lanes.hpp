// Vector helpers for the CPU stages. It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_SURFACE_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_SURFACE_CPU_LANES
#undef INKVIS_SURFACE_CPU_LANES
#else
#define INKVIS_SURFACE_CPU_LANES
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstring>

#include "inkvis/compaction/cpu/compression.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::cpu::HWY_NAMESPACE {

struct alignas(64) Lanes : std::array<int32_t, kLanes> {};

/// Without AVX-512, a load for each lane does instead. On an EPYC with AVX2, that takes a sixth off emit.
inline constexpr bool kGathers = hn::MaxLanes(Tag()) == kLanes;

HWY_INLINE uint32_t nonzero_lanes(const int32_t* values) {
  const Tag tag;
  uint32_t bits = 0;
  for (size_t i = 0; i < kLanes; i += hn::Lanes(tag)) {
    bits |= mask_bits(tag, hn::Ne(hn::Load(tag, values + i), hn::Zero(tag))) << i;
  }
  return bits;
}

/// Replaces each index with that entry of `table`. `count` is a multiple of kLanes.
HWY_INLINE void look_up(const uint32_t* table, uint32_t* indices, uint32_t count) {
  if constexpr (!kGathers) {
    INKVIS_UNROLL
    for (uint32_t i = 0; i < count; ++i) indices[i] = table[indices[i]];
    return;
  }
  // A gather's indices have a sign, so they count from the middle of what 32 bits can reach.
  const uintptr_t middle = reinterpret_cast<uintptr_t>(table) + (uintptr_t{sizeof *table} << 31);
  const Tag tag;
  auto* values = reinterpret_cast<int32_t*>(indices);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto from_middle = hn::Xor(hn::Load(tag, values + i), hn::Set(tag, INT32_MIN));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it lies outside the table.
    hn::Store(hn::GatherIndex(tag, reinterpret_cast<const int32_t*>(middle), from_middle), tag, values + i);
  }
}

/// The four bytes at each of kLanes offsets, which are in bytes.
HWY_INLINE Lanes gather_samples(const void* base, const int32_t* offsets) {
  const Tag tag;
  Lanes values;
  if constexpr (!kGathers) {
    INKVIS_UNROLL
    for (uint32_t i = 0; i < kLanes; ++i)
      memcpy(&values[i], static_cast<const char*>(base) + offsets[i], sizeof(int32_t));
    return values;
  }
  for (size_t i = 0; i < kLanes; i += hn::Lanes(tag)) {
    hn::Store(hn::GatherOffset(tag, static_cast<const int32_t*>(base), hn::Load(tag, offsets + i)), tag, &values[i]);
  }
  return values;
}

/// The sample that four gathered bytes begin with.
template <class T>
HWY_INLINE T sample_in(int32_t bytes) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bytes);
  } else {
    return std::bit_cast<T>(bytes);
  }
}

/// Plain structs stored field by field, which lets the compiler vectorise loops over them.
template <class Struct, class Field, uint32_t Size>
struct Columns {
  static constexpr size_t kFields = sizeof(Struct) / sizeof(Field);
  alignas(64) Field fields[kFields][Size];

  HWY_INLINE void set(uint32_t i, const Struct& value) {
    const auto row = std::bit_cast<std::array<Field, kFields>>(value);
    INKVIS_UNROLL
    for (size_t k = 0; k < kFields; ++k) fields[k][i] = row[k];
  }
};

}  // namespace inkvis::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
