// What a warp does with the words that screening found: count what they hold and, once it is known where that goes,
// write it. Finding out where is the compaction, which is left to the caller.
//
// `Words` gives a warp's candidates in rising order:
//   uint32_t count;
//   __device__ uint32_t tag(uint32_t i) const;         a number below 2,048 for the i-th
//   __device__ uint32_t word(uint32_t tag) const;
//   __device__ CellId cell(uint32_t place) const;      of tag * 32 + bit
#pragma once

#include "inkvis/surface/cuda/screen.cuh"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::cuda::selecting {

inline constexpr bool kIsLean = kSharedKilobytes <= 100;
inline constexpr uint32_t kStagedCells = kIsLean ? tuning::kLeanSelectStagedCells : tuning::kSelectStagedCells;

/// In the order of SurfaceCounts.
enum Counter { cells, vertices, triangles };

/// Whether full tiles would be too few to fill the device.
inline bool is_small(const BitPlane& plane, int multiprocessors) {
  return plane.words < multiprocessors * tuning::kSmallWordsPerMultiprocessor;
}

struct ScreenedWords {
  uint32_t first_word;
  const uint16_t* candidates;
  uint32_t count;

  __device__ uint32_t tag(uint32_t i) const { return candidates[i]; }
  __device__ uint32_t word(uint32_t tag) const { return first_word + tag; }
  __device__ CellId cell(uint32_t place) const { return CellId{first_word} * kWordBits + place; }
};

/// The counts of a warp's first candidates, which usually are all of them. The rest are worked out again.
struct Remembered {
  static constexpr uint32_t kWords = kIsLean ? tuning::kLeanSelectRemembered : tuning::kSelectRemembered;
  CellCounts counts[kWords];
  uint8_t vertices[kWords];

  __device__ void keep(uint32_t i, const CellCounts& word, uint32_t word_vertices) {
    if (i >= kWords) return;
    counts[i] = word;
    vertices[i] = word_vertices;
  }

  /// Of a candidate in the round that starts at `first`. Returns whether it is known.
  __device__ bool recall(uint32_t first, uint32_t i, CellCounts& word, uint32_t& word_vertices) const {
    if (first >= kWords) return false;
    word = counts[i];
    word_vertices = vertices[i];
    return true;
  }
};

/// In place of that, where one kernel counts and another writes.
struct Forgotten {
  __device__ void keep(uint32_t, const CellCounts&, uint32_t) const {}
  __device__ bool recall(uint32_t, uint32_t, CellCounts&, uint32_t&) const { return false; }
};

/// Gives every lane the warp's totals.
template <class Words, class Memory>
__device__ __forceinline__ void count_words(const BitPlane& plane, const Words& words, Memory&& remembered,
                                            uint32_t (&total)[3]) {
  uint32_t own[3] = {};
  for (uint32_t i = lane_index(); i < words.count; i += kWarpSize) {
    const WordCells word(plane, words.word(words.tag(i)));
    const CellCounts counts = word.counts();
    own[cells] += count_bits(counts.active);
    own[vertices] += word.vertices();
    own[triangles] += counts.triangles();
    remembered.keep(i, counts, word.vertices());
  }
#pragma unroll
  for (int counter = 0; counter < 3; ++counter) total[counter] = warp_sum(own[counter]);
}

/// One lane's word in a round of 32. A spare lane has no active cells.
struct PlacedWord {
  uint32_t tag;
  CellCounts counts;
  uint32_t first_triangle;
  /// Where the round's cells start, how many they are, and how many come before this word's.
  uint64_t round_start;
  uint32_t round_cells;
  uint32_t cells_before;
};

/// Writes the words' first vertices, and has all lanes call `put(PlacedWord)` together, round by round.
template <class Words, class Memory, class Put>
__device__ __forceinline__ void place_words(const BitPlane& plane, const Words& words, const Memory& remembered,
                                            const uint64_t (&start)[3], Put put) {
  uint64_t next_cell = start[cells];
  auto next_vertex = static_cast<uint32_t>(start[vertices]);
  auto next_triangle = static_cast<uint32_t>(start[triangles]);
  for (uint32_t first = 0; first < words.count; first += kWarpSize) {
    // Spare lanes repeat the last word; they come after the others in the scans, and write nothing.
    const bool present = first + lane_index() < words.count;
    const uint32_t i = lesser(first + lane_index(), words.count - 1);
    const uint32_t tag = words.tag(i);
    const uint32_t index = words.word(tag);
    CellCounts word;
    uint32_t word_vertices;
    if (!remembered.recall(first, i, word, word_vertices)) {
      const WordCells again(plane, index);
      word = again.counts();
      word_vertices = again.vertices();
    }
    const uint32_t pair = count_bits(word.active) | word_vertices << 16;
    const uint32_t word_triangles = word.triangles();
    const uint32_t pairs_through = warp_inclusive_sum(pair);
    const uint32_t triangles_through = warp_inclusive_sum(word_triangles);
    const uint32_t pairs = from_last_lane(pairs_through);
    if (!present) word.active = 0;
    if (present && pair != 0) plane.first_vertex[index] = next_vertex + ((pairs_through - pair) >> 16);
    const uint32_t listed = first + kWarpSize <= words.count ? pairs & 0xffff : warp_sum(count_bits(word.active));
    put(PlacedWord{tag, word, next_triangle + triangles_through - word_triangles, next_cell, listed,
                   (pairs_through - pair) & 0xffff});
    next_cell += pairs & 0xffff;
    next_vertex += pairs >> 16;
    next_triangle += from_last_lane(triangles_through);
  }
}

/// Writes the words' first vertices, and their part of the list. `staged` is the warp's room for kStagedCells.
template <class Words, class Memory>
__device__ __forceinline__ void list_words(const BitPlane& plane, const CellList& list, const Words& words,
                                           const Memory& remembered, const uint64_t (&start)[3], uint16_t* staged) {
  place_words(plane, words, remembered, start, [&](const PlacedWord& own) {
    const uint64_t first = own.round_start + own.cells_before;
    // Staging lets the warp store whole sectors. Rounds too large for it have long runs per lane anyway.
    if (own.round_cells > kStagedCells) {
      list.write(own.counts, words.word(own.tag), first, own.first_triangle);
    } else if (own.round_start + own.round_cells <= list.capacity) {
      list.write_by(own.counts, first, own.first_triangle,
                    [&](uint32_t k, uint32_t bit) { staged[own.cells_before + k] = own.tag * kWordBits + bit; });
      __syncwarp();  // Publishes `staged`.
#pragma unroll 1
      for (uint32_t k = lane_index(); k < own.round_cells; k += kWarpSize) {
        list.cells[own.round_start + k] = words.cell(staged[k]);
      }
      __syncwarp();
    }
  });
}

}  // namespace inkvis::cuda::selecting
