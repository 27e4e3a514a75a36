// The triangles round an odd node, and the volume that their labels have gained since they were at rest. Each triangle
// has one odd node, so these add up to a label's whole gain. All is in whole numbers, which makes the sums exact.
#pragma once

#include "inkvis/labels/net.hpp"

namespace inkvis::labelling {

/// Gains are in sixths of a cubic unit. `Sum` is unsigned, and may wrap round.
template <class Area, class Sum>
struct Fan {
  /// Of the middle of the node's cell, and of the node from there.
  int x, shift_x;
  /// For each link: its length at rest, and where it leads now.
  int lengths[kCellFaces];
  Int3 ways[kCellFaces];

  /// As seen along x.
  INKVIS_HD Area area_at_rest(int edge) const {
    return edge < 4 ? Area{lengths[first_face_of(edge)]} * lengths[second_face_of(edge)] * turn_of(edge) : 0;
  }

  /// For the label at the edge's low end. A closed surface's volume is the sum of its triangles' mean x times their
  /// areas as seen along x. With a `mask` of 0, there is no triangle.
  INKVIS_HD Sum gain_at(int edge, Area mask = -1) const {
    const Int3 a = ways[first_face_of(edge)], b = ways[second_face_of(edge)];
    const Area area = (Area{a.y} * b.z - Area{a.z} * b.y) * turn_of(edge) & mask;
    return product(3 * shift_x + a.x + b.x, area) + 3 * product(x, area - (area_at_rest(edge) & mask));
  }

  /// A label's gain is the sum of those of its corners.
  INKVIS_HD void add_gains(uint32_t pattern, Sum (&by_corner)[8]) const {
    for_each_edge(pattern, [&](int edge) {
      const Sum gain = gain_at(edge);
      by_corner[low_corner_of(edge)] += gain;
      by_corner[high_corner_of(edge)] -= gain;
    });
  }

 private:
  INKVIS_HD static int turn_of(int edge) { return turns_back(edge) ? -1 : 1; }
  INKVIS_HD static Sum product(int a, Area b) {
    return sizeof(Area) < sizeof(Sum) ? static_cast<Sum>(int64_t{a} * b) : static_cast<Sum>(a) * static_cast<Sum>(b);
  }
};

/// On an even grid, with so many units to the voxel.
template <int kUnitsEach, class SumType>
struct EvenFans {
  static constexpr int kUnits = kUnitsEach;
  using Sum = SumType;

  INKVIS_HD static int shift(uint64_t state, int axis) {
    constexpr int kUnit = Site::kVoxel / kUnits;
    return (Site::lane(state, axis) + kUnit / 2) / kUnit - kUnits;
  }

  /// From the node's cell, its state, and `state_across(face)`, which may be anything where there is no link.
  template <class StateAcross>
  INKVIS_HD static Fan<int32_t, Sum> round(int column, uint64_t state, StateAcross state_across) {
    const auto shift_of = [](uint64_t of) { return Int3{shift(of, 0), shift(of, 1), shift(of, 2)}; };
    const Int3 here = shift_of(state);
    Fan<int32_t, Sum> fan{column * kUnits, here.x};
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      fan.lengths[face] = (face & 1) != 0 ? kUnits : -kUnits;
      fan.ways[face] = shift_of(state_across(face)) - here + step_across(face) * kUnits;
    }
    return fan;
  }
};

/// The first is for restoring. The second is for steering, in so few bits that a GPU has the registers to take a step
/// of smoothing too.
using FineFans = EvenFans<1024, uint64_t>;
using RoughFans = EvenFans<32, uint32_t>;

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

/// The gains at a run of odd nodes, which a CPU works out side by side in vectors.
template <class Fans>
struct FanBatch {
  static constexpr int kMost = 64;
  typename Fans::Sum by_corner[8][kMost];
  /// Of a node that is no junction. Its lower label has the opposite.
  typename Fans::Sum of_higher[kMost];

  /// From the odd node `first`.
  void weigh(const NetView& net, uint64_t first, int count);
};

}  // namespace inkvis::labelling
