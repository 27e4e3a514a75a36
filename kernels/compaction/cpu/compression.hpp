// Compaction within a CPU's vector. It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_COMPACTION_CPU_COMPRESSION) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_COMPACTION_CPU_COMPRESSION
#undef INKVIS_COMPACTION_CPU_COMPRESSION
#else
#define INKVIS_COMPACTION_CPU_COMPRESSION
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

}  // namespace inkvis::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
