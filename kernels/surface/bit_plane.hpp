// One inside bit per sample, and what bit operations on it tell of 32 cells at a time. Shared by both back ends.
//
// Each row of samples starts a new 32-bit word, and its last word is padded with copies of its last bit. A cell goes
// by the place of its first corner: word * 32 + bit. A sample owns the vertices on the edges that leave it upwards, in
// the order y, z, x; samples follow each other as in the volume.
#pragma once

#include "inkvis/core/divider.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/surface/case_table.hpp"

namespace inkvis::surface {

inline constexpr int kWordBits = 32;

using CellId = uint64_t;

struct BitPlane {
  uint32_t* bits = nullptr;
  /// Per word, the index of the first vertex that its samples own. Set only where they own any.
  uint32_t* first_vertex = nullptr;
  Extent extent;
  /// The samples that the surface is limited to. Has cells.
  Box box;
  uint32_t row_words = 0;
  uint32_t slice_words = 0;
  uint32_t words = 0;
  Divider by_row;
  Divider by_slice;

  BitPlane() = default;
  /// Sets all but the two pointers. Throws TooLarge.
  BitPlane(Extent volume, Box limits);

  /// The first sample of a word.
  INKVIS_HD Int3 word_start(uint32_t word) const {
    const uint32_t z = by_slice.divide(word);
    const uint32_t in_slice = word - z * slice_words;
    const uint32_t y = by_row.divide(in_slice);
    return {static_cast<int>((in_slice - y * row_words) * kWordBits), static_cast<int>(y), static_cast<int>(z)};
  }

  INKVIS_HD Int3 cell_start(CellId cell) const {
    return word_start(static_cast<uint32_t>(cell / kWordBits)) + Int3{static_cast<int>(cell % kWordBits), 0, 0};
  }

  INKVIS_HD uint32_t word_at(Int3 at) const {
    return static_cast<uint32_t>(at.z) * slice_words + static_cast<uint32_t>(at.y) * row_words +
           static_cast<uint32_t>(at.x) / kWordBits;
  }

  INKVIS_HD bool inside(Int3 at) const { return (bits[word_at(at)] >> (at.x % kWordBits) & 1) != 0; }
};

/// The bits of a word that lie before position `end`, which may be outside the word.
INKVIS_HD uint32_t bits_before(int end) {
#ifdef __CUDA_ARCH__
  return __funnelshift_lc(~0U, 0, greater(end, 0));
#else
  return static_cast<uint32_t>((uint64_t{1} << clamped(end, 0, kWordBits)) - 1);
#endif
}

/// The 32 bits from position `bit` of two neighbouring words.
INKVIS_HD uint32_t shift_pair(uint32_t word, uint32_t next, uint32_t bit) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(word, next, bit);
#else
  return word >> bit | (next << 1) << (kWordBits - 1 - bit);
#endif
}

/// Overwrites the bits of a row's last word that lie past its `samples`.
INKVIS_HD uint32_t pad_word(uint32_t bits, int samples) {
  const int spare = greater(kWordBits - samples, 0);
  return static_cast<uint32_t>(static_cast<int32_t>(bits << spare) >> spare);
}

/// The active cells of one word, and the three bits of each one's number of triangles.
struct alignas(16) CellCounts {
  uint32_t active, ones, twos, fours;

  /// `cells` is some of `active`.
  INKVIS_HD uint32_t triangles(uint32_t cells) const {
    return count_bits(ones & cells) + 2 * count_bits(twos & cells) + 4 * count_bits(fours & cells);
  }
  INKVIS_HD uint32_t triangles() const { return triangles(active); }
};

/// The 32 cells of one word.
struct WordCells {
  /// Bit i of entry c is corner c of cell i.
  uint32_t corner[8];
  uint32_t active;
  /// The crossed edges that the word's samples own, by axis.
  uint32_t crossed[3];

  INKVIS_HD WordCells(const BitPlane& plane, uint32_t word, Int3 start) {
    const Box& box = plane.box;
    // Past the box, a row stands in for its own neighbour, and so nothing crosses.
    const uint32_t up_y = start.y < box.high.y ? plane.row_words : 0;
    const uint32_t up_z = start.z < box.high.z ? plane.slice_words : 0;
    const bool continues = start.x + kWordBits <= box.high.x;
    INKVIS_UNROLL
    for (int row = 0; row < 4; ++row) {
      const uint32_t* bits = plane.bits + (word + (row & 1) * up_y + (row >> 1) * up_z);
      corner[2 * row] = bits[0];
      corner[2 * row + 1] = bits[0] >> 1 | (continues ? bits[1] : 0) << 31;
    }
    find_crossings(start, box);
  }

  /// From the four rows round the cells, which stand in for each other in the same way, and the words that follow them.
  INKVIS_HD WordCells(const uint32_t (&rows)[4], const uint32_t (&next)[4], Int3 start, const Box& box) {
    INKVIS_UNROLL
    for (int row = 0; row < 4; ++row) {
      corner[2 * row] = rows[row];
      corner[2 * row + 1] = shift_pair(rows[row], next[row], 1);
    }
    find_crossings(start, box);
  }

  INKVIS_HD WordCells(const BitPlane& plane, uint32_t word) : WordCells(plane, word, plane.word_start(word)) {}

  INKVIS_HD uint32_t vertices() const {
    return count_bits(crossed[0]) + count_bits(crossed[1]) + count_bits(crossed[2]);
  }

