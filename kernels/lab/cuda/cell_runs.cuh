// Active cells as the rivals find them. They screen, count and write as well as the product does, and with the same
// device functions; each has kernels of its own, and its own way to find where a warp's output goes.
#pragma once

#include "inkvis/lab/cuda/runs.cuh"
#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/surface/cuda/words.cuh"

namespace inkvis::cuda {

/// The calling warp's room to stage cells in.
__device__ inline uint16_t* cell_stage() {
  __shared__ uint16_t staged[kListWarps][selecting::kStagedCells];
  return staged[compaction::warp_index()];
}

/// The plane's words, in runs of one warp each.
struct WordRuns {
  static constexpr uint32_t kRounds = surface::tuning::kSelectWords;
  static constexpr uint32_t kFewRounds = surface::tuning::kSmallSelectWords;

  Selection selection;
  /// Words for each lane.
  uint32_t rounds;
  uint64_t max_runs;

  /// Runs are short where long ones would not fill the device, or a device `sharing` times as large.
  WordRuns(const Job& job, const Selection& cells, int sharing = 1)
      : selection(cells),
        rounds(selecting::is_small(cells.plane, job.queue.multiprocessors() * sharing) ? kFewRounds : kRounds),
        max_runs(tiles_for(cells.plane.words, rounds * compaction::kWarpSize)) {}

  uint32_t blocks() const { return tiles_for(max_runs, kListWarps); }

  __device__ void open() const {
    begin_stage(Stage::select, selection.counts);
    if (grid_thread() == 0) selection.counts->runs_taken = 0;
  }

  __device__ uint32_t first_word(uint64_t run) const {
    return static_cast<uint32_t>(run) * rounds * compaction::kWarpSize;
  }

  /// A mask of the lane's words that may hold any surface.
  __device__ uint32_t screen(uint64_t run) const {
    return rounds == kRounds ? selecting::screen_words<kRounds>(selection.plane, first_word(run))
                             : selecting::screen_words<kFewRounds>(selection.plane, first_word(run));
  }

  /// They last until the warp's next call.
  __device__ selecting::ScreenedWords words(uint64_t run, uint32_t mask) const {
    __shared__ uint16_t block_candidates[kListWarps][kRounds * compaction::kWarpSize];
    uint16_t* candidates = block_candidates[compaction::warp_index()];
    __syncwarp();  // The earlier run's have been read.
    return {first_word(run), candidates, selecting::list_candidates(mask, rounds, candidates)};
  }

  /// For a kernel in which each warp does one run, from start to end.
  __device__ selecting::ScreenedWords open_own_run() const {
    open();
    const uint64_t run = grid_thread() / compaction::kWarpSize;
    return words(run, screen(run));
  }
};

/// Counting stores what screening found, so that writing looks only at those words.
struct CellRuns : WordRuns {
  static constexpr int kCounters = 3;
  uint64_t* totals;
  uint16_t* masks;

  CellRuns(Job& job, const Selection& cells, int sharing = 1)
      : WordRuns(job, cells, sharing),
        totals(&cells.counts->cells),
        masks(job.take<uint16_t>(max_runs * compaction::kWarpSize)) {}

  __device__ uint16_t& mask(uint64_t run) const {
    return masks[run * compaction::kWarpSize + compaction::lane_index()];
  }

  __device__ void count(uint64_t run, uint32_t (&sums)[3]) const {
    const uint32_t own = screen(run);
    mask(run) = own;
    selecting::count_words(selection.plane, words(run, own), selecting::Forgotten{}, sums);
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[3], uint32_t /*cells*/) const {
    selecting::list_words(selection.plane, selection.list, words(run, mask(run)), selecting::Forgotten{}, start,
                          cell_stage());
  }
};

using lab::CellCounters;

/// Launches a kernel in which each warp does one run, and a last one that reports the counters and resets them.
/// The kernel's third argument is zero.
void select_with_counters(Job& job, const char* name, void (*kernel)(WordRuns, CellCounters*, uint32_t),
                          const Selection& cells);

// For strategies that can only list the flags that are set. Offsets then come from `reduce_then_scan`.

/// Stores a flag for each cell, and has those listed.
void select_by_cell_flags(Job& job, const CellSelection& cells, ListFlags list_flags);
/// Stores a flag for each word that screening finds, has those listed, and then writes their cells.
void select_by_word_flags(Job& job, const CellSelection& cells, ListFlags list_flags);

}  // namespace inkvis::cuda
