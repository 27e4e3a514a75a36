// Writes the meshes of the active bars. Each has a block of two warps, which never wait for each other: one writes the
// vertices, and the other the triangles. The first mostly waits for samples, and the second mostly computes.
#include "inkvis/surface/cuda/bars.cuh"
#include "inkvis/surface/cuda/emit.cuh"

namespace inkvis::cuda::bars {
namespace {

using emitting::store_and_forget;

constexpr int kEmitThreads = 2 * kWarpSize;
constexpr uint32_t kListed = tuning::kBarListed;

/// What each of the two warps keeps in shared memory.
struct WarpMemory {
  /// A row's bits, and those that follow them.
  uint2 rows[kRows];
  uint16_t list[kListed];

  __device__ void fetch_rows(const ActiveBar& bar) {
    const uint32_t lane = lane_index();
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      if (lane >= kPartRows) continue;
      rows[part * kPartRows + lane] = {__ldg(&bar.parts[part][lane]), __ldg(&bar.parts[part][kPartRows]) >> lane};
    }
  }

  __device__ WordCells cells(int word, Int3 bar_start, const Box& box) const {
    return own_cells(word, bar_start, box, [&](uint32_t row) { return rows[row]; });
  }

  /// Lists the set bits of all lanes' masks, each as its mask's tag plus its position. There are `total`, and `before`
  /// of them are earlier lanes'. Whenever the list is full, and at the end, all lanes call `use(done, count)`.
  template <int kMasks, class Tag, class Use>
  __device__ __forceinline__ void list_bits(const uint32_t (&masks)[kMasks], Tag tag, uint32_t before, uint32_t total,
                                            Use use) {
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(list));
    for (uint32_t done = 0; done < total; done += kListed) {
      uint32_t place = before - done;  // Wraps for those that are done.
#pragma unroll
      for (int i = 0; i < kMasks; ++i) {
#pragma unroll 1
        for (uint32_t left = masks[i]; left != 0; left &= left - 1, ++place) {
          // Predicated by hand, since a branch would make this loop half as long again.
          asm volatile("{.reg .pred p; setp.lt.u32 p, %2, %3; @p st.shared.u16 [%0], %1;}" ::"r"(address + 2 * place),
                       "h"(static_cast<uint16_t>(tag(i) + lowest_bit(left))), "r"(place), "n"(kListed)
                       : "memory");
        }
      }
      __syncwarp();  // Publishes the list.
      use(done, lesser(total - done, kListed));
      __syncwarp();  // Frees it.
    }
  }
};

template <class T>
__device__ __forceinline__ void write_vertices(const VertexMaker<T>& make, const Bars& bars, const Box& box,
                                               const ActiveBar& bar, WarpMemory& memory, Vertex* vertices) {
  const uint32_t lane = lane_index(), number = __ldg(&bar.number);
  memory.fetch_rows(bar);
  const uint32_t first_vertex = __ldg(bars.first_vertex + number);
  const uint32_t before = WordVertices{__ldg(&bars.words[uint64_t{number} * kWords + 2 * lane].bits)}.first(0);
  const Int3 start = bars.start(number);
  __syncwarp();  // Publishes the rows.

  const WordCells first = memory.cells(0, start, box), second = memory.cells(1, start, box);
  const uint32_t crossed[] = {first.crossed[0],  first.crossed[1],  first.crossed[2],
                              second.crossed[0], second.crossed[1], second.crossed[2]};
  const bool is_inner = make.is_inner({start, start + Int3{kWordBits, kBrickSide, kBrickSide}});
  const T* samples = opaque(make.samples().address(start));
  const auto extent = make.samples().extent.template as<uint32_t>();
  // From the top, an entry holds an edge's axis, and its first sample's z, y and x in the bar.
  const auto tag = [&](int mask) { return (mask % 3 * kWords + 2 * lane + mask / 3) * kWordBits; };
  const uint32_t total = from_last_lane(before + first.vertices() + second.vertices());
  memory.list_bits(crossed, tag, before, total, [&](uint32_t done, uint32_t count) {
#pragma unroll 1
    for (uint32_t i = lane; i < count; i += kWarpSize) {
      const uint32_t edge = memory.list[i], axis = edge / (kWords * kWordBits);
      const Vec3<uint32_t> within{edge % kWordBits, edge >> 5 & 7, edge >> 8 & 7};
      const T* from = samples + (uint64_t{within.z * extent.y + within.y} * extent.x + within.x);
      const Int3 at = start + within.as<int>();
      const auto ends = is_inner ? make.read_inner(from, axis) : make.read_outer(from, at, axis);
      store_and_forget(vertices + (first_vertex + done + i), make.place(ends, at, axis));
    }
  });
}

