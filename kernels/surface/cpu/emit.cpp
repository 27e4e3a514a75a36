// The CPU's emit stage. Cells pass through it in batches, field by field: the arithmetic is the GPU's own, in loops
// that the compiler vectorises, and between the loops Highway gathers and compresses.
//
// Highway includes this file again for each instruction set, and picks one at run time.
#include <algorithm>
#include <bit>
#include <functional>

#include "inkvis/surface/active_cell.hpp"
#include "inkvis/surface/cpu/stages.hpp"
#include "inkvis/surface/vertex.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkvis/surface/cpu/emit.cpp"
#include <hwy/foreach_target.h>
// This one must come second.
#include <hwy/highway.h>

#include "inkvis/surface/cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::cpu::HWY_NAMESPACE {
namespace {

using namespace surface;

constexpr uint32_t kBatch = 64;

/// The crossed edges along one axis whose vertices are still to be made.
struct Crossings {
  /// Every cell's four edges, what the last batch left, and room for a vector to spill into.
  static constexpr uint32_t kRoom = 4 * kBatch + 2 * kLanes;
  static constexpr int kVertex = 3;

  /// The coordinates of each edge's first sample, and its vertex's index.
  alignas(64) int32_t fields[4][kRoom];
  uint32_t count = 0;

  HWY_INLINE Int3 sample(uint32_t i) const { return {fields[0][i], fields[1][i], fields[2][i]}; }

  HWY_INLINE void add(Int3 at, uint32_t vertex) {
    for (int axis = 0; axis < 3; ++axis) fields[axis][count] = at[axis];
    fields[kVertex][count++] = static_cast<int32_t>(vertex);
  }
};

/// For each case, where its triangles' corners lie in a batch's table of vertices, from its cell's place there.
struct CornerPlaces {
  alignas(32) uint16_t of[256][kLanes];
  uint8_t corners[256];

  CornerPlaces() {
    for (int cell_case = 0; cell_case < 256; ++cell_case) {
      const CaseTriangles triangles = case_table().cases[cell_case];
      corners[cell_case] = 3 * triangles.count();
      for (uint32_t k = 0; k < kLanes; ++k) of[cell_case][k] = k < corners[cell_case] ? triangles.edge(k) * kBatch : 0;
    }
  }
};

/// One batch of cells, from their numbers to their triangles and the edges whose vertices they write.
class Batch {
 public:
  Batch(const BitPlane& plane, const CellId* cells, uint32_t count) : count_(count) {
    // Spare places repeat the last cell, so that every loop has a fixed length.
    std::fill(std::copy_n(cells, count, cells_), cells_ + kBatch, cells[count - 1]);
    find_edges(plane);
    std::fill(cases_ + count, cases_ + kBatch, 0);
  }

  /// Completes the cells at the end of a word or on a far face, and notes the edges that those adopt.
  void complete_unusual(const BitPlane& plane, Crossings (&crossings)[3]) {
    for (uint32_t first = 0; first < count_; first += kLanes) {
      uint32_t left = nonzero_lanes(unusual_ + first) & bits_before(static_cast<int>(count_ - first));
      for (; left != 0; left &= left - 1) {
        const uint32_t i = first + lowest_bit(left);
        const CellPlace place(plane, cells_[i]);
        if (place.spills()) keep(i, CellEdges(place.rows(plane), place.spill(plane)));
        for (uint32_t rest = place.adopted_edges(cases_[i]); rest != 0; rest &= rest - 1) {
          const uint32_t edge = lowest_bit(rest);
          crossings[edge_axis(edge)].add(place.start + corner_offset(edge_corner(edge)), vertex_[edge][i]);
        }
      }
    }
  }