  /// Counts triangles without looking at any one cell. By Euler's formula on the
  /// cell's surface, each has as many as inside corners, less two per wholly inside face, less four if its only
  /// outside corners are opposite.
  INKVIS_HD CellCounts counts() const {
    const uint32_t* c = corner;
    const uint32_t faces[6] = {c[0] & c[2] & c[4] & c[6], c[1] & c[3] & c[5] & c[7], c[0] & c[1] & c[4] & c[5],
                               c[2] & c[3] & c[6] & c[7], c[0] & c[1] & c[2] & c[3], c[4] & c[5] & c[6] & c[7]};
    // Opposite faces of an active cell are never both inside.
    const Sum full = add(faces[0] | faces[1], faces[2] | faces[3], faces[4] | faces[5]);
    const Sum a = add(c[0], c[1], c[2]);
    const Sum b = add(c[3], c[4], c[5]);
    const Sum d = add(c[6], c[7], a.ones);
    const Sum twos = add(a.twos, b.twos, d.twos);
    const uint32_t ones = b.ones ^ d.ones;
    const uint32_t carry = b.ones & d.ones;
    const uint32_t two = twos.ones ^ carry;
    const uint32_t four = twos.twos ^ (twos.ones & carry);
    // Six inside corners with no whole face are exactly the opposite-corner cases.
    const uint32_t opposite = four & two & ~(full.ones | full.twos);
    return {active, ones, two ^ full.ones, four ^ full.twos ^ opposite ^ (~two & full.ones)};
  }

 private:
  INKVIS_HD void find_crossings(Int3 start, const Box& box) {
    const bool in_box = start.y >= box.low.y && start.y <= box.high.y && start.z >= box.low.z && start.z <= box.high.z;
    const uint32_t from_low = in_box ? ~bits_before(box.low.x - start.x) : 0;
    const uint32_t samples = from_low & bits_before(box.high.x + 1 - start.x);
    const uint32_t not_last = from_low & bits_before(box.high.x - start.x);
    crossed[0] = (corner[0] ^ corner[1]) & not_last;
    crossed[1] = (corner[0] ^ corner[2]) & samples;
    crossed[2] = (corner[0] ^ corner[4]) & samples;

    const uint32_t any = corner[0] | corner[1] | corner[2] | corner[3] | corner[4] | corner[5] | corner[6] | corner[7];
    const uint32_t all = corner[0] & corner[1] & corner[2] & corner[3] & corner[4] & corner[5] & corner[6] & corner[7];
    active = start.y < box.high.y && start.z < box.high.z ? any & ~all & not_last : 0;
  }

  struct Sum {
    uint32_t ones, twos;
  };
  INKVIS_HD static Sum add(uint32_t a, uint32_t b, uint32_t c) { return {a ^ b ^ c, (a & b) | (c & (a ^ b))}; }
};

/// The case of one cell.
INKVIS_HD uint32_t case_of(const BitPlane& plane, CellId cell) {
  const auto word = static_cast<uint32_t>(cell / kWordBits);
  const uint32_t bit = cell % kWordBits;
  uint32_t cell_case = 0;
  INKVIS_UNROLL
  for (uint32_t row = 0; row < 4; ++row) {
    const uint32_t* bits = plane.bits + (word + (row & 1) * plane.row_words + (row >> 1) * plane.slice_words);
    const uint32_t pair = shift_pair(bits[0], bit == kWordBits - 1 ? bits[1] : 0, bit);
    cell_case |= (pair & 3) << (2 * row);
  }
  return cell_case;
}

/// The index of the vertex on the crossed edge that leaves sample `at` along `axis`.
INKVIS_HD uint32_t vertex_on_edge(const BitPlane& plane, Int3 at, int axis) {
  const uint32_t word = plane.word_at(at);
  const WordCells cells(plane, word);
  const uint32_t before = bits_below(at.x % kWordBits);
  const uint32_t through = before << 1 | 1;
  return plane.first_vertex[word] + count_bits(cells.crossed[0] & before) +
         count_bits(cells.crossed[1] & (axis == 1 ? before : through)) +
         count_bits(cells.crossed[2] & (axis == 0 ? through : before));
}

/// Triangles follow the order of the list of active cells. Selection records where each group of this many list
/// entries starts among them, and emission works out the rest.
inline constexpr uint32_t kGroupCells = 32;

/// What selection hands to emission, in the device's memory.
struct CellList {
  CellId* cells = nullptr;
  uint32_t* first_triangle = nullptr;
  uint64_t capacity = 0;
  /// One mask of active cells per word, for the strategies that compact after the kernel. With no list at all, each
  /// word is a group.
  uint32_t* flags = nullptr;

  /// Lists a word's active cells from place `first`; their triangles start at `triangle`.
  INKVIS_HD void write(const CellCounts& word_cells, uint32_t word, uint64_t first, uint32_t triangle) const {
    if (first + count_bits(word_cells.active) > capacity) return;
    write_by(word_cells, first, triangle,
             [out = cells + first, word](uint32_t i, uint32_t bit) { out[i] = CellId{word} * kWordBits | bit; });
  }

  /// The same for cells that are known to fit, leaving it to `put(i, bit)` to store the i-th of them.
  template <class Put>
  INKVIS_HD void write_by(const CellCounts& word_cells, uint64_t first, uint32_t triangle, Put put) const {
    const uint32_t to_group = (0 - static_cast<uint32_t>(first)) % kGroupCells;
    uint32_t from_group = 0;
    uint32_t left = word_cells.active;
    INKVIS_ROLLED  // Lanes run different lengths, and each unrolled remainder would be walked in turn.
        for (uint32_t i = 0; left != 0; ++i, left &= left - 1) {
      if (i == to_group) from_group = left;
      put(i, lowest_bit(left));
    }
    if (from_group != 0) {
      first_triangle[(first + to_group) / kGroupCells] =
          triangle + word_cells.triangles(word_cells.active ^ from_group);
    }
  }
};

}  // namespace inkvis::surface
