#include "inkvis/lab/cpu/cells.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "inkvis/lab/cell_counters.hpp"
#include "inkvis/lab/cpu/strategies.hpp"

namespace inkvis::cpu {
namespace {

using surface::BitPlane;
using surface::CellList;
using Counts = SinglePass::Counts;

constexpr uint32_t kTileWords = surface::tuning::kCpuTileWords;

uint32_t tiles_in(const BitPlane& plane) { return divide_up(plane.words, kTileWords); }

void find_in_tile(const BitPlane& plane, uint32_t tile, TileWords& found) {
  best_stages().find_words(plane, tile * kTileWords, std::min(kTileWords, plane.words - tile * kTileWords), found);
}

/// Returns the earlier sums.
Counts advance(Counts& sums, const Counts& more) {
  return std::exchange(sums, Counts{sums[0] + more[0], sums[1] + more[1], sums[2] + more[2]});
}

Counts select_serially(const BitPlane& plane, const CellList& list, std::byte* /*scratch*/) {
  Counts sums{};
  TileWords found;
  for (uint32_t tile = 0; tile < tiles_in(plane); ++tile) {
    find_in_tile(plane, tile, found);
    best_stages().write_words(plane, found, advance(sums, found.totals), list);
  }
  return sums;
}

uint64_t found_bytes(const BitPlane& plane) { return tiles_in(plane) * sizeof(TileWords); }

/// What the first pass found waits in the scratch memory, so that the second need not look again.
Counts select_by_scan(const BitPlane& plane, const CellList& list, std::byte* scratch) {
  auto* found = reinterpret_cast<TileWords*>(scratch);
  std::vector<Counts> starts(tiles_in(plane));
  tbb::parallel_for(0U, tiles_in(plane), [&](uint32_t tile) {
    find_in_tile(plane, tile, found[tile]);
    starts[tile] = found[tile].totals;
  });
  Counts sums{};
  for (Counts& start : starts) start = advance(sums, start);
  tbb::parallel_for(0U, tiles_in(plane), [&](uint32_t tile) {
    if (list.flags != nullptr) std::fill_n(list.flags + uint64_t{tile} * kTileWords, kTileWords, 0);
    best_stages().write_words(plane, found[tile], starts[tile], list);
  });
  return sums;
}

uint64_t flag_bytes(const BitPlane& plane) { return uint64_t{tiles_in(plane)} * kTileWords * sizeof(uint32_t); }

uint64_t sort_bytes(const BitPlane& plane) {
  return flag_bytes(plane) + std::max(found_bytes(plane), sort_scratch(uint64_t{plane.words} * surface::kWordBits));
}

/// Sorting gives only the list, so the vertices and the triangles get their places from scans.
Counts select_by_sort(const BitPlane& plane, const CellList& list, std::byte* scratch) {
  auto* flags = reinterpret_cast<uint32_t*>(scratch);
  std::byte* rest = scratch + flag_bytes(plane);
  const Counts sums = select_by_scan(plane, {.flags = flags}, rest);
  if (sums[0] > list.capacity) return sums;
  const uint64_t cells = list_by_sort(Producer::of_flags(flags, plane.words), {list.cells, list.capacity}, rest);
  for_each_task(list, cells, [&](uint64_t task, const surface::CellId* ids, uint32_t size) {
    list.first_triangle[task * kTaskGroups] = best_stages().count_triangles(plane, ids, size);
  });
  uint32_t triangles = 0;
  for (uint64_t group = 0; group * surface::kGroupCells < cells; group += kTaskGroups) {
    triangles += std::exchange(list.first_triangle[group], triangles);
  }
  return sums;
}

template <bool kByCell>
Counts select_by_atomics(const BitPlane& plane, const CellList& list, std::byte* /*scratch*/) {
  lab::CellCounters counters{};
  tbb::parallel_for(0U, tiles_in(plane), [&](uint32_t tile) {
    TileWords found;
    find_in_tile(plane, tile, found);
    for (uint32_t i = 0; i < found.count; ++i) counters.place_word(plane, list, found.words[i].index, kByCell);
  });
  return {counters.cells(), counters.vertices, counters.triangles()};
}

uint64_t no_bytes(const BitPlane& /*plane*/) { return 0; }

}  // namespace

const CellMethod kCellsSerially{no_bytes, select_serially};
const CellMethod kCellsByScan{found_bytes, select_by_scan};
const CellMethod kCellsBySort{sort_bytes, select_by_sort};
const CellMethod kCellsByAtomics{no_bytes, select_by_atomics<true>};
const CellMethod kWordsByAtomics{no_bytes, select_by_atomics<false>};

}  // namespace inkvis::cpu