  void add_owned_edges(int axis, Crossings& crossings) const {
    const Tag tag;
    uint32_t count = crossings.count;
    for (size_t i = 0; i < kBatch; i += hn::Lanes(tag)) {
      const auto cases = hn::Load(tag, cases_ + i);
      const auto owns = hn::TestBit(hn::Xor(cases, hn::ShiftRightSame(cases, 1 << axis)), hn::Set(tag, 1));
      const Compression compress(owns);
      for (int field = 0; field < 4; ++field) {
        const int32_t* from = field == Crossings::kVertex ? vertex_[4 * axis] : starts_.fields[field];
        hn::StoreU(compress(hn::Load(tag, from + i)), tag, crossings.fields[field] + count);
      }
      count += hn::CountTrue(tag, owns);
    }
    crossings.count = count;
  }

  /// Returns the end of the indices.
  uint32_t* write_triangles(uint32_t* indices) const {
    static const CornerPlaces table;
    // Every cell stores a whole row of the table, and the next overwrites what is too much.
    alignas(64) uint16_t places[(kBatch + 1) * kLanes];
    const hn::CappedTag<uint16_t, kLanes> rows;
    uint32_t count = 0;
    for (uint32_t i = 0; i < kBatch; ++i) {
      for (size_t k = 0; k < kLanes; k += hn::Lanes(rows)) {
        hn::StoreU(hn::Add(hn::Load(rows, table.of[cases_[i]] + k), hn::Set(rows, i)), rows, places + count + k);
      }
      count += table.corners[cases_[i]];
    }
    const Tag tag;
    const int32_t* vertices = vertex_[0];
    uint32_t k = 0;
    for (; kGathers && k + hn::Lanes(tag) <= count; k += hn::Lanes(tag)) {
      const auto at = hn::PromoteTo(tag, hn::Load(hn::Rebind<uint16_t, Tag>(), places + k));
      hn::StoreU(hn::GatherIndex(tag, vertices, at), tag, reinterpret_cast<int32_t*>(indices + k));
    }
    for (; k < count; ++k) indices[k] = vertex_[places[k] / kBatch][places[k] % kBatch];
    return indices + count;
  }

 private:
  HWY_INLINE void keep(uint32_t i, const CellEdges& cell) {
    cases_[i] = static_cast<int32_t>(cell.cell_case);
    INKVIS_UNROLL
    for (int edge = 0; edge < kEdges; ++edge) vertex_[edge][i] = static_cast<int32_t>(cell.vertex[edge]);
  }

  HWY_INLINE void find_edges(const BitPlane plane) {
    // The rows first hold which words to read, and then those words.
    Columns<CellRows, uint32_t, kBatch> rows;
    for (uint32_t i = 0; i < kBatch; ++i) {
      const CellPlace place(plane, cells_[i]);
      rows.set(i, place.rows(plane, [](const uint32_t*, uint32_t word) { return word; }));
      starts_.set(i, place.start);
      unusual_[i] = place.spills() | place.last[0] | place.last[1] | place.last[2];
    }
    constexpr size_t kBitFields = offsetof(CellRows, first_vertex) / sizeof(uint32_t);
    for (size_t field = 0; field < kBitFields + 4; ++field) {
      look_up(field < kBitFields ? plane.bits : plane.first_vertex, rows.fields[field], kBatch);
    }
    for (uint32_t i = 0; i < kBatch; ++i) {
      const auto& f = rows.fields;
      keep(i, {{{f[0][i], f[1][i], f[2][i], f[3][i]},
                {f[4][i], f[5][i]},
                {f[6][i], f[7][i]},
                {f[8][i], f[9][i], f[10][i], f[11][i]},
                f[12][i],
                static_cast<int32_t>(f[13][i])},
               {}});
    }
  }

  alignas(64) CellId cells_[kBatch];
  Columns<Int3, int32_t, kBatch> starts_;
  alignas(64) int32_t unusual_[kBatch];
  alignas(64) int32_t cases_[kBatch];
  alignas(64) int32_t vertex_[kEdges][kBatch];
  uint32_t count_;
};

/// Makes vertices, kLanes at a time.
template <class T>
class VertexWriter {
 public:
  VertexWriter(const VolumeView& volume, const StoredLevel& level, Int3 offset, Vertex* vertices)
      : samples_(volume), make_(volume, level, offset), vertices_(vertices) {}

