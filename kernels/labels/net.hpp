// The surface net of a label map: a node in each cell that walls cross, linked to those beside it. After Gibson,
// "Constrained Elastic Surface Nets", 1998, and Frisken, "SurfaceNets for Multi-Label Segmentations", 2022.
//
// Cell (i, j, k) has the voxels from (i - 1, j - 1, k - 1) to (i, j, k), counted from the low corner of the box. Its
// parity is that of i + j + k. Links join nodes of unlike parity, so each parity is numbered by itself.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/labels/cell_patterns.hpp"
#include "inkvis/labels/walls.hpp"

namespace inkvis::labelling {

/// `count_bits`, without the library call that it is on a processor that need not have the instruction.
INKVIS_HD uint32_t count_ones(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return count_bits(bits);
#else
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
#endif
}

/// From a cell to the one across a face.
INKVIS_HD Int3 step_across(int face) {
  const int step = (face & 1) * 2 - 1;
  return {face / 2 == 0 ? step : 0, face / 2 == 1 ? step : 0, face / 2 == 2 ? step : 0};
}

/// For a bit at each corner that has a label: the sum of the outward normals of its walls in the cell, but nothing on
/// the axes of `pins`.
INKVIS_HD Float3 voxel_normal(uint32_t corners, uint32_t pins) {
  const auto along = [&](int axis, uint32_t high) {
    return (pins >> axis & 1) != 0 ? 0 : static_cast<int>(count_ones(corners ^ high)) - 4;
  };
  return Int3{along(0, 0xaa), along(1, 0xcc), along(2, 0xf0)}.as<float>();
}

struct NodeShape {
  /// For code that takes it as one word, whose lowest bits are the pattern.
  static constexpr int kFollowsAt = 15, kPinsAt = 21, kCornersAt = 24;

  uint32_t pattern : 15;
  /// As in CellPattern.
  uint32_t follows : 6;
  /// A bit for each axis on which it lies in a face of the box, and stays there.
  uint32_t pins : 3;
  /// With two labels, a bit for each corner that has the higher. With more, which is a junction, 0.
  uint32_t corners : 8;
};

struct alignas(16) Node : NodeShape {
  /// Across faces 1 to 5, where there is a link. That across face 0 is the one before that across face 1.
  uint32_t next[kCellFaces - 1];
  /// The lower and the higher. At a junction, those of corners 0 and 7.
  uint32_t labels[2];

  INKVIS_HD uint32_t across(int face) const { return next[face == 0 ? 0 : face - 1] - (face == 0 ? 1 : 0); }
  INKVIS_HD bool is_junction() const { return corners == 0; }
  /// For a junction, only corners 0 and 7.
  INKVIS_HD uint32_t label_at(int corner) const {
    // No CPU could predict these choices, so they are made by masks.
    const uint32_t higher = corners | static_cast<uint32_t>(is_junction()) << 7;
    return labels[0] ^ ((labels[0] ^ labels[1]) & (0 - (higher >> corner & 1)));
  }
};

/// Where a node is. In the end, its vertex is written in its place.
struct alignas(16) Site {
  static constexpr int kCellBits = 21;
  /// One voxel, in the state's units.
  static constexpr int kVoxel = 4096;
  static constexpr uint64_t kAtRest = kVoxel * 0x0001000100010001ULL;

  /// A node stays this near the middle of its cell on each axis, so no wall passes another, or the middle of a voxel.
  static constexpr float kMostOffset = 0.45F * kVoxel;

  uint64_t packed_cell;
  /// Four numbers of 16 bits, each raised by kVoxel, so that one addition sums them all for up to seven sites. The
  /// first three are the offset from the middle of the cell. The last is the pressure; see relaxing.cu.
  uint64_t state;
  /// A state, for arithmetic in 32 bits.
  struct alignas(8) Halves {
    uint32_t low, high;
  };
  INKVIS_HD static Halves halves(uint64_t state) { return reinterpret_bits<Halves>(state); }

