// Stage 2: find the active cells, and give them and their vertices and triangles places.
//
// Few words hold any surface. So a warp first screens a long run of words cheaply and lists the candidates; only those
// are counted and, once the block knows where its output goes, written.
#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/cuda/words.cuh"

namespace inkvis::cuda {
namespace selecting {
namespace {

constexpr int kThreads = tuning::kSelectThreads;
constexpr int kWarps = kThreads / kWarpSize;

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

template <Order kOrder, int kRounds>
__global__ void __launch_bounds__(kThreads, resident_blocks(tuning::kSelectResidentThreads, kThreads))
    select_words(Selection selection, Workspace workspace) {
  constexpr uint32_t kWarpWords = kRounds * kWarpSize;
  __shared__ uint16_t candidates[kWarps][kWarpWords];
  __shared__ uint16_t staged[kWarps][kStagedCells];
  __shared__ Remembered remembered[kWarps];
  begin_stage(Stage::select, selection.counts);
  const BitPlane& plane = selection.plane;
  const uint32_t warp = warp_index();
  Reservation<kThreads, kOrder> tile(workspace);
  const uint32_t first_word = (tile.index() * kWarps + warp) * kWarpWords;
  const uint32_t count = list_candidates(screen_words<kRounds>(plane, first_word), kRounds, candidates[warp]);
  const ScreenedWords words{first_word, candidates[warp], count};

  uint32_t total[3];
  count_words(plane, words, remembered[warp], total);
  const auto sums = sum_warps<kThreads, 3>(total);
  uint64_t start[3];
  place_block(tile, sums.total, start, selection.counts);
#pragma unroll
  for (int counter = 0; counter < 3; ++counter) start[counter] += sums.before[counter];
  list_words(plane, selection.list, words, remembered[warp], start, staged[warp]);
}

template <Order kOrder>
void launch_selection(const char* name, const Selection& selection, Queue& queue, Compactor& compactor) {
  const bool small = is_small(selection.plane, queue.multiprocessors());
  const uint32_t tiles =
      divide_up<uint32_t>(selection.plane.words, kThreads * (small ? tuning::kSmallSelectWords : tuning::kSelectWords));
  if (kOrder == Order::kept) compactor.reserve(tiles);
  const auto kernel =
      small ? select_words<kOrder, tuning::kSmallSelectWords> : select_words<kOrder, tuning::kSelectWords>;
  queue.launch_behind(name, kernel, tiles, kThreads, selection, compactor.workspace());
}

}  // namespace
}  // namespace selecting

uint32_t selection_overhang(const surface::BitPlane& plane) {
  return plane.row_words + compaction::kWarpSize * surface::tuning::kSelectWords;
}

void select_in_kernel(const Selection& selection, compaction::Order order, Queue& queue,
                      compaction::Compactor& compactor) {
  if (order == compaction::Order::kept) {
    selecting::launch_selection<compaction::Order::kept>("select, ordered", selection, queue, compactor);
  } else {
    selecting::launch_selection<compaction::Order::within_tile>("select", selection, queue, compactor);
  }
}

}  // namespace inkvis::cuda
