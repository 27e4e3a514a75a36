// From an active cell's number to its case, and the vertex on each of its edges. Shared by both back ends.
//
// Reading is kept apart from arithmetic, so that the CPU can do the arithmetic for many cells at once.
#pragma once

#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::surface {

/// The words round a cell. Row r is the cell's own, moved by r & 1 along y and by r >> 1 along z.
struct CellRows {
  uint32_t row[4];
  /// Beyond rows 1 and 3 along y, and beyond rows 2 and 3 along z. Past the box, a row stands in for its neighbour.
  uint32_t beyond_y[2];
  uint32_t beyond_z[2];
  uint32_t first_vertex[4];
  uint32_t bit;
  /// The position in the word where the box starts; may be negative.
  int32_t box_start;
};

/// For a word's last cell, whose far corners lie in the next words. Otherwise all zero.
struct Spill {
  bool spills = false;
  uint32_t row[4] = {};
  uint32_t beyond_y = 0;
  uint32_t first_vertex[3] = {};
};

class CellPlace {
 public:
  Int3 start;
  /// Whether the cell touches the box's far face, by axis.
  bool last[3];

  INKVIS_HD CellPlace(const BitPlane& plane, CellId cell)
      : start(plane.cell_start(cell)), word_(static_cast<uint32_t>(cell / kWordBits)), bit_(cell % kWordBits) {
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) last[axis] = start[axis] + 1 == plane.box.high[axis];
  }

  INKVIS_HD CellRows rows(const BitPlane& plane) const {
    return rows(plane, [](const uint32_t* words, uint32_t word) { return read_only(words + word); });
  }

  template <class Read>
  INKVIS_HD CellRows rows(const BitPlane& plane, Read read) const {
    CellRows rows;
    INKVIS_UNROLL
    for (int r = 0; r < 4; ++r) {
      rows.row[r] = read(plane.bits, word_of(plane, r));
      rows.first_vertex[r] = read(plane.first_vertex, word_of(plane, r));
    }
    INKVIS_UNROLL
    for (int i = 0; i < 2; ++i) {
      rows.beyond_y[i] = read(plane.bits, word_of(plane, 1 + 2 * i) + (last[1] ? 0 : plane.row_words));
      rows.beyond_z[i] = read(plane.bits, word_of(plane, 2 + i) + (last[2] ? 0 : plane.slice_words));
    }
    rows.bit = bit_;
    rows.box_start = plane.box.low.x - (start.x - static_cast<int>(bit_));
    return rows;
  }

  INKVIS_HD bool spills() const { return bit_ == kWordBits - 1; }

  INKVIS_HD Spill spill(const BitPlane& plane) const {
    Spill spill{spills()};
    if (spill.spills) {
      INKVIS_UNROLL
      for (int r = 0; r < 4; ++r) spill.row[r] = read_only(plane.bits + word_of(plane, r) + 1);
      spill.beyond_y = read_only(plane.bits + (word_of(plane, 1) + (last[1] ? 0 : plane.row_words)) + 1);
      INKVIS_UNROLL
      for (int r = 0; r < 3; ++r) spill.first_vertex[r] = read_only(plane.first_vertex + word_of(plane, r) + 1);
    }
    return spill;
  }

  INKVIS_HD bool on_far_face() const { return last[0] || last[1] || last[2]; }

  /// Each cell writes the vertices of its first corner. These are the other crossed edges whose vertices it writes:
  /// those of samples on the far faces, which start no cell.
  INKVIS_HD uint32_t adopted_edges(uint32_t cell_case) const {
    const uint32_t corners = (last[0] ? 0x03U : 1U) * (last[1] ? 0x05U : 1U) * (last[2] ? 0x11U : 1U) - 1;
    return edges_from(corners, corners, corners) & crossed_edges(cell_case);
  }

 private:
  INKVIS_HD uint32_t word_of(const BitPlane& plane, int row) const {
    return word_ + (row & 1) * plane.row_words + (row >> 1) * plane.slice_words;
  }

  uint32_t word_;
  uint32_t bit_;
};

/// Whether the edge that leaves a cell's first corner along `axis` is crossed.
INKVIS_HD bool owns_edge(uint32_t cell_case, int axis) { return ((cell_case ^ cell_case >> (1 << axis)) & 1) != 0; }