/// A row has five entries: its edges along x, those along y, the next bar's along y, and the same two for z. So an
/// edge's place is 32 times its entry plus its bit, even where that is bit 32, which lies in the next bar.
constexpr int kRowEntries = 5;
INKVIS_HD constexpr int entry_of(uint32_t axis) { return axis == 0 ? 0 : static_cast<int>(2 * axis - 1); }

/// How far each of a cell's edges lies from its first.
struct EdgePlaces {
  uint32_t of[16] = {};

  constexpr EdgePlaces() {
    for (int edge = 0; edge < kEdges; ++edge) {
      const Int3 corner = corner_offset(edge_corner(edge));
      of[edge] = ((corner.z * kSide + corner.y) * kRowEntries + entry_of(edge_axis(edge))) * kWordBits + corner.x;
    }
  }
};
__device__ constexpr EdgePlaces kEdgePlaces;

struct alignas(8) RowEntry {
  uint32_t crossed, first_vertex;
};

/// Where the vertices of a row start, and those of the row that follows it along x. The row may be a neighbour's.
class RowVertices {
 public:
  __device__ RowVertices(const Bars& bars, uint32_t bar, uint32_t y, uint32_t z) {
    bar += (z / kBrickSide * bars.extent.y + y / kBrickSide) * bars.extent.x;
#pragma unroll
    for (int far = 0; far < 2; ++far) {
      // A bar that is not there, or not active, has no vertex that a triangle asks for.
      const uint32_t other = lesser(bar + far, bars.count - 1);
      bar_first_[far] = __ldg(bars.first_vertex + other);
      words_[far] = {
          __ldg(&bars.words[uint64_t{other} * kWords + (z % kBrickSide * kBrickSide + y % kBrickSide)].bits)};
    }
  }

  __device__ void tabulate(const uint32_t (&crossed)[3], RowEntry* entries) const {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      entries[entry_of(axis)] = {crossed[axis], bar_first_[0] + words_[0].first(axis)};
      if (axis > 0) entries[entry_of(axis) + 1].first_vertex = bar_first_[1] + words_[1].first(axis);
    }
  }

 private:
  uint32_t bar_first_[2];
  WordVertices words_[2];
};

struct TriangleMemory {
  RowEntry entries[kRows * kRowEntries];
  /// Each triangle's three edges, and from bit 16 the place of its cell's first edge.
  uint32_t staged[kWarpSize * kMaxCellTriangles];
};

/// Writes the triangles of a cell from each lane that is `present`, and returns the end of their indices. As in
/// emit.cuh, they are staged so that lanes can take indices that follow each other.
__device__ __forceinline__ uint32_t* write_group(const uint2* rows, TriangleMemory& memory, uint32_t cell, bool present,
                                                 const CaseTable* cases, uint32_t edge_places, uint32_t* indices) {
  const uint32_t row = cell / kWordBits;
  uint32_t corners = 0;
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    const uint2 bits = rows[row + (r & 1) + (r >> 1) * kSide];
    corners = __funnelshift_r(corners, shift_pair(bits.x, bits.y, cell), 2);
  }
  const CaseTriangles triangles{__ldg(&cases->cases[present ? corners >> 24 : 0].bits)};
  // Unlike shuffles, votes do not pass through the L1 cache, which limits this kernel.
  uint32_t before = 0;
#pragma unroll
  for (int bit = 0; bit < 3; ++bit) {
    before += count_bits(__ballot_sync(kAllLanes, (triangles.count() >> bit & 1) != 0) & lanes_before()) << bit;
  }
  const uint32_t place = cell + row * (kRowEntries - 1) * kWordBits;
#pragma unroll
  for (uint32_t i = 0; i < kMaxCellTriangles; ++i) {
    const uint32_t staged = __byte_perm(static_cast<uint32_t>(triangles.bits >> 12 * i), place, 0x5410);
    if (i < triangles.count()) memory.staged[before + i] = staged;
  }
  __syncwarp();  // Publishes the triangles.

  const int count = 3 * static_cast<int>(warp_sum(triangles.count()));
  uint32_t* out = indices + lane_index();
  const uint32_t* staged = memory.staged;
#pragma unroll 1
  for (int left = count; left > 0; left -= 3 * kWarpSize, out += 3 * kWarpSize, staged += kWarpSize) {
    uint32_t found[3];
#pragma unroll
    for (uint32_t step = 0; step < 3; ++step) {
      const uint32_t index = step * kWarpSize + lane_index(), triangle = staged[index / 3];
      const uint32_t edge = (triangle >> 16) + __shfl_sync(kAllLanes, edge_places, triangle >> index % 3 * 4);
      const RowEntry entry = memory.entries[edge / kWordBits];
      found[step] = entry.first_vertex + count_bits(entry.crossed & ~__funnelshift_l(0, ~0U, edge));
    }
#pragma unroll
    for (uint32_t step = 0; step < 3; ++step) {
      store_and_forget(out + step * kWarpSize, found[step], static_cast<int>(step * kWarpSize + lane_index()) < left);
    }
  }
  __syncwarp();  // Frees the triangles' places.
  return indices + count;
}