  INKVIS_HD static uint64_t packed(Int3 cell) {
    return static_cast<uint64_t>(cell.x) | static_cast<uint64_t>(cell.y) << kCellBits |
           static_cast<uint64_t>(cell.z) << 2 * kCellBits;
  }
  /// With the bytes of a Vertex.
  INKVIS_HD static Site finished(Float3 position, const CellPattern& pattern, uint32_t pins) {
    const auto bits = [](float value) { return uint64_t{reinterpret_bits<uint32_t>(value)}; };
    return {bits(position.x) | bits(position.y) << 32,
            bits(position.z) | uint64_t{WallVertex{pattern.sheet_count, pins}.packed()} << 32};
  }
  INKVIS_HD Int3 cell() const {
    const auto along = [&](int axis) {
      return static_cast<int>(packed_cell >> kCellBits * axis & bits_below(kCellBits));
    };
    return {along(0), along(1), along(2)};
  }
  INKVIS_HD static int lane(uint64_t state, int number) { return static_cast<int>(state >> 16 * number & 0xffff); }
  /// One lane of a state, from a value in its units that is first limited to `most` either way.
  INKVIS_HD static uint64_t as_lane(float value, float most, int number) {
    return static_cast<uint64_t>(static_cast<int>(quick_clamp(value, -most, most) + (kVoxel + 0.5F))) << 16 * number;
  }
  INKVIS_HD Float3 offset() const {
    return Int3{lane(state, 0) - kVoxel, lane(state, 1) - kVoxel, lane(state, 2) - kVoxel}.as<float>() *
           (1.0F / kVoxel);
  }
};
static_assert(sizeof(Site) == sizeof(Vertex));

/// Four numbers in the order and the units of a state's.
struct alignas(16) Lanes {
  float at[4];
};

struct NetTables {
  CellPattern patterns[2 * kOpened];
  CellParts parts[kOpened];
  /// By `corners`, for two labels.
  uint16_t patterns_of_two[256];
  /// By `follows`: the mean of the ways to the middles of those cells, less the state's bias; and one over their
  /// number.
  Lanes pulls[1 << kCellFaces];
  float shares[1 << kCellFaces];
  /// `voxel_normal`, by `pins` and `corners`.
  Lanes normals[8][256];
  /// By `pins` and `corners`: the way that pressure pushes. It is the voxel normal, scaled so that its largest
  /// component is 1, since the two edges of a step then cancel once they have spread to the flats beside them.
  Lanes bearings[8][256];
  /// Likewise, with the bias: the pressure that holds a node still.
  uint16_t first_pressures[8][256];
  /// By `pins`, and then by whether it is a junction, which has no pressure.
  Lanes limits[8][2];
};

const NetTables& net_tables();

/// The even nodes, and then the odd ones.
struct NetView {
  Node* nodes;
  Site* sites;
  uint64_t evens, odds;
  const NetTables* tables;

  INKVIS_HD uint64_t size() const { return evens + odds; }
  /// Of the nodes of the other parity than this one's.
  INKVIS_HD uint64_t first_beside(uint64_t number) const { return number < evens ? evens : 0; }

  /// The labels at a node's corners. A junction's neighbours know those that it does not.
  INKVIS_HD void labels_of(uint64_t number, const Node& node, uint32_t (&labels)[8]) const {
    INKVIS_UNROLL
    for (int corner = 0; corner < 8; ++corner) labels[corner] = node.label_at(corner);
    if (!node.is_junction()) return;
    const Node* beside = nodes + first_beside(number);
    const uint32_t links = tables->patterns[node.pattern].links;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto across = [&](int face, int corner) {
        const uint32_t linked = 0 - (links >> face & 1);
        return (beside[node.across(face) & linked].label_at(corner) & linked) | (labels[7 - corner] & ~linked);
      };
      labels[1 << axis] = across(2 * axis + 1, 0);
      labels[7 ^ 1 << axis] = across(2 * axis, 7);
    }
  }

  /// The label of the part that CellParts gives that face.
  INKVIS_HD uint32_t label_across(uint64_t number, int face) const {
    return nodes[first_beside(number) + nodes[number].across(face)].label_at(face % 2 == 0 ? 7 : 0);
  }

  /// Calls `visit(label, a bit for each corner)` for the parts of a node, and returns the corners that are left, which
  /// have its first label. Where there are only two labels, each counts as one part.
  template <class Visit>
  INKVIS_HD uint32_t for_each_part_but_first(uint64_t number, const Node& node, Visit visit) const {
    // As one word, the CellParts stay in a GPU's registers.
    const auto parts =
        node.is_junction() ? reinterpret_bits<uint64_t>(tables->parts[node.pattern % kOpened]) : uint64_t{node.corners};
    uint32_t taken = parts & 0xff;
    visit(node.labels[1], taken);
    for (uint32_t faces = parts >> 8 & 0xff; faces != 0; faces &= faces - 1) {
      const auto face = static_cast<int>(lowest_bit(faces));
      const uint32_t corners = parts >> (16 + 8 * face) & 0xff;
      visit(label_across(number, face), corners);
      taken |= corners;
    }
    return taken ^ 0xff;
  }
};

}  // namespace inkvis::labelling
