// The triangles round an odd node, and the volume that their labels have gained since they were at rest. Each triangle
// has one odd node, so these add up to a label's whole gain. All is in whole numbers, which makes the sums exact.
#pragma once

#include "inkvis/labels/net.hpp"

namespace inkvis::labelling {

/// Gains are in sixths of a cubic unit. `Sum` is unsigned, and may wrap round. `Area` must also hold three times x.
template <class Area, class Sum>
struct Fan {
  /// Of the middle of the node's cell, and of the node from there.
  Area x, shift_x;
  /// For each link: its length at rest, and where it leads now.
  int lengths[kCellFaces];
  Int3 ways[kCellFaces];

  /// A part's gain is the sum of those of its corners. An edge that no wall crosses has no triangle, but it need not be
  /// left out, since its ends are in one part, and cancel.
  INKVIS_HD void add_gains(Sum (&by_corner)[8]) const {
    INKVIS_UNROLL
    for (int edge = 0; edge < kCellEdges; ++edge) {
      const Sum gain = gain_at(edge);
      by_corner[turns_back(edge) ? high_corner_of(edge) : low_corner_of(edge)] += gain;
      by_corner[turns_back(edge) ? low_corner_of(edge) : high_corner_of(edge)] -= gain;
    }
  }

 private:
  /// A closed surface's volume is the sum of its triangles' mean x times their areas as seen along x.
  INKVIS_HD Sum gain_at(int edge) const {
    const int first = first_face_of(edge), second = second_face_of(edge);
    const Int3 a = ways[first], b = ways[second];
    return product(3 * (x + shift_x) + a.x + b.x, Area{a.y} * b.z - Area{a.z} * b.y) -
           product(3 * x, edge < 4 ? Area{lengths[first]} * lengths[second] : 0);
  }

  INKVIS_HD static Sum product(Area a, Area b) {
    return sizeof(Area) < sizeof(Sum) ? static_cast<Sum>(int64_t{a} * b) : static_cast<Sum>(a) * static_cast<Sum>(b);
  }
};

/// On an even grid, with so many units to the voxel.
template <int kUnitsEach, class SumType>
struct EvenFans {
  static constexpr int kUnits = kUnitsEach;
  using Sum = SumType;
  /// In voxels along x.
  static constexpr int kWidest = INT32_MAX / 3 / kUnits - 2;

  /// From rest, plus a voxel.
  INKVIS_HD static Int3 place_of(Site::Halves state) {
    constexpr uint32_t kUnit = Site::kVoxel / kUnits, kRounding = kUnit / 2 * 0x10001;
    const uint32_t xy = state.low + kRounding, z = state.high + kRounding;
    return Vec3<uint32_t>{(xy & 0xffff) / kUnit, (xy >> 16) / kUnit, (z & 0xffff) / kUnit}.as<int>();
  }

  /// From the node's cell, its state, and `state_across(face)`, which may be anything where there is no link.
  template <class StateAcross>
  INKVIS_HD static Fan<int32_t, Sum> round(int column, Site::Halves state, StateAcross state_across) {
    const Int3 here = place_of(state);
    Fan<int32_t, Sum> fan{column * kUnits, here.x - kUnits};
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      fan.lengths[face] = (face & 1) != 0 ? kUnits : -kUnits;
      fan.ways[face] = place_of(state_across(face)) - here + step_across(face) * kUnits;
    }
    return fan;
  }
};

/// The first is for restoring. The second is for steering, in so few bits that a GPU has the registers to take a step
/// of smoothing too.
using FineFans = EvenFans<1024, uint64_t>;
using RoughFans = EvenFans<32, uint32_t>;

/// For a label that has those corners: how many of its walls in the cell face up x, less those that face down.
INKVIS_HD int walls_facing_x(uint32_t corners) { return static_cast<int>(count_ones(corners ^ 0xaa)) - 4; }

/// Of `of(corner)`, over those that have a bit.
template <class Of>
INKVIS_HD auto sum_over(uint32_t corners, Of of) {
  using Sum = decltype(of(0));
  Sum sum = 0;
  INKVIS_UNROLL
  for (int corner = 0; corner < 8; ++corner) {
#ifdef __CUDA_ARCH__
    if ((corners >> corner & 1) != 0) sum += of(corner);
#else  // No CPU could predict that.
    sum += of(corner) & (Sum{0} - (corners >> corner & 1));
#endif
  }
  return sum;
}

/// Calls `credit(label, corners, gain)` for each part of an odd node. `sum_over` is taken for all but one, since the
/// gains add up to nothing.
template <class Area, class Sum, class Credit>
INKVIS_HD void for_each_gain(const NetView& net, uint64_t number, const Node& node, const Fan<Area, Sum>& fan,
                             Credit credit) {
  Sum gains[8] = {}, others = 0;
  fan.add_gains(gains);
  const uint32_t left = net.for_each_part_but_first(number, node, [&](uint32_t label, uint32_t corners) {
    const Sum gain = sum_over(corners, [&](int corner) { return gains[corner]; });
    others += gain;
    credit(label, corners, gain);
  });
  credit(node.labels[0], left, 0 - others);
}

}  // namespace inkvis::labelling