  /// Leaves what does not fill a vector for later, unless these are the last.
  void write(Crossings& crossings, int axis, bool last) const {
    while (last && crossings.count % kLanes != 0) {
      crossings.add(crossings.sample(crossings.count - 1), crossings.fields[Crossings::kVertex][crossings.count - 1]);
    }
    uint32_t first = 0;
    for (; first + kLanes <= crossings.count; first += kLanes) write_lanes(crossings, first, axis);
    crossings.count -= first;
    for (int32_t* field : crossings.fields) std::memmove(field, field + first, kLanes * sizeof *field);
  }

 private:
  using Rise = typename VertexMaker<T>::Rise;
  using Ends = Columns<typename VertexMaker<T>::Ends, Rise, kLanes>;

  /// Returns the lanes that it could not read: those by a face of the volume, or too far from the first for a gather.
  HWY_INLINE uint32_t gather_ends(const Crossings& crossings, uint32_t first, int axis, Ends& ends) const {
    const Extent extent = samples_.extent;
    const int64_t strides[3] = {1, extent.x, samples_.slice()};
    const Int3 highest = extent - Int3{2, 2, 2} - Int3{axis == 0, axis == 1, axis == 2};
    const auto reach = static_cast<int32_t>(INT32_MAX / sizeof(T) / strides[2]) - 1;
    if (reach < 0 || lesser(lesser(highest.x, highest.y), highest.z) < 1) return bits_below(kLanes);

    const int32_t base_z = clamped(crossings.fields[2][first], 1, highest.z);
    const auto slice = static_cast<uint32_t>(strides[2]);
    alignas(64) int32_t offsets[kLanes];
    alignas(64) int32_t left_out[kLanes];
#pragma GCC unroll 1
    for (uint32_t i = 0; i < kLanes; ++i) {
      const Int3 at = crossings.sample(first + i);
      const Int3 inner{clamped(at.x, 1, highest.x), clamped(at.y, 1, highest.y),
                       clamped(at.z, greater(base_z - reach, 1), base_z + lesser(reach, highest.z - base_z))};
      left_out[i] = (at.x ^ inner.x) | (at.y ^ inner.y) | (at.z ^ inner.z);
      offsets[i] =
          static_cast<int32_t>(((inner.z - base_z) * slice + inner.y * extent.x + inner.x) * uint32_t{sizeof(T)});
    }

    // A narrow sample comes with the three bytes after it. Those exist, since none is read from the last row.
    const T* base = samples_.address({0, 0, base_z});
    const auto read = [&](int64_t step) { return gather_samples(base + step, offsets); };
    const auto a = read(0), b = read(strides[axis]);
#pragma GCC unroll 1
    for (uint32_t i = 0; i < kLanes; ++i) {
      ends.fields[0][i] = sample_in<T>(a[i]);
      ends.fields[1][i] = sample_in<T>(b[i]);
    }
    // The samples below and above each end, along each axis, in the order of the slopes.
    Lanes below[6], above[6];
#pragma GCC unroll 1
    for (int k = 0; k < 3; ++k) {
      below[k] = read(-strides[k]);
      above[k] = k == axis ? b : read(strides[k]);
      below[3 + k] = k == axis ? a : read(strides[axis] - strides[k]);
      above[3 + k] = read(strides[axis] + strides[k]);
    }
#pragma GCC unroll 1
    for (int k = 0; k < 6; ++k) {
#pragma GCC unroll 1
      for (uint32_t i = 0; i < kLanes; ++i) {
        ends.fields[2 + k][i] = VertexMaker<T>::rise(sample_in<T>(below[k][i]), sample_in<T>(above[k][i]));
      }
    }
    return nonzero_lanes(left_out);
  }

