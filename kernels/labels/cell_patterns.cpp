#include "inkvis/labels/cell_patterns.hpp"

#include <array>
#include <bit>

namespace inkvis::labelling {
namespace {

/// The edge along `axis` at that corner.
int edge_at(int corner, int axis) {
  return 4 * axis + (corner >> (axis + 1) % 3 & 1) + 2 * (corner >> (axis + 2) % 3 & 1);
}

uint8_t part_of(int corner, uint32_t edges) {
  uint8_t part = 1 << corner;
  for (uint8_t before = 0; part != before;) {
    before = part;
    for_each_edge(~edges, [&](int edge) {
      const int ends = 1 << low_corner_of(edge) | 1 << high_corner_of(edge);
      if ((part & ends) != 0) part |= ends;
    });
  }
  return part;
}

class PatternMaker {
 public:
  /// `opened` is a pinch, or 0.
  PatternMaker(uint32_t edges, int opened) : edges_(edges), opened_(opened) {
    for (auto& corner : sheets_) corner.fill(-1);
    for (int corner = 0; corner < 8; ++corner) {
      for (int axis = 0; axis < 3; ++axis) {
        if (is_wall(corner, axis) && sheets_[corner][axis] < 0) walk_round(corner, axis);
      }
    }
    for (int edge = 0; edge < kCellEdges; ++edge) {
      if ((edges >> edge & 1) == 0) continue;
      made_.sheets[edge] = sheets_[low_corner_of(edge)][edge / 4] | sheets_[high_corner_of(edge)][edge / 4] << 4;
    }
    for (int face = 0; face < kCellFaces; ++face) look_at(face);
    if (std::popcount(made_.follows) < 2) made_.follows = made_.links;
  }

  const CellPattern& made() const { return made_; }

 private:
  bool is_wall(int corner, int axis) const { return (edges_ >> edge_at(corner, axis) & 1) != 0; }

  static int pinch_at(int corner, int normal) {
    const int diagonal = (corner >> (normal + 1) % 3 ^ corner >> (normal + 2) % 3) & 1;
    return 1 + 2 * (2 * normal + (corner >> normal & 1)) + diagonal;
  }

  /// Numbers a new sheet. From a wall, it crosses a face by going round that through equal voxels to the next wall.
  void walk_round(int corner, int axis) {
    for (int normal = (axis + 1) % 3; sheets_[corner][axis] < 0; normal = 3 - axis - normal) {
      sheets_[corner][axis] = made_.sheet_count;
      axis = 3 - axis - normal;
      if (pinch_at(corner, normal) == opened_) corner ^= 7 ^ 1 << normal;
      for (; !is_wall(corner, axis); axis = 3 - axis - normal) corner ^= 1 << axis;
    }
    ++made_.sheet_count;
  }

  void look_at(int face) {
    const int normal = face / 2, across = (normal + 1) % 3, first = (face & 1) << normal;
    const int walls = std::popcount(edges_ & edges_of(face));
    if (walls != 0) made_.links |= 1 << face;
    if (walls > 2) made_.follows |= 1 << face;
    if (walls < 4) return;
    for (const int corner : {first, first | 1 << across}) {
      if (sheets_[corner][across] == sheets_[corner ^ 7 ^ 1 << normal][across]) made_.pinch = pinch_at(corner, normal);
    }
  }

  uint32_t edges_;
  int opened_;
  std::array<std::array<int, 3>, 8> sheets_{};
  CellPattern made_{};
};

}  // namespace

CellPattern cell_pattern(uint32_t pattern) {
  const CellPattern closed = PatternMaker(pattern & (kOpened - 1), 0).made();
  return (pattern & kOpened) != 0 ? PatternMaker(pattern ^ kOpened, closed.pinch).made() : closed;
}

CellParts cell_parts(uint32_t edges) {
  CellParts parts{part_of(7, edges), 0, {}};
  int found = parts.highest | part_of(0, edges);
  for (int face = 0; face < kCellFaces; ++face) {
    const int corner = (face % 2 == 0 ? 7 : 0) ^ 1 << face / 2;
    if ((found >> corner & 1) != 0) continue;
    parts.faces |= 1 << face;
    found |= parts.corners[face] = part_of(corner, edges);
  }
  return parts;
}

}  // namespace inkvis::labelling
