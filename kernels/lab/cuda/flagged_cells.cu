// The steps before and after a strategy that can only list the flags that are set.
#include "inkvis/lab/cuda/flag_runs.cuh"

namespace inkvis::cuda {
namespace {

using namespace selecting;

/// Finds where each group of a finished list starts among the triangles.
struct GroupRuns {
  static constexpr int kCounters = 1;
  static constexpr uint32_t kGroups = 8;
  CellSelection selection;
  uint64_t max_runs;
  uint64_t* totals;

  __device__ uint64_t listed() const { return lesser(selection.counts->cells, selection.list.capacity); }
  __device__ uint64_t runs() const { return tiles_for(listed(), kGroups * kGroupCells); }

  /// Leaves each group's start within the run.
  __device__ void count(uint64_t run, uint32_t (&sums)[1]) const {
    const uint64_t size = listed();
    uint32_t own = 0;
#pragma unroll
    for (uint32_t i = 0; i < kGroups; ++i) {
      const uint64_t entry = (run * kGroups + i) * kGroupCells + lane_index();
      const uint32_t cell_case = entry < size ? case_of(selection.plane, selection.list.cells[entry]) : 0;
      if (lane_index() == i) own = sums[0];
      sums[0] += warp_sum(selection.cases->cases[cell_case].count());
    }
    if (uint32_t* start = own_group(run)) *start = own;
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[1], uint32_t /*triangles*/) const {
    if (uint32_t* own = own_group(run)) *own += static_cast<uint32_t>(start[0]);
  }

  __device__ uint32_t* own_group(uint64_t run) const {
    const uint64_t group = run * kGroups + lane_index();
    return lane_index() < kGroups && group * kGroupCells < listed() ? selection.list.first_triangle + group : nullptr;
  }
};

/// Each thread stores the flags of 16 words.
__global__ void __launch_bounds__(kListThreads) flag_words(WordRuns runs, uint16_t* flags) {
  runs.open();
  const auto first_word = static_cast<uint32_t>(grid_thread() - lane_index()) * 16;
  flags[grid_thread()] = screen_words<16>(runs.selection.plane, first_word);
}

struct ListedWords {
  const uint64_t* listed;
  uint32_t count;

  __device__ uint32_t tag(uint32_t i) const { return i; }
  __device__ uint32_t word(uint32_t tag) const { return static_cast<uint32_t>(listed[tag]); }
  __device__ CellId cell(uint32_t place) const { return listed[place / kWordBits] * kWordBits + place % kWordBits; }
};

struct ListedWordRuns {
  static constexpr int kCounters = 3;
  static constexpr uint32_t kWords = 64;
  Selection selection;
  ItemList list;
  uint64_t max_runs;
  uint64_t* totals;

  __device__ uint64_t runs() const { return tiles_for(*list.count, kWords); }

  __device__ ListedWords words(uint64_t run) const {
    return {list.items + run * kWords, static_cast<uint32_t>(lesser<uint64_t>(*list.count - run * kWords, kWords))};
  }

  __device__ void count(uint64_t run, uint32_t (&sums)[3]) const {
    count_words(selection.plane, words(run), Forgotten{}, sums);
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[3], uint32_t /*cells*/) const {
    list_words(selection.plane, selection.list, words(run), Forgotten{}, start, cell_stage());
  }
};

}  // namespace

void select_by_cell_flags(Job& job, const CellSelection& cells, ListFlags list_flags) {
  CellSelection flagged = cells;
  CellList& list = flagged.list;
  list.flags = job.take<uint32_t>(cells.plane.words);
  reduce_then_scan(job, CellFlagRuns<true>(job, flagged));
  list_flags(job, {list.flags, cells.plane.words}, {list.cells, list.capacity, &cells.counts->cells});
  const uint32_t runs = tiles_for(list.capacity, GroupRuns::kGroups * kGroupCells);
  reduce_then_scan(job, GroupRuns{cells, runs, job.take<uint64_t>(1)});
}

void select_by_word_flags(Job& job, const CellSelection& cells, ListFlags list_flags) {
  const uint32_t blocks = tiles_for(cells.plane.words, kListThreads * 16);
  const uint64_t words = uint64_t{blocks} * kListThreads * 16;
  auto* flags = job.take<uint32_t>(words / 32);
  const ItemList list{job.take<uint64_t>(words), words, job.take<uint64_t>(1)};
  job.launch("flag words", flag_words, blocks, WordRuns(job, cells), reinterpret_cast<uint16_t*>(flags));
  list_flags(job, {flags, words / 32}, list);
  reduce_then_scan(job, ListedWordRuns{cells, list, words / ListedWordRuns::kWords, &cells.counts->cells});
}

}  // namespace inkvis::cuda
