// The counters from which the atomic strategies take places for cells, vertices and triangles. For both back ends.
#pragma once

#include <atomic>

#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::lab {

/// Returns the earlier value.
INKVIS_HD uint64_t add_atomically(uint64_t* counter, uint64_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), amount);
#else
  return std::atomic_ref(*counter).fetch_add(amount, std::memory_order_relaxed);
#endif
}

/// They start as zeros.
struct CellCounters {
  /// Triangles must follow the list's order, so one addition takes both: cells in the high half, triangles in the low.
  uint64_t pair;
  /// Apart, so that additions to the two do not wait for each other.
  alignas(256) uint64_t vertices;
  /// How often each half has overflowed. The mesh is then too large to be written, but its size is still reported.
  uint64_t low_carries;
  uint64_t high_carries;

  struct Start {
    uint32_t cell, triangle;
  };

  INKVIS_HD uint64_t cells() const { return (high_carries << 32) + (pair >> 32) - low_carries; }
  INKVIS_HD uint64_t triangles() const { return (low_carries << 32) + static_cast<uint32_t>(pair); }

  INKVIS_HD Start take(uint32_t more_cells, uint32_t more_triangles) {
    const uint64_t amount = uint64_t{more_cells} << 32 | more_triangles;
    const uint64_t old = add_atomically(&pair, amount);
    if (static_cast<uint32_t>(old + amount) < more_triangles) add_atomically(&low_carries, 1);
    if (old + amount < amount) add_atomically(&high_carries, 1);
    return {static_cast<uint32_t>(old >> 32), static_cast<uint32_t>(old)};
  }

  /// Places all that one word holds: each cell by itself, or all at once.
  INKVIS_HD void place_word(const surface::BitPlane& plane, const surface::CellList& list, uint32_t index,
                            bool by_cell) {
    const surface::WordCells word(plane, index);
    const surface::CellCounts counts = word.counts();
    if (word.vertices() != 0)
      plane.first_vertex[index] = static_cast<uint32_t>(add_atomically(&vertices, word.vertices()));
    if (by_cell) {
      for (uint32_t left = word.active; left != 0; left &= left - 1) {
        list_cell(list, take(1, counts.triangles(left & (0 - left))), index, lowest_bit(left));
      }
    } else if (word.active != 0) {
      const Start start = take(count_bits(word.active), counts.triangles());
      list.write(counts, index, start.cell, start.triangle);
    }
  }

  INKVIS_HD static void list_cell(const surface::CellList& list, Start start, uint32_t word, uint32_t bit) {
    if (start.cell >= list.capacity) return;
    list.cells[start.cell] = surface::CellId{word} * surface::kWordBits + bit;
    if (start.cell % surface::kGroupCells == 0) list.first_triangle[start.cell / surface::kGroupCells] = start.triangle;
  }
};

}  // namespace inkvis::lab
