// The marching-cubes cases, generated at compile time from one rule: on an ambiguous face, inside corners stay apart.
//
// Corner c of a cell lies at (c & 1, c >> 1 & 1, c >> 2); bit c of a case says that it is inside.
// Edge e runs along axis e / 4 from corner `edge_corner(e)`.
#pragma once

#include <initializer_list>

#include "inkvis/core/vec.hpp"

namespace inkvis::surface {

inline constexpr int kEdges = 12;
inline constexpr int kMaxCellTriangles = 5;

INKVIS_HD constexpr Int3 corner_offset(uint32_t corner) {
  return {static_cast<int>(corner & 1), static_cast<int>(corner >> 1 & 1), static_cast<int>(corner >> 2)};
}

INKVIS_HD constexpr uint32_t edge_axis(uint32_t edge) { return edge / 4; }
INKVIS_HD constexpr uint32_t edge_corner(uint32_t edge) { return 0x3210'5410'6240ULL >> (4 * edge) & 7; }

/// A mask of edges: for each axis, those that start at one of the given corners.
INKVIS_HD constexpr uint32_t edges_from(uint32_t x_corners, uint32_t y_corners, uint32_t z_corners) {
  const uint32_t x = x_corners & 0x55;
  const uint32_t y = y_corners & 0x33;
  return ((x | x >> 3) & 15) | ((y | y >> 2) & 15) << 4 | (z_corners & 15) << 8;
}

INKVIS_HD constexpr uint32_t crossed_edges(uint32_t cell_case) {
  return edges_from(cell_case ^ cell_case >> 1, cell_case ^ cell_case >> 2, cell_case ^ cell_case >> 4);
}

/// A case's triangles: three 4-bit edges each from the bottom, and their number in the top four bits.
struct CaseTriangles {
  uint64_t bits;

  INKVIS_HD constexpr uint32_t count() const { return bits >> 60; }
  INKVIS_HD constexpr uint32_t edge(uint32_t index) const { return bits >> (4 * index) & 15; }
};

struct CaseTable {
  CaseTriangles cases[256];
};

namespace detail {

constexpr int edge_between(uint32_t a, uint32_t b) {
  int edge = 0;
  while (edge_corner(edge) != (a & b) || 1U << edge_axis(edge) != (a ^ b)) ++edge;
  return edge;
}

constexpr bool share_a_face(int a, int b) {
  const uint32_t differing = (edge_corner(a) ^ edge_corner(b)) | 1U << edge_axis(a) | 1U << edge_axis(b);
  return differing != 7;
}

/// Walks each face counter-clockwise, seen from outside the cell, and links the edge where a run of inside corners
/// starts to the edge where it ends.
constexpr void link_edges(uint32_t cell_case, int (&next)[kEdges]) {
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool far = face % 2 != 0;
    const uint32_t u = 1U << (axis + (far ? 1 : 2)) % 3;
    const uint32_t v = 1U << (axis + (far ? 2 : 1)) % 3;
    const uint32_t base = far ? 1U << axis : 0;
    const uint32_t ring[4] = {base, base | u, base | u | v, base | v};
    const auto inside = [&](int i) { return (cell_case >> ring[i % 4] & 1) != 0; };
    for (int i = 0; i < 4; ++i) {
      if (inside(i) || !inside(i + 1)) continue;
      int last = i + 1;
      while (inside(last + 1)) ++last;
      next[edge_between(ring[i], ring[(i + 1) % 4])] = edge_between(ring[last % 4], ring[(last + 1) % 4]);
    }
  }
}

/// A diagonal lying in a face could be drawn by the neighbouring cell too, which would break manifoldness.
constexpr int fan_apex(const int (&loop)[kEdges], int size) {
  for (int apex = 0;; ++apex) {
    bool clear = true;
    for (int i = 2; i < size - 1; ++i) clear = clear && !share_a_face(loop[apex], loop[(apex + i) % size]);
    if (clear) return apex;
  }
}

constexpr CaseTriangles triangulate(uint32_t cell_case) {
  int next[kEdges] = {};
  link_edges(cell_case, next);
  uint64_t bits = 0;
  uint64_t written = 0;
  uint32_t left = crossed_edges(cell_case);
  for (int start = 0; start < kEdges; ++start) {
    int loop[kEdges] = {};
    int size = 0;
    for (int edge = start; (left >> edge & 1) != 0; edge = next[edge]) {
      loop[size++] = edge;
      left &= ~(1U << edge);
    }
    const int apex = fan_apex(loop, size);
    for (int i = 1; i < size - 1; ++i) {
      for (const int step : {0, i, i + 1}) bits |= static_cast<uint64_t>(loop[(apex + step) % size]) << (4 * written++);
    }
  }
  return {bits | written / 3 << 60};
}

}  // namespace detail

constexpr CaseTable make_case_table() {
  CaseTable table{};
  for (uint32_t cell_case = 0; cell_case < 256; ++cell_case) table.cases[cell_case] = detail::triangulate(cell_case);
  return table;
}

/// Defined in one place, so that it is generated once.
const CaseTable& case_table();

}  // namespace inkvis::surface
