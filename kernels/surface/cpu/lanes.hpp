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

#include "inkvis/core/portable.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// As many as the widest vector holds. Narrower ones take several steps.
inline constexpr uint32_t kLanes = 16;
using Tag = hn::CappedTag<int32_t, kLanes>;
struct alignas(64) Lanes : std::array<int32_t, kLanes> {};

/// Without AVX-512, a load for each lane does instead. On an EPYC with AVX2, that takes a sixth off emit.
inline constexpr bool kGathers = hn::MaxLanes(Tag()) == kLanes;

template <class AnyTag, class Mask>
HWY_INLINE uint32_t mask_bits(AnyTag tag, Mask mask) {
#if HWY_TARGET == HWY_AVX2
  // For 16-bit lanes Highway would use PEXT, which is microcoded on AMD's processors before Zen 3.
  if constexpr (sizeof(hn::TFromD<AnyTag>) == 2) {
    const hn::Rebind<int8_t, AnyTag> narrow;
    const auto lanes = hn::BitCast(hn::Rebind<int16_t, AnyTag>(), hn::VecFromMask(tag, mask));
    return mask_bits(narrow, hn::MaskFromVec(hn::DemoteTo(narrow, lanes)));
  }
#endif
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(tag, mask, bytes);
  uint32_t bits = 0;
  // Reading more than was stored would wait for the store to reach the cache.
  memcpy(&bits, bytes, divide_up<size_t>(hn::MaxLanes(tag), 8));
  return bits;
}

/// Moves a mask's lanes to the front of a vector. Without AVX-512, Highway 1.0's own way has GCC copy a table of 1 KB
/// for every vector, which doubles emit's time.
class Compression {
 public:
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  HWY_INLINE explicit Compression(hn::Mask<Tag> kept) : kept_(kept) {}
  HWY_INLINE hn::Vec<Tag> operator()(hn::Vec<Tag> values) const { return hn::Compress(values, kept_); }

 private:
  hn::Mask<Tag> kept_;
#else
  HWY_INLINE explicit Compression(hn::Mask<Tag> kept) : sources_(kSources[mask_bits(Tag(), kept)].data()) {}
  HWY_INLINE hn::Vec<Tag> operator()(hn::Vec<Tag> values) const {
    return hn::TableLookupLanes(values, hn::SetTableIndices(Tag(), sources_));
  }

 private:
  static constexpr size_t kWidth = hn::MaxLanes(Tag());
  static constexpr auto kSources = [] {
    std::array<std::array<int32_t, kWidth>, size_t{1} << kWidth> table{};
    for (uint32_t mask = 0; mask < table.size(); ++mask) {
      for (uint32_t left = mask, i = 0; left != 0; left &= left - 1) table[mask][i++] = std::countr_zero(left);
    }
    return table;
  }();

  const int32_t* sources_;
#endif
};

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