/// On the CPU it is spelled out, since most vector units have no instruction for it.
INKVIS_HD uint32_t count_bits_of_three(uint32_t a, uint32_t b, uint32_t c) {
#ifdef __CUDA_ARCH__
  return count_bits(a) + count_bits(b) + count_bits(c);
#else
  const auto by_nibble = [](uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    return (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  };
  const uint32_t nibbles = by_nibble(a) + by_nibble(b) + by_nibble(c);
  return ((nibbles & 0x0f0f0f0f) + (nibbles >> 4 & 0x0f0f0f0f)) * 0x01010101 >> 24;
#endif
}

/// A cell's case, and the index of the vertex on each of its edges, from bit counts alone.
///
/// Each word knows the index of the first vertex that its samples own. A sample's vertices follow each other in the
/// order y, z, x, and then come those of the next sample along the row:
///
///     ... | y  z  x | y  z  x | ...       only crossed edges take a number
///                 ^   ^
///            x_edge   next_sample
///
/// So `x_edge`, the number that the x edge of the cell's near sample has or would have, is the word's first vertex plus
/// the crossed x edges before that sample, plus the crossed y and z edges up to and including it. Every other edge is a
/// step or two from one of these marks, in one of the cell's four rows:
///
///     row   offset    x edge    y edges, near and far    z edges, near and far
///      0    none        0             4    5                   8    9
///      1    y + 1       2                                     10   11
///      2    z + 1       1             6    7
///      3    both        3
struct CellEdges {
  uint32_t cell_case;
  /// Entries of edges that are not crossed mean nothing.
  uint32_t vertex[kEdges];

  INKVIS_HD CellEdges(const CellRows& rows, const Spill& spill) {
    const uint32_t* row = rows.row;
    const uint32_t bit = rows.bit;
    const uint32_t above_y[4] = {row[1], rows.beyond_y[0], row[3], rows.beyond_y[1]};
    const uint32_t above_z[4] = {row[2], row[3], rows.beyond_z[0], rows.beyond_z[1]};
    const uint32_t before = bits_below(bit) & ~0U << greater(rows.box_start, 0);
    const uint32_t through = before | 1U << bit;
    // The low two bits of `pair` are a row's near and far samples.
    uint32_t x_edge[4], pair[4], next_sample[3];
    INKVIS_UNROLL
    for (int r = 0; r < 4; ++r) {
      x_edge[r] =
          rows.first_vertex[r] + count_bits_of_three((row[r] ^ row[r] >> 1) & before, (row[r] ^ above_y[r]) & through,
                                                     (row[r] ^ above_z[r]) & through);
      pair[r] = shift_pair(row[r], spill.row[r], bit);
    }
    cell_case = (pair[0] & 3) | (pair[1] & 3) << 2 | (pair[2] & 3) << 4 | (pair[3] & 3) << 6;
    INKVIS_UNROLL
    for (int r = 0; r < 3; ++r)
      next_sample[r] = spill.spills ? spill.first_vertex[r] : x_edge[r] + ((pair[r] ^ pair[r] >> 1) & 1);

    vertex[0] = x_edge[0];
    vertex[1] = x_edge[2];
    vertex[2] = x_edge[1];
    vertex[3] = x_edge[3];
    // A near y edge comes just before the z edge, if that is crossed; a far one is the next sample's first.
    vertex[4] = x_edge[0] - 1 - ((pair[0] ^ pair[2]) & 1);
    vertex[5] = next_sample[0];
    vertex[6] = x_edge[2] - 1 - ((pair[2] ^ above_z[2] >> bit) & 1);
    vertex[7] = next_sample[2];
    // A near z edge comes just before the x edge; a far one follows the next sample's y edge, if that is crossed.
    vertex[8] = x_edge[0] - 1;
    vertex[9] = next_sample[0] + ((pair[0] ^ pair[1]) >> 1 & 1);
    vertex[10] = x_edge[1] - 1;
    vertex[11] = next_sample[1] + ((pair[1] ^ shift_pair(above_y[1], spill.beyond_y, bit)) >> 1 & 1);
  }
};

}  // namespace inkvis::surface
