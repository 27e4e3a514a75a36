// Each label's volume in a surface net, summed exactly. Only .cu files may include this.
#pragma once

#include <span>
#include "inkvis/labels/batches.hpp"
#include "inkvis/labels/fan.hpp"
#include "inkvis/labels/label_sums.hpp"

namespace inkvis::labelling {

/// Where nodes lie, in whole numbers, so that volumes add up exactly.
struct Scale {
  /// To the mean voxel along each axis.
  static constexpr int kUnits = FineFans::kUnits;
  struct alignas(8) Cell {
    int32_t middle, width;
  };
  /// Null for an even axis.
  const Cell* tables[3];

  INKVIS_HD Cell at(int axis, int cell) const {
    return tables[axis] == nullptr ? Cell{cell * kUnits, kUnits} : tables[axis][cell];
  }
};

/// The columns of a label's sums: six times what it has gained, in cubic units; twice its volume at rest, in voxels
/// times kUnits; and half of how fast it gains by pushing, likewise.
constexpr int kGained = 0, kAtRest = 1, kStiffness = 2;
using Weights = LabelSums<3>;

/// An item is an odd node.
template <bool kIsEven, Also kAlso>
struct WeighLabels {
  static constexpr int kBlocks = kIsEven ? 8 : 6;
  NetView net;
  Scale scale;

  template <class Add>
  INKVIS_HD void operator()(uint64_t odd, Add add) const {
    const uint64_t number = net.evens + odd;
    const Node node = net.nodes[number];
    const Site site = net.sites[number];
    for_each_gain(net, number, node, fan_round(node, site), [&](uint32_t label, uint32_t corners, uint64_t gain) {
      credit(site.cell(), node.pins, label, corners, gain, add);
    });
  }

  template <class Add>
    requires kIsEven
  void run(uint64_t begin, uint64_t end, Add add) const {
    TermBatch batch;
    for (; begin < end; begin += kBatchNodes) {
      batch_stages().weigh(net, begin, end, kAlso, batch);
      credit(batch, add);
    }
  }

  template <class Add>
    requires kIsEven
  void run_on(std::span<const uint32_t> odds, Add add) const {
    TermBatch batch;
    for_each_batch(odds, [&](NodeList list) {
      batch_stages().weigh_listed(net, list, kAlso, batch);
      credit(batch, add);
    });
  }

 private:
  INKVIS_HD auto fan_round(const Node& node, const Site& site) const {
    const uint32_t links = net.tables->patterns[node.pattern].links;
    const auto state_across = [&](int face) { return net.sites[node.across(face) & (0 - (links >> face & 1))].state; };
    const Int3 cell = site.cell();
    if constexpr (kIsEven) {
      return FineFans::round(cell.x, Site::halves(site.state),
                             [&](int face) { return Site::halves(state_across(face)); });
    } else {
      const Scale::Cell own[] = {scale.at(0, cell.x), scale.at(1, cell.y), scale.at(2, cell.z)};
      const auto shift = [](uint64_t state, int axis, int width) {
        static_assert(Site::kVoxel == 1 << 12);
        return static_cast<int>(int64_t{Site::lane(state, axis) - Site::kVoxel} * width >> 12);
      };
      const Int3 here{shift(site.state, 0, own[0].width), shift(site.state, 1, own[1].width),
                      shift(site.state, 2, own[2].width)};
      Fan<int64_t, uint64_t> fan{own[0].middle, here.x};
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face) {
        const int axis = face / 2, linked = static_cast<int>(links >> face & 1);
        const Scale::Cell there = scale.at(axis, cell[axis] + step_across(face)[axis] * linked);
        const uint64_t state = state_across(face);
        fan.lengths[face] = there.middle - own[axis].middle;
        const auto along = [&](int i) {
          return i == axis ? fan.lengths[face] + shift(state, i, there.width) : shift(state, i, own[i].width);
        };
        fan.ways[face] = Int3{along(0), along(1), along(2)} - here;
      }
      return fan;
    }
  }

  /// Of the walls across x that a label has at a node.
  INKVIS_HD uint64_t at_rest(Int3 cell, uint32_t corners) const {
    if (kIsEven) return int64_t{cell.x} * Scale::kUnits * walls_facing_x(corners);
    const auto to_next = [&](int axis, int side) {
      return std::abs(scale.at(axis, cell[axis] + 2 * side - 1).middle - scale.at(axis, cell[axis]).middle);
    };
    uint64_t sum = 0;
    INKVIS_UNROLL
    for (int edge = 0; edge < 4; ++edge) {
      const int walls = walls_facing_x(corners & 3 << 2 * edge);
      if (walls == 0) continue;
      const int64_t area = int64_t{to_next(1, edge % 2)} * to_next(2, edge / 2) / Scale::kUnits;
      sum += walls * (scale.at(0, cell.x).middle * area / Scale::kUnits);
    }
    return sum;
  }

  template <class Add>
  void credit(const TermBatch& batch, Add add) const {
    batch.for_each([&](uint32_t label, size_t i) {
      add(label, kGained, batch.terms[i]);
      if (kAlso == Also::at_rest) add(label, kAtRest, int64_t{batch.also[i]} * Scale::kUnits);
      if (kAlso == Also::stiffness) add(label, kStiffness, batch.also[i] * (Scale::kUnits / 16));
    });
  }

  template <class Add>
  INKVIS_HD void credit(Int3 cell, uint32_t pins, uint32_t label, uint32_t corners, uint64_t gain, Add add) const {
    add(label, kGained, gain);
    if (kAlso == Also::at_rest) add(label, kAtRest, at_rest(cell, corners));
    if (kAlso != Also::stiffness) return;
    const auto width = [&](int axis) {
      return kIsEven ? 1 : static_cast<float>(scale.at(axis, cell[axis]).width) / Scale::kUnits;
    };
    const Float3 normal = voxel_normal(corners, pins);
    add(label, kStiffness,
        static_cast<uint64_t>(dot(normal, normal) / 16 * width(0) * width(1) * width(2) * Scale::kUnits));
  }
};

}  // namespace inkvis::labelling
