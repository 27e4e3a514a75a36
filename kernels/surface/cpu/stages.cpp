// Highway includes this file again for each instruction set, and picks one at run time.
#include "inkvis/surface/cpu/stages.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkvis/surface/cpu/stages.cpp"
#include <hwy/foreach_target.h>
// This one must come second.
#include <hwy/highway.h>

#include "inkvis/surface/cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::cpu::HWY_NAMESPACE {
namespace {

using namespace surface;

template <class T>
HWY_INLINE uint32_t classify_word(const T* samples, Threshold<T> threshold) {
  const hn::CappedTag<T, kWordBits> tag;
  const auto bound = hn::Set(tag, threshold.bound);
  uint32_t bits = 0;
  for (size_t i = 0; i < kWordBits; i += hn::Lanes(tag)) {
    const auto run = hn::LoadU(tag, samples + i);
    if constexpr (std::is_integral_v<T>) {
      bits |= mask_bits(tag, hn::Lt(run, bound)) << i;
    } else {
      bits |= mask_bits(tag, hn::Ge(hn::Xor(run, hn::Set(tag, threshold.flip ? T{-0.0} : T{0})), bound)) << i;
    }
  }
  return std::is_integral_v<T> && !threshold.flip ? ~bits : bits;
}

/// Classifies the words from `first` to `end` of one row.
template <class T>
HWY_INLINE void classify_run(const T* row, int size, uint32_t first, uint32_t end, Threshold<T> threshold,
                             uint32_t* bits) {
  const uint32_t whole = std::min<uint32_t>(end, size / kWordBits);
  for (uint32_t word = first; word < whole; ++word) bits[word] = classify_word(row + word * kWordBits, threshold);
  if (whole == end) return;
  const int left = size % kWordBits;
  uint32_t last = 0;
  if (size >= kWordBits) {
    last = classify_word(row + size - kWordBits, threshold) >> (kWordBits - left);
  } else {
    for (int x = 0; x < size; ++x) last |= static_cast<uint32_t>(threshold.inside(row[x])) << x;
  }
  bits[whole] = pad_word(last, left);
}

template <class T>
void classify_as(Samples<T> samples, const StoredLevel& level, const BrickIndex* index, const BitPlane& plane,
                 Int3 brick) {
  const Threshold<T> threshold = level.threshold<T>();
  const RangeTest test(level);
  const auto state_of = [&](uint32_t word) {
    if (index == nullptr) return BrickState::mixed;
    const Int3 at{static_cast<int>(word) * BrickIndex::kRunBricks, brick.y, brick.z};
    return index->bricks().run_state(test, at, BrickIndex::kRunBricks);
  };
  const Int3 low = brick * kBrickSide;
  const Int3 high = lesser(low + Int3{0, kBrickSide, kBrickSide}, plane.extent);
  // Neighbouring words in the same state are done together, so that long rows stream.
  for (uint32_t first = 0, end = 1; first < plane.row_words; first = end++) {
    const BrickState state = state_of(first);
    while (end < plane.row_words && state_of(end) == state) ++end;
    for (int z = low.z; z < high.z; ++z) {
      for (int y = low.y; y < high.y; ++y) {
        uint32_t* bits = plane.bits + plane.word_at({0, y, z});
        if (state == BrickState::mixed) {
          classify_run(samples.address({0, y, z}), plane.extent.x, first, end, threshold, bits);
        } else {
          std::fill(bits + first, bits + end, state == BrickState::inside ? ~0U : 0);
        }
      }
    }
  }
}

void classify(const VolumeView& volume, const StoredLevel& level, const BrickIndex* index, const BitPlane& plane,
              int brick_y, int brick_z) {
  visit_type(volume.type,
             [&]<class T>(T) { classify_as(Samples<T>(volume), level, index, plane, {0, brick_y, brick_z}); });
}

/// A mask of the 32 words from `first` whose cells have corners on both sides. It errs only towards setting a bit.
HWY_INLINE uint32_t screen_words(const BitPlane& plane, uint32_t first) {
  const hn::CappedTag<uint32_t, 32> tag;
  const uint32_t up_z = first + plane.slice_words < plane.words ? plane.slice_words : 0;
  uint32_t uniform = 0;
  for (size_t i = 0; i < 32; i += hn::Lanes(tag)) {
    const uint32_t* words = plane.bits + first + i;
    // All bits equal to the first sample's, or else something differs.
    const auto expected = hn::Sub(hn::Zero(tag), hn::And(hn::LoadU(tag, words), hn::Set(tag, 1)));
    auto differing = hn::Zero(tag);
    auto differing_next = hn::Zero(tag);
    for (const uint32_t row : {0U, plane.row_words, up_z, up_z + plane.row_words}) {
      differing = hn::Or(differing, hn::Xor(hn::LoadU(tag, words + row), expected));
      differing_next = hn::Or(differing_next, hn::Xor(hn::LoadU(tag, words + row + 1), expected));
    }
    uniform |= mask_bits(tag, hn::Eq(hn::Or(differing, hn::ShiftLeft<31>(differing_next)), hn::Zero(tag))) << i;
  }
  return ~uniform;
}

void find_words(const BitPlane& shared_plane, uint32_t first, uint32_t count, TileWords& found) {
  const BitPlane plane = shared_plane;
  uint32_t candidates[tuning::kCpuTileWords];
  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i += 32) {
    uint32_t mixed = screen_words(plane, first + i) & bits_before(static_cast<int>(count - i));
    for (; mixed != 0; mixed &= mixed - 1) candidates[listed++] = first + i + lowest_bit(mixed);
  }
  uint32_t kept = 0, cells = 0, vertices = 0, triangles = 0;
  for (uint32_t i = 0; i < listed; ++i) {
    const WordCells word(plane, candidates[i]);
    const TileWords::Word entry{candidates[i], word.active, static_cast<uint16_t>(word.vertices()),
                                static_cast<uint16_t>(word.counts().triangles())};
    found.words[kept] = entry;
    kept += (entry.active | entry.vertices) != 0 ? 1 : 0;
    cells += count_bits(entry.active);
    vertices += entry.vertices;
    triangles += entry.triangles;
  }
  found.count = kept;
  found.totals = {cells, vertices, triangles};
}

