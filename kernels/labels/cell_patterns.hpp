// What follows from which of a cell's twelve edges join unequal labels.
//
// A cell has a voxel at each corner: bit 0 of a corner's number is x, bit 1 is y and bit 2 is z. Edge 4a + u + 2v runs
// along axis a, at side u of the next axis and side v of the one after. Face 2a looks down axis a, and 2a + 1 up it.
#pragma once

#include "inkvis/core/portable.hpp"

namespace inkvis::labelling {

inline constexpr int kCellEdges = 12, kCellFaces = 6;

/// The faces that an edge lies in, and its ends. Each constant has a digit for each edge, from the right.
INKVIS_HD constexpr int first_face_of(int edge) { return static_cast<int>(0x1010'5454'3232 >> 4 * edge & 7); }
INKVIS_HD constexpr int second_face_of(int edge) { return static_cast<int>(0x3322'1100'5544 >> 4 * edge & 7); }
INKVIS_HD constexpr int low_corner_of(int edge) { return static_cast<int>(0x3210'5140'6420 >> 4 * edge & 7); }
INKVIS_HD constexpr int high_corner_of(int edge) { return static_cast<int>(0x7654'7362'7531 >> 4 * edge & 7); }

INKVIS_HD constexpr uint32_t edges_of(int face) {
  uint32_t edges = 0;
  for (int edge = 0; edge < kCellEdges; ++edge)
    edges |= (first_face_of(edge) == face || second_face_of(edge) == face ? 1U : 0U) << edge;
  return edges;
}

/// Whether going from the edge's first face to its second turns backward about it, as it does on unlike sides of the
/// cell.
INKVIS_HD constexpr bool turns_back(int edge) { return ((first_face_of(edge) ^ second_face_of(edge)) & 1) != 0; }

/// A bit for each edge whose ends differ.
template <class LabelAt>
INKVIS_HD uint32_t crossed_edges(LabelAt label_at) {
  uint32_t edges = 0;
  INKVIS_UNROLL
  for (int edge = 0; edge < kCellEdges; ++edge)
    edges |= (label_at(low_corner_of(edge)) != label_at(high_corner_of(edge)) ? 1U : 0U) << edge;
  return edges;
}

/// A pattern has a bit for each edge that a wall crosses, and this one if the cell's pinch is opened.
inline constexpr uint32_t kOpened = 1U << kCellEdges;

/// The walls that cross a cell meet in one vertex. Each label's walls close up round it in one or more fans, called
/// sheets, and the label's own surface has a copy of the vertex for each. Voxels that meet only by an edge or a corner
/// are in separate sheets.
///
/// A sheet may cross one face twice, which is a pinch. If the cell beyond has the same pinch, four of the label's
/// triangles would share an edge, so both cells open it by joining the two voxels. After Wenger, "Isosurfaces", 2013.
struct alignas(16) CellPattern {
  /// For each edge, the sheet of the voxel at its low end, and in the upper four bits that at its high end.
  uint8_t sheets[kCellEdges];
  uint8_t sheet_count;
  /// A bit for each face that walls cross.
  uint8_t links;
  /// The same for those whose neighbours draw the vertex in smoothing: along its curve, where walls meet in one.
  uint8_t follows;
  /// 1 + 2 * face + diagonal, or 0 for none. Diagonal 0 has the face's lowest corner.
  uint8_t pinch;
};

CellPattern cell_pattern(uint32_t pattern);

/// Corners that edges without walls join are a part, and have one label. Two parts may have the same.
struct alignas(8) CellParts {
  /// A bit for each corner in the part of corner 7.
  uint8_t highest;
  /// A bit for a face of each part that has neither corner 0 nor corner 7. The cell across it has one of the part's
  /// voxels as its corner 0 if the face looks up, or else as its corner 7.
  uint8_t faces;
  /// For each of those faces, the corners of its part.
  uint8_t corners[kCellFaces];
};

/// For a bit at each edge that a wall crosses.
CellParts cell_parts(uint32_t edges);

/// Calls `visit(edge)` for each edge of the pattern, in rising order.
template <class Visit>
INKVIS_HD void for_each_edge(uint32_t pattern, Visit visit) {
#ifdef __CUDA_ARCH__  // Arrays that go by the edge then stay in registers.
  INKVIS_UNROLL
  for (int edge = 0; edge < kCellEdges; ++edge) {
    if ((pattern >> edge & 1) != 0) visit(edge);
  }
#else
  for (pattern &= kOpened - 1; pattern != 0; pattern &= pattern - 1) visit(static_cast<int>(lowest_bit(pattern)));
#endif
}

}  // namespace inkvis::labelling
