// Stage 3: write the vertices and triangles of the active cells.
//
// Cells differ in how much they write. So a lane per cell only stages its triangles and queues its vertices in shared
// memory; then the warp stores the indices coalesced, and makes vertices whenever it has one for every lane.
#pragma once

#include "inkvis/surface/active_cell.hpp"
#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/tuning.hpp"
#include "inkvis/surface/vertex.hpp"

namespace inkvis::cuda::emitting {

using namespace compaction;
using namespace surface;

inline constexpr int kThreads = tuning::kEmitThreads;
inline constexpr int kWarps = kThreads / kWarpSize;
inline constexpr int kBlocks = resident_blocks(tuning::kEmitResidentThreads, kThreads);

/// Streaming stores: the mesh is not read again here, and must not push the samples out of the cache. This one is
/// predicated by hand, since a branch round it would keep its neighbours' look-ups from overlapping.
__device__ __forceinline__ void store_and_forget(uint32_t* place, uint32_t index, bool wanted) {
  asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.global.cs.u32 [%0], %1;}" ::"l"(place), "r"(index),
               "r"(static_cast<uint32_t>(wanted)));
}

__device__ __forceinline__ void store_and_forget(Vertex* place, Vertex vertex) {
  const auto words = reinterpret_bits<uint4>(vertex);
  asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(place), "r"(words.x), "r"(words.y), "r"(words.z),
               "r"(words.w));
}

/// One warp's shared memory. It is kept small because it comes out of the L1 cache,
/// whose size decides how many of the vertices' scattered loads can be in flight.
struct Staging {
  static constexpr uint32_t kCrossings = tuning::kEmitQueue;

  /// The first sample of an edge, with its axis in the top bits of x, and the vertex's index.
  uint4 crossings[kCrossings];
  /// Each lane's vertex on each edge of its cell.
  alignas(16) uint32_t vertex[kWarpSize][kEdges];

  /// Each triangle's three edges from bit 2, and from bit 16 the byte offset of its lane's row in `vertex`. Between
  /// groups, fewer than 32 crossings are queued, so the triangles borrow the places of the others.
  __device__ uint32_t* triangles() { return &crossings[kWarpSize].x; }
  static_assert((kCrossings - kWarpSize) * sizeof(uint4) >= kWarpSize * kMaxCellTriangles * sizeof(uint32_t));
};

/// A stack of vertices still to be made. All members are called by the whole warp.
template <class T>
class VertexQueue {
 public:
  __device__ VertexQueue(const VertexMaker<T>& make, Staging& staging, Vertex* vertices)
      : make_(make), crossings_(staging.crossings), vertices_(vertices) {}

  /// After a `drain`, there is always room for one from each lane.
  __device__ bool has_room(uint32_t count) const { return size_ + count <= Staging::kCrossings; }

  /// Takes `count` places, of which `before` belong to earlier lanes, and returns this lane's first.
  __device__ uint32_t reserve(uint32_t before, uint32_t count) {
    size_ += count;
    return size_ - count + before;
  }

  __device__ void put(uint32_t place, Int3 at, uint32_t axis, uint32_t index) const {
    crossings_[place] = {at.x | axis << kAxisShift, static_cast<uint32_t>(at.y), static_cast<uint32_t>(at.z), index};
  }

  /// Makes vertices until fewer than `left` remain.
  __device__ __forceinline__ void drain(int left) {
    __syncwarp();  // Publishes the crossings.
    for (; size_ >= left; size_ -= kWarpSize) {
      const int place = size_ - static_cast<int>(kWarpSize - lane_index());
      if (left < static_cast<int>(kWarpSize) && place < 0) continue;
      const uint4 crossing = crossings_[place];
      const Vec3<uint32_t> at{crossing.x & bits_below(kAxisShift), crossing.y, crossing.z};
      const Vertex vertex = make_(at.as<int>(), crossing.x >> kAxisShift);
      store_and_forget(vertices_ + crossing.w, vertex);
    }
    __syncwarp();  // Frees their places, and the staged vertices.
  }

 private:
  static constexpr uint32_t kAxisShift = 30;

  const VertexMaker<T>& make_;
  uint4* crossings_;
  Vertex* vertices_;
  int size_ = 0;
};