void write_words(const BitPlane& shared_plane, const TileWords& found, std::array<uint64_t, 3> start,
                 const CellList& shared_list) {
  const BitPlane plane = shared_plane;
  const CellList list = shared_list;
  auto [cell, vertex, triangle] = start;
  const bool fits = cell + found.totals[0] <= list.capacity;
  for (uint32_t i = 0; i < found.count; ++i) {
    const TileWords::Word word = found.words[i];
    const uint32_t cells = count_bits(word.active);
    plane.first_vertex[word.index] = static_cast<uint32_t>(vertex);
    if (list.flags != nullptr) {
      list.flags[word.index] = word.active;
    } else if (fits && (0 - cell) % tuning::kCpuEmitCells < cells) {
      // Only the groups at which an emit task starts are looked up, so the others can go without.
      list.write(WordCells(plane, word.index).counts(), word.index, cell, static_cast<uint32_t>(triangle));
    } else if (fits) {
      CellId* out = list.cells + cell;
      for (uint32_t left = word.active; left != 0; left &= left - 1) {
        *out++ = CellId{word.index} * kWordBits + lowest_bit(left);
      }
    }
    cell += cells;
    vertex += word.vertices;
    triangle += word.triangles;
  }
}

uint32_t count_triangles(const BitPlane& plane, const CellId* cells, uint32_t count) {
  const CaseTable& table = case_table();
  uint32_t triangles = 0;
  for (uint32_t i = 0; i < count; ++i) triangles += table.cases[case_of(plane, cells[i])].count();
  return triangles;
}

}  // namespace

Stages make_stages() { return {classify, find_words, write_words, count_triangles}; }

}  // namespace inkvis::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace inkvis::cpu {

HWY_EXPORT(make_stages);

const Stages& best_stages() {
  static const Stages stages = HWY_DYNAMIC_DISPATCH(make_stages)();
  return stages;
}

}  // namespace inkvis::cpu
#endif