__device__ __forceinline__ void write_triangles(const Bars& bars, const Box& box, const ActiveBar& bar,
                                                const CaseTable* cases, WarpMemory& memory, TriangleMemory& tables,
                                                uint32_t* indices) {
  const uint32_t lane = lane_index(), number = __ldg(&bar.number);
  indices += __ldg(&bar.first_triangle) * 3;
  memory.fetch_rows(bar);
  // The lane's own two rows, and one of the 17 that belong to the bars above along y and z.
  const RowVertices own[] = {{bars, number, lane % 4 * 2, lane / 4}, {bars, number, lane % 4 * 2 + 1, lane / 4}};
  const uint32_t y = lesser<uint32_t>(lane, kBrickSide), z = lane < kSide ? kBrickSide : (lane - 1) % kBrickSide;
  const RowVertices outer(bars, number, y, z);
  const Int3 start = bars.start(number);
  __syncwarp();  // Publishes the rows.

  uint32_t active[2];
#pragma unroll
  for (int word = 0; word < 2; ++word) {
    const WordCells cells = memory.cells(word, start, box);
    own[word].tabulate(cells.crossed, tables.entries + (own_row() + word) * kRowEntries);
    active[word] = cells.active;
  }
  if (lane < kRows - kWords) {
    // No triangle asks for an edge that leaves the bar's rows.
    const uint32_t row = z * kSide + y, bits = memory.rows[row].x, in_box = ~bits_before(box.low.x - start.x);
    const auto to = [&](uint32_t other) { return (bits ^ memory.rows[lesser<uint32_t>(other, kRows - 1)].x) & in_box; };
    outer.tabulate({(bits ^ bits >> 1) & in_box, to(row + 1), to(row + kSide)}, tables.entries + row * kRowEntries);
  }
  // A shuffle reads five bits of its lane, of which an edge fills four. Spare lanes look up whatever was staged before.
  const uint32_t edge_places = __ldg(&kEdgePlaces.of[lane % 16]);
#pragma unroll
  for (int i = 0; i < kMaxCellTriangles; ++i) tables.staged[i * kWarpSize + lane] = 0;

  const uint32_t count = count_bits(active[0]) + count_bits(active[1]), through = warp_inclusive_sum(count);
  const auto tag = [&](int word) { return (own_row() + word) * kWordBits; };
  memory.list_bits(active, tag, through - count, from_last_lane(through), [&](uint32_t, uint32_t listed) {
#pragma unroll 1
    for (uint32_t group = 0; group < listed; group += kWarpSize) {
      const bool present = group + lane < listed;
      const uint32_t cell = present ? memory.list[group + lane] : 0;
      indices = write_group(memory.rows, tables, cell, present, cases, edge_places, indices);
    }
  });
}

/// There is a block for each place of the list. Blocks that looped over it would hold more registers, and take 8%
/// longer.
template <class T>
__global__ void __launch_bounds__(kEmitThreads, resident_blocks(tuning::kBarEmitResidentThreads, kEmitThreads))
    emit_bars(const __grid_constant__ VertexMaker<T> make_vertex, Selection selection, Bars bars,
              const CaseTable* cases, MeshSpan mesh) {
  __shared__ WarpMemory memory[2];
  __shared__ TriangleMemory tables;
  begin_stage(Stage::emit, selection.counts);
  const Totals& totals = *bars.totals;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    SurfaceCounts& counts = *selection.counts;
    counts.bars = totals.bars;
    counts.cells = totals.cells;
    counts.vertices = totals.vertices;
    counts.triangles = totals.triangles;
  }
  const auto count = static_cast<uint32_t>(totals.bars);
  if (!announce_mesh(selection, {totals.vertices, totals.triangles}, count <= bars.capacity, mesh)) return;
  // The shuffle tells the compiler that a warp's lanes stay together, which spares it many checks.
  const bool makes_triangles = __shfl_sync(kAllLanes, warp_index(), 0) == 0;
  const Box& box = selection.plane.box;
  if (blockIdx.x >= count) return;
  if (makes_triangles) {
    write_triangles(bars, box, bars.active[blockIdx.x], cases, memory[0], tables, mesh.indices);
  } else {
    write_vertices(make_vertex, bars, box, bars.active[blockIdx.x], memory[1], mesh.vertices);
  }
}

}  // namespace

void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection, const Bars& bars,
          const CaseTable* cases, const MeshSpan& mesh, Queue& queue) {
  visit_type(volume.type, [&]<class T>(T) {
    queue.launch_behind("emit bars", emit_bars<T>, bars.capacity, kEmitThreads, VertexMaker<T>(volume, level, offset),
                        selection, bars, cases, mesh);
  });
}

}  // namespace inkvis::cuda::bars
