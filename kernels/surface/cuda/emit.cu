// Stage 3: write the vertices and triangles of the active cells.
//
// Cells differ in how much they write. So a thread per cell only lists its outputs in shared memory; then a thread per
// index and a thread per vertex write them, with every lane busy and the stores coalesced.
#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/tuning.hpp"
#include "inkvis/surface/vertex.hpp"

namespace inkvis::cuda {
namespace {

using namespace compaction;
using namespace surface;

constexpr int kThreads = tuning::kEmitThreads;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kBlocks = resident_blocks(tuning::kEmitResidentThreads, kThreads);
constexpr CellId kNoCell = ~CellId{0};

struct Listing {
  /// By edge and thread. The odd row length spreads one cell's edges over the banks.
  uint32_t vertex[kEdges][kThreads + 1];
  int start[3][kThreads];
  /// Per warp: an edge in the low four bits, and the lane of its cell above them.
  uint16_t indices[kWarps][kWarpSize * kMaxCellTriangles * 3];
  /// The same for the block's vertices, with a thread in place of the lane.
  uint16_t vertices[kThreads * kEdges];
  /// Rounds take turns, so that one can be cleared while the other is read.
  uint32_t vertex_count[2];
};

/// The `entry`th thing to visit: a listed cell or, with no list, any cell that is flagged.
__device__ __forceinline__ CellId cell_at(const CellList& list, uint64_t entry, uint64_t entries) {
  if (entry >= entries) return kNoCell;
  if (list.cells != nullptr) return __ldcs(list.cells + entry);
  return (list.flags[entry / kWordBits] >> (entry % kWordBits) & 1) != 0 ? entry : kNoCell;
}

/// Called by a whole warp: writes its group's indices, and adds its vertices to the block's list.
__device__ __forceinline__ void emit_group(const Selection& selection, const CaseTable* cases, CellId id, uint64_t group,
                                           uint32_t* indices, Listing& listing, uint32_t* vertex_count) {
  const uint32_t first_triangle = selection.list.first_triangle[group];
  CaseTriangles triangles{0};
  uint32_t written = 0;
  if (id != kNoCell) {
    const ActiveCell cell(selection.plane, id);
    triangles.bits = __ldg(&cases->cases[cell.cell_case].bits);
    written = cell.written;
#pragma unroll
    for (int edge = 0; edge < kEdges; ++edge) listing.vertex[edge][threadIdx.x] = cell.vertex[edge];
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) listing.start[axis][threadIdx.x] = cell.start[axis];
  }

  const uint32_t pair = triangles.count() * 3 | count_bits(written) << 16;
  const uint32_t through = warp_inclusive_sum(pair);
  uint32_t first_vertex = 0;
  if (lane_index() == kWarpSize - 1) first_vertex = atomicAdd(vertex_count, through >> 16);

  uint16_t* own_indices = listing.indices[warp_index()] + ((through - pair) & 0xffff);
#pragma unroll
  for (uint32_t triangle = 0; triangle < kMaxCellTriangles; ++triangle) {
    if (triangle >= triangles.count()) break;
#pragma unroll
    for (uint32_t i = 3 * triangle; i < 3 * triangle + 3; ++i) own_indices[i] = triangles.edge(i) | lane_index() << 4;
  }
  __syncwarp();  // Publishes the warp's part of `vertex` and `indices`.

  uint16_t* own_vertices = listing.vertices + from_last_lane(first_vertex) + ((through - pair) >> 16);
  for (; written != 0; written &= written - 1) *own_vertices++ = lowest_bit(written) | threadIdx.x << 4;

  const uint32_t count = from_last_lane(through) & 0xffff;
  const uint32_t* warp_vertex = &listing.vertex[0][warp_index() * kWarpSize];
  indices += static_cast<uint64_t>(first_triangle) * 3;
#pragma unroll 2
  for (uint32_t i = lane_index(); i < count; i += kWarpSize) {
    const uint32_t entry = listing.indices[warp_index()][i];
    __stcs(indices + i, warp_vertex[(entry & 15) * (kThreads + 1) + (entry >> 4)]);
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads, kBlocks)
    emit_cells(VertexMaker<T> make_vertex, Selection selection, const CaseTable* cases, MeshSpan mesh) {
  __shared__ Listing listing;
  const SurfaceCounts& counts = *selection.counts;
  const CellList& list = selection.list;
  const bool fits = mesh.size.holds({counts.vertices, counts.triangles}) && counts.cells <= list.capacity;
  if (blockIdx.x == 0 && threadIdx.x == 0 && mesh.draw != nullptr) {
    mesh.draw->indices = fits ? static_cast<uint32_t>(counts.triangles * 3) : 0;
  }
  if (!fits) return;
  const uint64_t entries = list.cells != nullptr ? counts.cells : CellId{selection.plane.words} * kWordBits;
  const uint64_t stride = static_cast<uint64_t>(gridDim.x) * kThreads;
  if (threadIdx.x == 0) listing.vertex_count[0] = 0;

  uint32_t turn = 0;
  uint64_t entry = static_cast<uint64_t>(blockIdx.x) * kThreads + threadIdx.x;
  CellId next = cell_at(list, entry, entries);
  for (; entry - threadIdx.x < entries; entry += stride) {
    const CellId id = next;
    next = cell_at(list, entry + stride, entries);
    // Also keeps this round's listing from overwriting the last one's while that is read.
    if (__syncthreads_or(id != kNoCell) == 0) continue;
    if (threadIdx.x == 0) listing.vertex_count[turn ^ 1] = 0;
    if (__any_sync(kAllLanes, id != kNoCell) != 0) {
      emit_group(selection, cases, id, entry / kGroupCells, mesh.indices, listing, &listing.vertex_count[turn]);
    }
    __syncthreads();  // Publishes the block's vertices.

    const uint32_t count = listing.vertex_count[turn];
    for (uint32_t i = threadIdx.x; i < count; i += kThreads) {
      const uint32_t edge = listing.vertices[i] & 15;
      const uint32_t owner = listing.vertices[i] >> 4;
      const Int3 start{listing.start[0][owner], listing.start[1][owner], listing.start[2][owner]};
      const Vertex vertex = make_vertex(start + corner_offset(edge_corner(edge)), edge_axis(edge));
      __stcs(reinterpret_cast<uint4*>(mesh.vertices + listing.vertex[edge][owner]), reinterpret_bits<uint4>(vertex));
    }
    turn ^= 1;
  }
}

/// As many blocks as the device holds at once: each strides through the list, whose length only the device knows.
template <class T>
int grid_size(const Queue& queue) {
  static const int resident = [] {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, emit_cells<T>, kThreads, 0), "sizing emit");
    return blocks;
  }();
  return resident * queue.multiprocessors();
}

}  // namespace

void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection,
          const CaseTable* cases, const MeshSpan& mesh, Queue& queue) {
  visit_type(volume.type, [&]<class T>(T) {
    queue.launch("emit", emit_cells<T>, grid_size<T>(queue), kThreads, VertexMaker<T>(volume, level, offset), selection,
                 cases, mesh);
  });
}

}  // namespace inkvis::cuda
