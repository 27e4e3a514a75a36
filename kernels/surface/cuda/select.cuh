// Stage 2: find the active cells, and give them and their vertices and triangles places.
//
// Few words hold any surface. So a warp first screens a long run of words cheaply and lists the candidates; only those
// are counted and, once the block knows where its output goes, written.
#pragma once

#include "inkvis/surface/cuda/screen.cuh"
#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::cuda::selecting {

inline constexpr int kThreads = tuning::kSelectThreads;
inline constexpr int kWarps = kThreads / kWarpSize;
inline constexpr bool kIsLean = kSharedKilobytes <= 100;
inline constexpr uint32_t kStagedCells = kIsLean ? tuning::kLeanSelectStagedCells : tuning::kSelectStagedCells;

/// The counts of a warp's first candidates, which usually are all of them. The rest are worked out again.
struct Remembered {
  static constexpr uint32_t kWords = kIsLean ? tuning::kLeanSelectRemembered : tuning::kSelectRemembered;
  CellCounts counts[kWords];
  uint8_t vertices[kWords];
};

enum Counter { cells, vertices, triangles };

/// Turns a block's totals into where its cells, vertices and triangles start.
template <Order kOrder>
__device__ __forceinline__ void place_block(Reservation<kThreads, kOrder>& tile, const uint32_t (&total)[3],
                                            uint64_t (&start)[3], SurfaceCounts* counts) {
  // Triangles must follow the list's order. When blocks land in any order, one addition therefore takes both: cells
  // ride in the high half of the triangle counter. Should that overflow, the mesh is too large to be written anyway,
  // and the plain cell counter still recovers the true totals.
  constexpr uint64_t kRider = kOrder == Order::kept ? 0 : 1ULL << 32;
  tile.template place<3>(
      {total[cells], total[vertices], total[triangles] + total[cells] * kRider}, start, [] {},
      [counts](const uint64_t (&sum)[3]) {
        counts->runs_taken = 0;
        counts->cells = sum[cells];
        counts->vertices = sum[vertices];
        counts->triangles = sum[triangles] - sum[cells] * kRider;
      });
  if (kOrder != Order::kept) start[cells] = start[triangles] >> 32;
}

