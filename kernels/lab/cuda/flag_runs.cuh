// Stores a flag for each cell, in place of a list.
#pragma once

#include "inkvis/lab/cuda/cell_runs.cuh"

namespace inkvis::cuda {

/// Writes `list.flags`, and the words' first vertices. If no list follows, each word is also a group of its own; if one
/// does, counting the cells is left to that.
template <bool kListFollows>
struct CellFlagRuns : CellRuns {
  static constexpr int kFirst = kListFollows ? selecting::vertices : selecting::cells;
  static constexpr int kCounters = 3 - kFirst;

  CellFlagRuns(Job& job, const Selection& cells) : CellRuns(job, cells) { totals += kFirst; }

  __device__ void count(uint64_t run, uint32_t (&sums)[kCounters]) const {
    uint32_t all[3];
    CellRuns::count(run, all);
    for (int i = 0; i < kCounters; ++i) sums[i] = all[kFirst + i];
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[kCounters], uint32_t /*first_sum*/) const {
    const surface::CellList& list = selection.list;
    const uint32_t end = lesser(first_word(run + 1), selection.plane.words);
    for (uint32_t word = first_word(run) + compaction::lane_index(); word < end; word += compaction::kWarpSize) {
      list.flags[word] = 0;
    }
    const selecting::ScreenedWords found = words(run, mask(run));  // Its barriers order the two stores to a flag.
    const uint64_t all[3] = {0, start[selecting::vertices - kFirst], start[selecting::triangles - kFirst]};
    selecting::place_words(selection.plane, found, selecting::Forgotten{}, all, [&](const selecting::PlacedWord& own) {
      if (own.counts.active == 0) return;
      list.flags[found.word(own.tag)] = own.counts.active;
      if (!kListFollows) list.first_triangle[found.word(own.tag)] = own.first_triangle;
    });
  }
};

}  // namespace inkvis::cuda