/// Called by a whole warp. `first` is the lane's place among the `count` triangles of the group.
///
/// A triangle names its corners by edge, and a lane cannot index its own registers by a number that is only known at
/// run time. So the look-up takes two steps through shared memory, and the second also makes the stores coalesced:
///
///   staging.vertex      [lane 0's 12 edges][lane 1's]...             written by each lane for its own cell
///   staging.triangles   [lane 0's 1 to 5 triangles][lane 1's]...     each names a lane and three of its edges
///   indices             lane k stores entries k, k + 32, ...         entry i is corner i % 3 of triangle i / 3
__device__ __forceinline__ void write_indices(CaseTriangles triangles, uint32_t first, uint32_t count, Staging& staging,
                                              uint32_t* indices) {
  const uint32_t row = lane_index() * sizeof staging.vertex[0] << 16;
#pragma unroll
  for (uint32_t i = 0; i < kMaxCellTriangles; ++i) {
    if (i < triangles.count()) staging.triangles()[first + i] = (triangles.bits << 2 >> 12 * i & 0x3ffc) | row;
  }
  __syncwarp();  // Publishes the staged vertices and triangles.

  // Three steps make 32 triangles.
  uint32_t* out = indices + lane_index();
  const uint32_t* staged = staging.triangles();
#pragma unroll 1
  for (int left = 3 * static_cast<int>(count); left > 0; left -= 3 * kWarpSize) {
    uint32_t found[3];
#pragma unroll
    for (uint32_t step = 0; step < 3; ++step) {
      const uint32_t entry = step * kWarpSize + lane_index();
      const uint32_t triangle = static_cast<int>(entry) < left ? staged[entry / 3] : 0;
      const uint32_t offset = (triangle >> 16) + (triangle >> entry % 3 * 4 & 0x3c);
      found[step] = *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(staging.vertex) + offset);
    }
#pragma unroll
    for (uint32_t step = 0; step < 3; ++step) {
      store_and_forget(out + step * kWarpSize, found[step], static_cast<int>(step * kWarpSize + lane_index()) < left);
    }
    out += 3 * kWarpSize;
    staged += kWarpSize;
  }
  __syncwarp();  // Frees the triangles' places.
}

/// Called by a whole warp, whose lanes each have a cell; those not `present` only go through the motions.
template <class T>
__device__ __forceinline__ void emit_group(const BitPlane& plane, const CaseTable* cases, CellId id, bool present,
                                           uint32_t* indices, Staging& staging, VertexQueue<T>& queue) {
  const CellPlace where(plane, id);
  CellEdges cell(where.rows(plane), where.spill(plane));
  const auto owns = [&](int axis) { return owns_edge(cell.cell_case, axis); };
  if (!present) cell.cell_case = 0;
  const CaseTriangles triangles{__ldg(&cases->cases[cell.cell_case].bits)};
#pragma unroll
  for (int edge = 0; edge < kEdges; edge += 4) {
    const uint32_t* four = cell.vertex + edge;
    *reinterpret_cast<uint4*>(&staging.vertex[lane_index()][edge]) = {four[0], four[1], four[2], four[3]};
  }

  const uint32_t pair = triangles.count() | (owns(0) + owns(1) + owns(2)) << 16;
  const uint32_t through = warp_inclusive_sum(pair);
  const uint32_t total = from_last_lane(through);
  write_indices(triangles, (through - pair) & 0xffff, total & 0xffff, staging, indices);

  // Edges that are queued one at a time.
  uint32_t rest = 0;
  if (queue.has_room(total >> 16)) {
    uint32_t place = queue.reserve((through - pair) >> 16, total >> 16);
#pragma unroll
    for (const int axis : {1, 2, 0}) {
      if (owns(axis)) queue.put(place++, where.start, axis, cell.vertex[4 * axis]);
    }
  } else {
    rest = crossed_edges(cell.cell_case) & edges_from(1, 1, 1);
  }
  if (__any_sync(kAllLanes, where.on_far_face()) != 0) rest |= where.adopted_edges(cell.cell_case);

  while (true) {
    queue.drain(kWarpSize);
    const uint32_t lanes = __ballot_sync(kAllLanes, rest != 0);
    if (lanes == 0) break;
    const uint32_t place = queue.reserve(count_bits(lanes & lanes_before()), count_bits(lanes));
    if (rest != 0) {
      const uint32_t edge = lowest_bit(rest);
      queue.put(place, where.start + corner_offset(edge_corner(edge)), edge_axis(edge),
                staging.vertex[lane_index()][edge]);
    }
    rest &= rest - 1;
  }
}

