// Each label's volume in a surface net, summed exactly. Only .cu files may include this.
#pragma once

#include "inkvis/labels/label_sums.hpp"
#include "inkvis/labels/net.hpp"

namespace inkvis::labelling {

/// Calls `visit(label, a bit for each corner that has it)` for each of a node's labels.
template <class Visit>
INKVIS_HD void for_each_label(const NetView& net, uint64_t number, const Node& node, Visit visit) {
  if (!node.is_junction()) {
    visit(node.labels[0], node.corners ^ 0xffU);
    return visit(node.labels[1], node.corners);
  }
  uint32_t labels[8], seen = 0;
  net.labels_of(number, node, labels);
  INKVIS_UNROLL
  for (int first = 0; first < 8; ++first) {
    if ((seen >> first & 1) != 0) continue;
    uint32_t corners = 0;
    INKVIS_UNROLL
    for (int corner = first; corner < 8; ++corner) corners |= (labels[corner] == labels[first] ? 1U : 0U) << corner;
    seen |= corners;
    visit(labels[first], corners);
  }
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

/// Each triangle has one odd node, which accounts for it.
template <bool kIsEven>
struct WeighLabels {
  NetView net;
  Scale scale;
  /// Null for all the odd nodes. Only with a list is the stiffness summed.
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
      return kIsEven ? offset >> 2 : static_cast<int>(int64_t{offset} * width >> 12);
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

    // A closed surface's volume is the sum of its triangles' mean x times their areas as seen along x.
    uint32_t labels[8];
    if (node.is_junction()) net.labels_of(number, node, labels);
    uint64_t higher_gain = 0, higher_rest = 0;
    const auto credit = [&](uint32_t inner, uint32_t outer, uint64_t gain, uint64_t rest) {
      add(inner, kGained, gain), add(inner, kAtRest, rest);
      add(outer, kGained, 0 - gain), add(outer, kAtRest, 0 - rest);
    };
    for_each_edge(node.pattern, [&](int edge) {
      const int first = first_face_of(edge), second = second_face_of(edge);
      const Int3 a = ways[first], b = ways[second];
      const int64_t x = own[0].middle, area_at_rest = int64_t{lengths[first]} * lengths[second] * (edge < 4 ? 1 : 0);
      const uint64_t gain =
          static_cast<uint64_t>(3 * (x + here.x) + a.x + b.x) * (int64_t{a.y} * b.z - int64_t{a.z} * b.y) -
          static_cast<uint64_t>(3 * x) * area_at_rest;
      const uint64_t rest = kIsEven ? x * (area_at_rest >> 20) : x * (area_at_rest / Scale::kUnits) / Scale::kUnits;
      const uint64_t sign = 1 - uint64_t{2} * ((first ^ second ^ (node.corners >> high_corner_of(edge))) & 1);
      if (node.is_junction())
        return credit(labels[low_corner_of(edge)], labels[high_corner_of(edge)], sign * gain, sign * rest);
      higher_gain += sign * gain;
      higher_rest += sign * rest;
    });
    credit(node.labels[1], node.labels[0], higher_gain, higher_rest);

    if (list == nullptr) return;
    const Float3 size = Int3{own[0].width, own[1].width, own[2].width}.as<float>() / Scale::kUnits;
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      const Float3 normal = voxel_normal(corners, node.pins);
      add(label, kStiffness,
          static_cast<uint64_t>(dot(normal, normal) / 16 * size.x * size.y * size.z * Scale::kUnits));
    });
  }
};

}  // namespace inkvis::labelling
