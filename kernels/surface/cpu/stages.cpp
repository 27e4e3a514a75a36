// Highway includes this file again for each instruction set, and picks one at run time.
#include "inkvis/surface/cpu/stages.hpp"

#include <algorithm>
#include <bit>

#include "inkvis/surface/active_cell.hpp"
#include "inkvis/surface/vertex.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkvis/surface/cpu/stages.cpp"
#include <hwy/foreach_target.h>
// This one must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace inkvis::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using namespace surface;

template <class Tag, class Mask>
HWY_INLINE uint32_t mask_bits(Tag tag, Mask mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(tag, mask, bytes);
  uint32_t bits = 0;
  memcpy(&bits, bytes, sizeof bits);
  return bits;
}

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

constexpr uint32_t kBatchCells = 64;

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

/// One batch of cells, from their numbers to their triangles and the vertices that they write.
struct Batch {
  /// Room for every cell's four edges along one axis.
  static constexpr uint32_t kCrossings = 4 * kBatchCells + 1;

  /// Coordinates of each edge's first sample, and its vertex's index. By axis, so that loops have no branch on it.
  int32_t at[3][3][kCrossings];
  uint32_t index[3][kCrossings];
  uint32_t crossings[3];

  /// Returns the end of the indices.
  uint32_t* write_triangles(const BitPlane& shared_plane, const CellId* cells, uint32_t count, uint32_t* indices);

  HWY_INLINE void set_crossing(uint32_t axis, uint32_t i, Int3 sample, uint32_t vertex) {
    at[axis][0][i] = sample.x;
    at[axis][1][i] = sample.y;
    at[axis][2][i] = sample.z;
    index[axis][i] = vertex;
  }

  template <uint32_t kAxis, class T>
  void write_vertices(VertexMaker<T> make, Vertex* vertices) const;
};

uint32_t* Batch::write_triangles(const BitPlane& shared_plane, const CellId* cells, uint32_t count, uint32_t* indices) {
  const BitPlane plane = shared_plane;
  Columns<CellRows, uint32_t, kBatchCells> rows;
  Int3 starts[kBatchCells];
  // Those at the end of a word or on a far face, which need more.
  uint32_t unusual[kBatchCells + 1];
  uint32_t unusual_count = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const CellPlace place(plane, cells[i]);
    rows.set(i, place.rows(plane));
    starts[i] = place.start;
    unusual[unusual_count] = i;
    unusual_count += static_cast<uint32_t>(place.spills() | place.last[0] | place.last[1] | place.last[2]);
  }

  alignas(64) uint32_t cases[kBatchCells];
  alignas(64) uint32_t vertex[kEdges][kBatchCells];
  const auto keep = [&](uint32_t i, const CellEdges& cell) {
    cases[i] = cell.cell_case;
    INKVIS_UNROLL
    for (int edge = 0; edge < kEdges; ++edge) vertex[edge][i] = cell.vertex[edge];
  };
  for (uint32_t i = 0; i < count; ++i) {
    const auto& f = rows.fields;
    keep(i, {{{f[0][i], f[1][i], f[2][i], f[3][i]},
              {f[4][i], f[5][i]},
              {f[6][i], f[7][i]},
              {f[8][i], f[9][i], f[10][i], f[11][i]},
              f[12][i],
              static_cast<int32_t>(f[13][i])},
             {}});
  }
  std::fill_n(crossings, 3, 0);
  for (uint32_t k = 0; k < unusual_count; ++k) {
    const CellPlace place(plane, cells[unusual[k]]);
    const CellEdges cell(place.rows(plane), place.spill(plane));
    keep(unusual[k], cell);
    for (uint32_t rest = place.adopted_edges(cell.cell_case); rest != 0; rest &= rest - 1) {
      const uint32_t edge = lowest_bit(rest);
      set_crossing(edge_axis(edge), crossings[edge_axis(edge)]++, place.start + corner_offset(edge_corner(edge)),
                   cell.vertex[edge]);
    }
  }

  // Every cell stores three triangles, which spares most of them a branch; later cells overwrite what is too many.
  const CaseTable& table = case_table();
  uint32_t staged[(kBatchCells + 1) * kMaxCellTriangles * 3];
  uint32_t* out = staged;
  for (uint32_t i = 0; i < count; ++i) {
    const CaseTriangles triangles = table.cases[cases[i]];
    INKVIS_UNROLL
    for (uint32_t k = 0; k < 9; ++k) out[k] = vertex[triangles.edge(k)][i];
    if (triangles.count() > 3) {
      INKVIS_UNROLL
      for (uint32_t k = 9; k < kMaxCellTriangles * 3; ++k) out[k] = vertex[triangles.edge(k)][i];
    }
    out += triangles.count() * 3;
  }
  INKVIS_UNROLL
  for (uint32_t axis = 0; axis < 3; ++axis) {
    uint32_t owners[kBatchCells + 1];
    uint32_t owned = 0;
    for (uint32_t i = 0; i < count; ++i) {
      owners[owned] = i;
      owned += owns_edge(cases[i], static_cast<int>(axis)) ? 1 : 0;
    }
    const uint32_t first = std::exchange(crossings[axis], crossings[axis] + owned);
    for (uint32_t k = 0; k < owned; ++k) set_crossing(axis, first + k, starts[owners[k]], vertex[4 * axis][owners[k]]);
  }
  return std::copy(staged, out, indices);
}