/// Without `kMakesList`, which is for the lab's rivals, it only counts, and writes any flags.
template <Order kOrder, bool kMakesList, int kRounds>
__global__ void __launch_bounds__(kThreads, resident_blocks(tuning::kSelectResidentThreads, kThreads))
    select_words(Selection selection, Workspace workspace) {
  constexpr uint32_t kWarpWords = kRounds * kWarpSize;
  __shared__ uint16_t block_candidates[kWarps][kWarpWords];
  __shared__ uint16_t block_staged[kWarps][kStagedCells];
  __shared__ Remembered block_remembered[kWarps];
  begin_stage(Stage::select, selection.counts);
  const BitPlane& plane = selection.plane;
  const CellList& list = selection.list;
  Reservation<kThreads, kOrder> tile(workspace);
  const uint32_t first_word = (tile.index() * kWarps + warp_index()) * kWarpWords;
  if (!kMakesList && list.flags != nullptr) {
    const uint32_t end = lesser(first_word + kWarpWords, plane.words);
    for (uint32_t word = first_word + lane_index(); word < end; word += kWarpSize) list.flags[word] = 0;
  }
  uint16_t* candidates = block_candidates[warp_index()];
  const uint32_t count = screen_words<kRounds>(plane, first_word, candidates);
  uint16_t* staged = block_staged[warp_index()];
  Remembered& remembered = block_remembered[warp_index()];

  uint32_t own[3] = {};
  for (uint32_t i = lane_index(); i < count; i += kWarpSize) {
    const WordCells word(plane, first_word + candidates[i]);
    const CellCounts counts = word.counts();
    own[cells] += count_bits(counts.active);
    own[vertices] += word.vertices();
    own[triangles] += counts.triangles();
    if (i < Remembered::kWords) {
      remembered.counts[i] = counts;
      remembered.vertices[i] = word.vertices();
    }
  }
  const auto sums = sum_warps<kThreads, 3>({warp_sum(own[cells]), warp_sum(own[vertices]), warp_sum(own[triangles])});
  uint64_t start[3];
  place_block(tile, sums.total, start, selection.counts);

  uint64_t next_cell = start[cells] + sums.before[cells];
  uint32_t next_vertex = static_cast<uint32_t>(start[vertices]) + sums.before[vertices];
  uint32_t next_triangle = static_cast<uint32_t>(start[triangles]) + sums.before[triangles];
  for (uint32_t first = 0; first < count; first += kWarpSize) {
    // Spare lanes repeat the last word; they come after the others in the scans, and write nothing.
    const bool present = first + lane_index() < count;
    const uint32_t i = lesser(first + lane_index(), count - 1);
    const uint32_t index = first_word + candidates[i];
    CellCounts word;
    uint32_t word_vertices;
    if (first < Remembered::kWords) {
      word = remembered.counts[i];
      word_vertices = remembered.vertices[i];
    } else {
      const WordCells again(plane, index);
      word = again.counts();
      word_vertices = again.vertices();
    }
    const uint32_t pair = count_bits(word.active) | word_vertices << 16;
    const uint32_t word_triangles = word.triangles();
    const uint32_t pairs_through = warp_inclusive_sum(pair);
    const uint32_t triangles_through = warp_inclusive_sum(word_triangles);
    const uint32_t first_triangle = next_triangle + triangles_through - word_triangles;
    const uint32_t pairs = from_last_lane(pairs_through);
    if (!present) word.active = 0;
    if (present && pair != 0) plane.first_vertex[index] = next_vertex + ((pairs_through - pair) >> 16);
    if constexpr (kMakesList) {
      const uint32_t before = (pairs_through - pair) & 0xffff;
      const uint32_t listed = first + kWarpSize <= count ? pairs & 0xffff : warp_sum(count_bits(word.active));
      // Staging lets the warp store whole sectors. Rounds too large for it have long runs per lane anyway.
      if (listed > kStagedCells) {
        list.write(word, index, next_cell + before, first_triangle);
      } else if (next_cell + listed <= list.capacity) {
        list.write_by(
            word, next_cell + before, first_triangle,
            [&, own = candidates[i] * kWordBits](uint32_t k, uint32_t bit) { staged[before + k] = own + bit; });
        __syncwarp();  // Publishes `staged`.
#pragma unroll 1
        for (uint32_t k = lane_index(); k < listed; k += kWarpSize) {
          list.cells[next_cell + k] = CellId{first_word} * kWordBits + staged[k];
        }
        __syncwarp();
      }
    } else if (word.active != 0) {
      if (list.flags != nullptr) list.flags[index] = word.active;
      if (list.cells == nullptr) list.first_triangle[index] = first_triangle;
    }
    next_cell += pairs & 0xffff;
    next_vertex += pairs >> 16;
    next_triangle += from_last_lane(triangles_through);
  }
}

template <Order kOrder, bool kMakesList>
void launch_selection(const char* name, const Selection& selection, Queue& queue, Compactor& compactor) {
  const bool small = selection.plane.words < queue.multiprocessors() * tuning::kSmallWordsPerMultiprocessor;
  const uint32_t tiles =
      divide_up<uint32_t>(selection.plane.words, kThreads * (small ? tuning::kSmallSelectWords : tuning::kSelectWords));
  if (kOrder == Order::kept) compactor.reserve(tiles);
  const auto kernel = small ? select_words<kOrder, kMakesList, tuning::kSmallSelectWords>
                            : select_words<kOrder, kMakesList, tuning::kSelectWords>;
  queue.launch_behind(name, kernel, tiles, kThreads, selection, compactor.workspace());
}

}  // namespace inkvis::cuda::selecting
