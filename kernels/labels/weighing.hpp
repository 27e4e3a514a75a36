// Each label's volume in a surface net, summed exactly. Only .cu files may include this.
#pragma once

#include "inkvis/labels/label_sums.hpp"
#include "inkvis/labels/net.hpp"

namespace inkvis::labelling {

/// A CPU has less to do for a node of two labels. On a GPU, most warps also have a junction, and would go both ways.
INKVIS_HD bool takes_short_way([[maybe_unused]] const Node& node) {
#ifdef __CUDA_ARCH__
  return false;
#else
  return !node.is_junction();
#endif
}

/// Calls `visit(label, a bit for each corner that has it)` for each of a node's labels, in no fixed order.
template <class Visit>
INKVIS_HD void for_each_label(const NetView& net, uint64_t number, const Node& node, Visit visit) {
  if (takes_short_way(node)) {
    visit(node.labels[0], node.corners ^ 0xffU);
    return visit(node.labels[1], node.corners);
  }
  uint32_t labels[8];
  net.labels_of(number, node, labels);
  for_each_distinct(labels, visit);
}

/// Where nodes lie, in whole numbers, so that volumes add up exactly.
struct Scale {
  /// To the mean voxel along each axis.
  static constexpr int kUnits = 1024;
  struct alignas(8) Cell {
    int32_t middle, width;
  };
  /// Null for an even axis.
  const Cell* tables[3];

  template <bool kIsEven>
  INKVIS_HD Cell at(int axis, int cell) const {
    return kIsEven || tables[axis] == nullptr ? Cell{cell * kUnits, kUnits} : tables[axis][cell];
  }
};

/// The columns of a label's sums: six times what it has gained, in cubic units; twice its volume at rest, in voxels
/// times kUnits; and half of how fast it gains by pushing, likewise.
constexpr int kGained = 0, kAtRest = 1, kStiffness = 2;
using Weights = LabelSums<3>;

/// What a weighing sums beside the gain.
enum class Also { nothing, at_rest, stiffness };

/// Each triangle has one odd node, which accounts for it.
template <bool kIsEven, Also kAlso>
struct WeighLabels {
  static constexpr int kBlocks = kIsEven ? 8 : 6;
  NetView net;
  Scale scale;
  /// Null for all the odd nodes.
  const uint32_t* list;

  template <class Add>
  INKVIS_HD void operator()(uint64_t item, Add add) const {
    const uint64_t number = list != nullptr ? list[item] : net.evens + item;
    const Node node = net.nodes[number];
    const Site site = net.sites[number];
    look_ahead(net.nodes + number), look_ahead(net.sites + number), look_ahead(net.sites + node.next[4]);
    look_ahead(net.sites + node.next[3]), look_ahead(net.nodes + node.next[3]), look_ahead(net.nodes + node.next[4]);
    const Int3 cell = site.cell();
    const Scale::Cell own[] = {scale.at<kIsEven>(0, cell.x), scale.at<kIsEven>(1, cell.y),
                               scale.at<kIsEven>(2, cell.z)};
    const auto shift = [](uint64_t state, int axis, int width) {
      const int offset = Site::lane(state, axis) - Site::kVoxel;
      return kIsEven ? (offset + 2) >> 2 : static_cast<int>(int64_t{offset} * width >> 12);
    };
    static_assert(Site::kVoxel == 1 << 12 && Scale::kUnits == 1 << 10);
    const Int3 here{shift(site.state, 0, own[0].width), shift(site.state, 1, own[1].width),
                    shift(site.state, 2, own[2].width)};

    // For each link: its length at rest, and where it leads now.
    const uint32_t links = net.tables->patterns[node.pattern].links;
    int lengths[kCellFaces];
    Int3 ways[kCellFaces];
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      const int linked = static_cast<int>(links >> face & 1), step = (face & 1) * 2 - 1;
      const Scale::Cell there = scale.at<kIsEven>(face / 2, cell[face / 2] + (kIsEven ? step : step * linked));
      const uint64_t state = net.sites[node.across(face) & -linked].state;
      const auto along = [&](int axis) {
        return axis == face / 2 ? lengths[face] + shift(state, axis, there.width) : shift(state, axis, own[axis].width);
      };
      lengths[face] = there.middle - own[face / 2].middle;
      ways[face] = Int3{along(0), along(1), along(2)} - here;
    }

    // A closed surface's volume is the sum of its triangles' mean x times their areas as seen along x. On an even grid,
    // those areas fit in 32 bits.
    using Area = std::conditional_t<kIsEven, int32_t, int64_t>;
    const int64_t x = own[0].middle;
    const auto area_at_rest = [&](int edge) {
      return Area{lengths[first_face_of(edge)]} * lengths[second_face_of(edge)] * (edge < 4 ? 1 : 0);
    };
    // These two are for the label at the edge's low end, if its faces are on like sides of the cell.
    const auto gain_at = [&](int edge) {
      const Int3 a = ways[first_face_of(edge)], b = ways[second_face_of(edge)];
      const Area area = Area{a.y} * b.z - Area{a.z} * b.y;
      return static_cast<uint64_t>(3 * here.x + a.x + b.x) * area +
             static_cast<uint64_t>(3 * x) * (area - area_at_rest(edge));
    };
    const auto rest_at = [&](int edge) -> uint64_t {
      return kIsEven ? x * (area_at_rest(edge) >> 20) : x * (area_at_rest(edge) / Scale::kUnits) / Scale::kUnits;
    };
    const auto sign_at = [](int edge, uint32_t is_high) {
      return 1 - uint64_t{2} * ((first_face_of(edge) ^ second_face_of(edge) ^ is_high) & 1);
    };
    const auto credit = [&](uint32_t label, uint32_t corners, uint64_t gain, uint64_t rest) {
      add(label, kGained, gain);
      if (kAlso == Also::at_rest) add(label, kAtRest, rest);
      if (kAlso != Also::stiffness) return;
      const Float3 size = Int3{own[0].width, own[1].width, own[2].width}.as<float>() / Scale::kUnits;
      const Float3 normal = voxel_normal(corners, node.pins);
      add(label, kStiffness,
          static_cast<uint64_t>(dot(normal, normal) / 16 * size.x * size.y * size.z * Scale::kUnits));
    };

    if (takes_short_way(node)) {
      uint64_t gain = 0, rest = 0;
      for_each_edge(node.pattern, [&](int edge) {
        const uint64_t sign = sign_at(edge, node.corners >> high_corner_of(edge));
        gain += sign * gain_at(edge);
        rest += sign * rest_at(edge);
      });
      credit(node.labels[0], node.corners ^ 0xffU, 0 - gain, 0 - rest);
      return credit(node.labels[1], node.corners, gain, rest);
    }
    // Atomic additions are what a GPU waits for, so each label gets one.
    uint64_t gains[8] = {}, rests[4] = {};
    for_each_edge(node.pattern, [&](int edge) {
      const uint64_t gain = sign_at(edge, 0) * gain_at(edge);
      gains[low_corner_of(edge)] += gain;
      gains[high_corner_of(edge)] -= gain;
      if (edge < 4) rests[edge] = sign_at(edge, 0) * rest_at(edge);
    });
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      uint64_t gain = 0, rest = 0;
      INKVIS_UNROLL
      for (int corner = 0; corner < 8; ++corner) {
        if ((corners >> corner & 1) == 0) continue;
        gain += gains[corner];
        rest += corner % 2 == 0 ? rests[corner / 2] : 0 - rests[corner / 2];
      }
      credit(label, corners, gain, rest);
    });
  }
};

}  // namespace inkvis::labelling
