// Arithmetic on vectors that have a node in each lane.
// It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_LABELS_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_LABELS_CPU_LANES
#undef INKVIS_LABELS_CPU_LANES
#else
#define INKVIS_LABELS_CPU_LANES
#endif

#include "inkvis/compaction/cpu/compression.hpp"
#include "inkvis/labels/net.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::labelling::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using cpu::HWY_NAMESPACE::Compression;
using cpu::HWY_NAMESPACE::Tag;
using FloatTag = hn::Rebind<float, Tag>;
using Ints = hn::Vec<Tag>;
using Floats = hn::Vec<FloatTag>;
using Mask = hn::Mask<Tag>;

inline constexpr size_t kWidth = hn::MaxLanes(Tag());
/// Whether any instruction can leave lanes out, as with AVX-512.
inline constexpr bool kHasMasks = kWidth == 16;

HWY_INLINE Ints ints(int64_t value) { return hn::Set(Tag(), static_cast<int32_t>(value)); }
HWY_INLINE Floats floats(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Floats floats(Ints values) { return hn::ConvertTo(FloatTag(), values); }

HWY_INLINE Ints load(const void* from) { return hn::LoadU(Tag(), static_cast<const int32_t*>(from)); }
HWY_INLINE void store(void* to, Ints values) { hn::StoreU(values, Tag(), static_cast<int32_t*>(to)); }
HWY_INLINE void store(uint64_t* to, Ints low, Ints high) {
  hn::StoreInterleaved2(low, high, Tag(), reinterpret_cast<int32_t*>(to));
}

/// A vector for each word of the items from there on.
template <class T>
HWY_INLINE auto words_of(const T* items) {
  constexpr size_t kWords = sizeof(T) / sizeof(int32_t);
  std::array<Ints, kWords> words;
  INKVIS_UNROLL
  for (size_t i = 0; i < kWords; ++i) words[i] = load(reinterpret_cast<const int32_t*>(items) + i * kWidth);
#if HWY_TARGET != HWY_SCALAR
  INKVIS_UNROLL
  for (size_t sorted = 1; sorted < kWords; sorted *= 2) {
    const std::array<Ints, kWords> mixed = words;
    INKVIS_UNROLL
    for (size_t i = 0; i < kWords / 2; ++i) {
      words[i] = hn::ConcatEven(Tag(), mixed[2 * i + 1], mixed[2 * i]);
      words[kWords / 2 + i] = hn::ConcatOdd(Tag(), mixed[2 * i + 1], mixed[2 * i]);
    }
  }
#endif
  return words;
}

HWY_INLINE Ints field(Ints words, int at, int bits) {
  const Ints shifted = hn::BitCast(Tag(), hn::ShiftRightSame(hn::BitCast(hn::RebindToUnsigned<Tag>(), words), at));
  return at + bits == 32 ? shifted : shifted & ints(bits_below(bits));
}
HWY_INLINE Mask has_any(Ints words, uint32_t bits) { return hn::Ne(words & ints(bits), ints(0)); }
HWY_INLINE Mask has_bit(Ints words, int bit) {
  if constexpr (kHasMasks) return hn::TestBit(words, ints(1U << bit));
  // There are too few registers to keep a constant for each bit.
  return hn::MaskFromVec(hn::BroadcastSignBit(hn::ShiftLeftSame(words, 31 - bit)));
}

template <class AnyMask, class Vector>
HWY_INLINE Vector add_if(AnyMask mask, Vector sum, Vector term) {
  return kHasMasks ? hn::IfThenElse(mask, sum + term, sum) : sum + hn::IfThenElseZero(mask, term);
}

/// Of NodeShapes.
HWY_INLINE Ints corners_of(Ints shapes) { return field(shapes, NodeShape::kCornersAt, 8); }
HWY_INLINE Mask are_junctions(Ints shapes) { return hn::Eq(corners_of(shapes), ints(0)); }

/// As Site::Halves.
using States = std::array<Ints, 2>;
HWY_INLINE Ints lane_of(const States& states, int number) { return field(states[number / 2], 16 * (number % 2), 16); }
HWY_INLINE States states_of(Ints x, Ints y, Ints z, Ints pressure) {
  return {x | hn::ShiftLeft<16>(y), z | hn::ShiftLeft<16>(pressure)};
}
/// As Site::as_lane, but in the lowest bits.
HWY_INLINE Ints as_lane(Floats value, Floats most) {
  return hn::ConvertTo(Tag(), hn::Min(hn::Max(value, hn::Neg(most)), most) + floats(Site::kVoxel + 0.5F));
}

/// As `voxel_normal`. The bits are counted for all three axes at once, each in a byte.
HWY_INLINE std::array<Ints, 3> voxel_normals(Ints corners, Ints shapes) {
  Ints counts = (corners | hn::ShiftLeft<8>(corners) | hn::ShiftLeft<16>(corners)) ^ ints(0xf0ccaa);
  counts = counts - (hn::ShiftRight<1>(counts) & ints(0x555555));
  counts = (counts & ints(0x333333)) + (hn::ShiftRight<2>(counts) & ints(0x333333));
  counts = counts + hn::ShiftRight<4>(counts);
  std::array<Ints, 3> normals;
  INKVIS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    normals[axis] =
        hn::IfThenZeroElse(has_bit(shapes, NodeShape::kPinsAt + axis), field(counts, 8 * axis, 4) - ints(4));
  }
  return normals;
}

}  // namespace inkvis::labelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
