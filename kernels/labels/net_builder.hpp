// What both back ends share in classifying the cells of a label map, numbering those that walls cross, and making their
// nodes.
#pragma once

#include <cstring>
#include "inkvis/core/divider.hpp"
#include "inkvis/device/device.hpp"
#include "inkvis/labels/net.hpp"
#include "inkvis/labels/walls.hpp"

namespace inkvis::labelling {

/// The voxels of a box, as cells see them: with background all round.
template <class T>
struct Voxels {
  const T* samples;
  /// From `samples` to the box's low corner, which a slab need not hold.
  int64_t origin;
  int64_t row, slice;
  Extent extent;

  INKVIS_HD bool has_row(int y, int z) const {
    return static_cast<uint32_t>(y) < static_cast<uint32_t>(extent.y) &&
           static_cast<uint32_t>(z) < static_cast<uint32_t>(extent.z);
  }
  INKVIS_HD const T* address(int x, int y, int z) const { return samples + (origin + z * slice + y * row + x); }
  INKVIS_HD uint32_t operator()(int x, int y, int z) const {
    return has_row(y, z) && static_cast<uint32_t>(x) < static_cast<uint32_t>(extent.x) ? read_only(address(x, y, z))
                                                                                       : 0;
  }

  INKVIS_HD void read_cell(Int3 cell, uint32_t (&labels)[8]) const {
    if (has_row(cell.y - 1, cell.z - 1) && has_row(cell.y, cell.z) && cell.x > 0 && cell.x < extent.x) {
      const T* first = address(cell.x - 1, cell.y - 1, cell.z - 1);
      INKVIS_UNROLL
      for (int i = 0; i < 8; ++i) labels[i] = read_only(first + (i & 1) + (i >> 1 & 1) * row + (i >> 2) * slice);
    } else {
      INKVIS_UNROLL
      for (int i = 0; i < 8; ++i)
        labels[i] = (*this)(cell.x - 1 + (i & 1), cell.y - 1 + (i >> 1 & 1), cell.z - 1 + (i >> 2));
    }
  }
};

/// 32 cells of a row.
struct CellWord {
  uint32_t active;
  /// The number of its first node of each parity. It is set only if the row has one.
  uint32_t first[2];
};

/// The words of some layers of cells. These 12 bytes for 32 cells are all the scratch that the chain needs.
struct CellWords {
  CellWord* words;
  int row_words, rows;
  int first_layer;
  Divider by_row_words, by_rows;

  INKVIS_HD uint64_t layer_words() const { return static_cast<uint64_t>(row_words) * rows; }
  INKVIS_HD uint64_t number_of(Int3 cell) const {
    return (static_cast<uint64_t>(cell.z - first_layer) * rows + cell.y) * row_words + cell.x / 32;
  }
  INKVIS_HD Int3 first_cell_of(uint64_t word) const {
    const uint32_t row = by_row_words.divide(static_cast<uint32_t>(word)), layer = by_rows.divide(row);
    return {32 * static_cast<int>(static_cast<uint32_t>(word) - row * row_words), static_cast<int>(row - layer * rows),
            static_cast<int>(layer) + first_layer};
  }
  INKVIS_HD static uint32_t of_parity(Int3 cell, int parity) { return 0x55555555U << ((cell.y + cell.z + parity) & 1); }

  /// Of an active cell.
  INKVIS_HD uint32_t node_at(Int3 cell, int parity) const {
    const CellWord& word = words[number_of(cell)];
    return word.first[parity] + count_ones(word.active & of_parity(cell, parity) & bits_below(cell.x % 32));
  }
};

/// An item is a row.
struct NumberNodes {
  CellWords cells;
  uint64_t first_row;
  int parity;
  uint32_t first_number;

  template <class Visit>
  INKVIS_HD uint32_t count(uint64_t item, Visit visit) const {
    const uint64_t first = (first_row + item) * cells.row_words;
    const uint32_t own = CellWords::of_parity(cells.first_cell_of(first), parity);
    uint32_t sum = 0;
    for (CellWord* word = cells.words + first; word != cells.words + first + cells.row_words; ++word) {
      visit(*word, sum);
      sum += count_ones(word->active & own);
    }
    return sum;
  }
  INKVIS_HD uint32_t count(uint64_t item) const {
    return count(item, [](CellWord&, uint32_t) {});
  }
  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    count(item, [&](CellWord& word, uint32_t before) {
      word.first[parity] = first_number + static_cast<uint32_t>(start) + before;
    });
  }
};

/// Makes a node and its site, all but the links.
template <class T>
struct NodeMaker {
  Voxels<T> voxels;
  CellWords cells;
  NetView net;
  /// Set to write the finished vertex instead of the site, with this as the box's low corner.
  bool is_final;
  Int3 low;

  INKVIS_HD uint32_t pins_of(Int3 cell) const {
    const auto along = [&](int axis) {
      return (cell[axis] == 0 ? 1U : 0U) | (cell[axis] == voxels.extent[axis] ? 1U : 0U);
    };
    return along(0) | along(1) << 1 | along(2) << 2;
  }

  INKVIS_HD uint32_t pattern_of(Int3 cell) const {
    uint32_t labels[8];
    voxels.read_cell(cell, labels);
    return crossed_edges([&](int corner) { return labels[corner]; });
  }

  INKVIS_HD Site complete(NodeShape& shape, Int3 cell, uint32_t pins, uint32_t corners, uint32_t pattern) const {
    const NetTables& tables = *net.tables;
    if (const int pinch = tables.patterns[pattern].pinch - 1; pinch >= 0) {
      if (tables.patterns[pattern_of(cell + step_across(pinch / 2))].pinch - 1 == (pinch ^ 2)) pattern |= kOpened;
    }
    // Field by field, a CPU would store bytes and then stall to load them as a word.
    const uint32_t bits = pattern | uint32_t{tables.patterns[pattern].follows} << 15 | pins << 21 | corners << 24;
    memcpy(&shape, &bits, sizeof bits);
    if (is_final)
      return Site::finished((cell + low).as<float>() - Float3{0.5F, 0.5F, 0.5F}, tables.patterns[pattern], pins);
    return {Site::packed(cell), Site::kAtRest >> 16 | uint64_t{tables.first_pressures[pins][corners]} << 48};
  }
};

/// The CPU's stages, for uint8, uint16 and uint32. The second takes the words from `begin` up to `end`, whose first
/// nodes of each parity have the numbers in `earlier`.
template <class T>
void classify_on_host(Device& device, const Voxels<T>& voxels, const CellWords& cells, int layers);
template <class T>
void make_nodes_on_host(Device& device, const NodeMaker<T>& maker, uint64_t begin, uint64_t end,
                        const uint64_t (&earlier)[2]);

}  // namespace inkvis::labelling