template <uint32_t kAxis, class T>
void Batch::write_vertices(const VertexMaker<T> make, Vertex* vertices) const {
  constexpr uint32_t kLanes = 16;
  const uint32_t count = crossings[kAxis];
  const auto sample = [&](uint32_t i) { return Int3{at[kAxis][0][i], at[kAxis][1][i], at[kAxis][2][i]}; };
  for (uint32_t first = 0; first < count; first += kLanes) {
    // Always a whole vector; spare lanes repeat the last vertex.
    Columns<typename VertexMaker<T>::Ends, Difference<T>, kLanes> ends;
    Columns<Int3, int32_t, kLanes> places;
    for (uint32_t i = 0; i < kLanes; ++i) {
      const Int3 from = sample(std::min(first + i, count - 1));
      ends.set(i, make.read(from, kAxis));
      places.set(i, from);
    }
    alignas(64) float position[3][kLanes];
    alignas(64) uint32_t normal[kLanes];
#pragma GCC unroll 1
    for (uint32_t i = 0; i < kLanes; ++i) {
      const auto& f = ends.fields;
      const auto& p = places.fields;
      const Vertex made = make.place({f[0][i], f[1][i], {f[2][i], f[3][i], f[4][i]}, {f[5][i], f[6][i], f[7][i]}},
                                     {p[0][i], p[1][i], p[2][i]}, kAxis);
      position[0][i] = made.position.x;
      position[1][i] = made.position.y;
      position[2][i] = made.position.z;
      normal[i] = made.normal;
    }
    for (uint32_t i = 0; i < std::min(kLanes, count - first); ++i) {
      vertices[index[kAxis][first + i]] = {{position[0][i], position[1][i], position[2][i]}, normal[i]};
    }
  }
}

/// Starts fetching what these cells will be the first to touch: the slices above theirs.
HWY_INLINE void prefetch_for(const VolumeView& volume, const BitPlane& plane, const CellId* cell, const CellId* end) {
  const auto sample_bytes = static_cast<int64_t>(size_of(volume.type));
  const int64_t row = volume.extent.x * sample_bytes;
  const int64_t slice = row * volume.extent.y;
  for (; cell != end; ++cell) {
    const Int3 at = plane.cell_start(*cell);
    const uint32_t above = static_cast<uint32_t>(*cell / kWordBits) + plane.slice_words;
    __builtin_prefetch(plane.first_vertex + above + plane.row_words);
    __builtin_prefetch(plane.bits + std::min(above + plane.slice_words, plane.words - 1));
    const auto* sample =
        static_cast<const std::byte*>(volume.samples) + (at.z + 1) * slice + at.y * row + at.x * sample_bytes;
    __builtin_prefetch(sample + row);
    __builtin_prefetch(sample + (at.z + 2 < volume.extent.z ? slice : 0));
  }
}

void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const BitPlane& plane, const CellId* cells,
          uint32_t count, uint32_t first_triangle, const MeshSpan& mesh) {
  uint32_t* indices = mesh.indices + uint64_t{first_triangle} * 3;
  Batch batch;
  for (uint32_t i = 0; i < count; i += kBatchCells) {
    prefetch_for(volume, plane, cells + std::min(i + kBatchCells, count), cells + std::min(i + 2 * kBatchCells, count));
    indices = batch.write_triangles(plane, cells + i, std::min(kBatchCells, count - i), indices);
    visit_type(volume.type, [&]<class T>(T) {
      const VertexMaker<T> make(volume, level, offset);
      batch.write_vertices<0>(make, mesh.vertices);
      batch.write_vertices<1>(make, mesh.vertices);
      batch.write_vertices<2>(make, mesh.vertices);
    });
  }
}

}  // namespace

Stages make_stages() { return {classify, find_words, write_words, count_triangles, emit}; }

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