  void write_lanes(const Crossings& crossings, uint32_t first, int axis) const {
    Ends ends;
    uint32_t left = bits_below(kLanes);
    if constexpr (sizeof(T) <= sizeof(int32_t)) left = gather_ends(crossings, first, axis, ends);
    for (; left != 0; left &= left - 1) {
      ends.set(lowest_bit(left), make_.read(crossings.sample(first + lowest_bit(left)), axis));
    }
    const VertexMaker<T> make = make_;
    Columns<Vertex, uint32_t, kLanes> made;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < kLanes; ++i) {
      const auto& f = ends.fields;
      const Vertex vertex = make.place({f[0][i], f[1][i], {f[2][i], f[3][i], f[4][i]}, {f[5][i], f[6][i], f[7][i]}},
                                       crossings.sample(first + i), axis);
      made.fields[0][i] = std::bit_cast<uint32_t>(vertex.position.x);
      made.fields[1][i] = std::bit_cast<uint32_t>(vertex.position.y);
      made.fields[2][i] = std::bit_cast<uint32_t>(vertex.position.z);
      made.fields[3][i] = vertex.normal;
    }
    alignas(64) uint32_t rows[kLanes][4];
#pragma GCC unroll 1
    for (uint32_t i = 0; i < kLanes; ++i) {
      for (int k = 0; k < 4; ++k) rows[i][k] = made.fields[k][i];
    }
    Vertex* const vertices = vertices_;
    for (uint32_t i = 0; i < kLanes; ++i) {
      const auto index = static_cast<uint32_t>(crossings.fields[Crossings::kVertex][first + i]);
      std::memcpy(static_cast<void*>(vertices + index), rows[i], sizeof(Vertex));
    }
  }

  Samples<T> samples_;
  VertexMaker<T> make_;
  Vertex* vertices_;
};

/// Starts fetching what these cells will be the first to touch: the slices above theirs. Neighbours in the list
/// mostly share their lines, so every second cell is enough.
HWY_INLINE void prefetch_for(const VolumeView& volume, const BitPlane& plane, const CellId* cell, const CellId* end) {
  const auto sample_bytes = static_cast<int64_t>(size_of(volume.type));
  const int64_t row = volume.extent.x * sample_bytes;
  const int64_t slice = row * volume.extent.y;
  for (; cell < end; cell += 2) {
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

}  // namespace

void emit_cells(const VolumeView& volume, const StoredLevel& level, Int3 offset, const BitPlane& plane,
                std::span<const CellId> cells, uint32_t first_triangle, const MeshSpan& mesh) {
  const auto count = static_cast<uint32_t>(cells.size());
  uint32_t* indices = mesh.indices + uint64_t{first_triangle} * 3;
  Crossings crossings[3];
  std::function<void(int, bool)> write_vertices;
  visit_type(volume.type, [&]<class T>(T) {
    write_vertices = [&, writer = VertexWriter<T>(volume, level, offset, mesh.vertices)](int axis, bool last) {
      writer.write(crossings[axis], axis, last);
    };
  });
  const bool prefetches = volume.bytes() > tuning::kCpuCachedBytes;
  for (uint32_t i = 0; i < count; i += kBatch) {
    const uint32_t next = std::min(i + kBatch, count);
    if (prefetches) prefetch_for(volume, plane, cells.data() + next, cells.data() + std::min(next + kBatch, count));
    Batch batch(plane, cells.data() + i, next - i);
    batch.complete_unusual(plane, crossings);
    indices = batch.write_triangles(indices);
    for (int axis = 0; axis < 3; ++axis) batch.add_owned_edges(axis, crossings[axis]);
    for (int axis = 0; axis < 3; ++axis) write_vertices(axis, next == count);
  }
}

}  // namespace inkvis::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace inkvis::cpu {

HWY_EXPORT(emit_cells);

void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const surface::BitPlane& plane,
          std::span<const surface::CellId> cells, uint32_t first_triangle, const MeshSpan& mesh) {
  HWY_DYNAMIC_DISPATCH(emit_cells)(volume, level, offset, plane, cells, first_triangle, mesh);
}

}  // namespace inkvis::cpu
#endif