/// Each warp works through groups: of the list or, for the lab's `none`, of all cells.
template <class T, bool kListed>
__global__ void __launch_bounds__(kThreads, kBlocks)
    emit_cells(const __grid_constant__ VertexMaker<T> make_vertex, Selection selection, const CaseTable* cases,
               MeshSpan mesh) {
  __shared__ Staging block_staging[kWarps];
  begin_stage(Stage::emit, selection.counts);
  const SurfaceCounts& counts = *selection.counts;
  const CellList& list = selection.list;
  const bool fits = announce_mesh(selection, {counts.vertices, counts.triangles}, counts.cells <= list.capacity, mesh);
  if (!fits || counts.cells == 0) return;

  // The shuffle tells the compiler that a warp's lanes stay together, which spares it many checks.
  const uint32_t warp = __shfl_sync(kAllLanes, warp_index(), 0);
  Staging& staging = block_staging[warp];
  VertexQueue<T> queue(make_vertex, staging, mesh.vertices);
  const auto emit_at = [&](uint32_t first_triangle, CellId id, bool present) {
    emit_group(selection.plane, cases, id, present, mesh.indices + first_triangle * 3, staging, queue);
  };
  if constexpr (kListed) {
    const uint32_t last = __shfl_sync(kAllLanes, static_cast<uint32_t>(counts.cells) - 1, 0);
    const auto cell_in = [&](uint32_t group) {
      return __ldcs(reinterpret_cast<const unsigned long long*>(list.cells) +
                    lesser(group * kGroupCells + lane_index(), last));
    };
    // A group is 32 entries of the list, and a run is one group for each warp of a block. Block b starts with runs b
    // and b + gridDim.x, and then draws a ticket for each further one.
    // A block's warps take neighbouring groups at the same time, so that they share samples in the L1 cache. Runs are
    // handed out in order, so that all blocks share them in the L2 cache; each block knows its next run a round early.
    __shared__ uint32_t tickets[2];
    uint32_t run = blockIdx.x;
    uint32_t next_run = run + gridDim.x;
    CellId next = cell_in(run * kWarps + warp);
    for (uint32_t turn = 0; run * kThreads <= last; turn ^= 1) {
      const CellId id = next;
      const uint32_t group = run * kWarps + warp;
      uint32_t ticket = 0;
      if (threadIdx.x == 0) ticket = atomicAdd(&selection.counts->runs_taken, 1);
      next = cell_in(next_run * kWarps + warp);
      if (group * kGroupCells <= last) {
        emit_at(__ldg(list.first_triangle + group), id, group * kGroupCells + lane_index() <= last);
      }
      if (threadIdx.x == 0) tickets[turn] = ticket;
      __syncthreads();  // Publishes the ticket, and keeps the warps in step.
      run = next_run;
      next_run = 2 * gridDim.x + __shfl_sync(kAllLanes, tickets[turn], 0);
    }
  } else {
    for (uint32_t word = blockIdx.x * kWarps + warp; word < selection.plane.words; word += gridDim.x * kWarps) {
      const uint32_t active = __shfl_sync(kAllLanes, list.flags[word], 0);
      if (active == 0) continue;
      const bool present = (active >> lane_index() & 1) != 0;
      emit_at(list.first_triangle[word], CellId{word} * kWordBits + (present ? lane_index() : lowest_bit(active)),
              present);
    }
  }
  queue.drain(1);
}

/// As many blocks as the device holds at once, since only the device knows how long the list is.
template <class T, bool kListed>
void launch_emit(const VertexMaker<T>& make_vertex, const Selection& selection, const CaseTable* cases,
                 const MeshSpan& mesh, Queue& queue) {
  static const int resident = [] {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, emit_cells<T, kListed>, kThreads, 0), "sizing emit");
    return blocks;
  }();
  queue.launch_behind("emit", emit_cells<T, kListed>, resident * queue.multiprocessors(), kThreads, make_vertex,
                      selection, cases, mesh);
}

}  // namespace inkvis::cuda::emitting
