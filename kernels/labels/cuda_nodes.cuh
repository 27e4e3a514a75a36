// The kernels that only a GPU has for classifying cells and making nodes.
#pragma once

#include "inkvis/labels/net_builder.hpp"

namespace inkvis::labelling {

/// A warp takes one word in each of some rows, and keeps what one row shares with the next.
template <class T>
struct ClassifyByWarps {
  static constexpr int kRows = 16;
  static constexpr int kBlocks = 8;
  Voxels<T> voxels;
  CellWords cells;
  /// The same, with a row for each kRows.
  CellWords strips;

  __device__ void operator()(uint64_t item) const {
    const Int3 strip = strips.first_cell_of(item / 32);
    const int lane = static_cast<int>(item % 32), x = strip.x + lane, first_row = strip.y * kRows, z = strip.z;
    // The label of a cell's face, or this if it has several.
    constexpr uint32_t kMixed = ~0U;
    // Without branches, the loads of all the rows are under way at once. What lies outside is read from the nearest
    // voxel, and masked.
    const Extent extent = voxels.extent;
    const auto nearest = [](int index, int size) { return lesser(greater(index, 0), size - 1); };
    const auto mask = [](int index, int size) {
      return static_cast<uint32_t>(index) < static_cast<uint32_t>(size) ? ~0U : 0U;
    };
    const T* columns[4];
    uint32_t masks[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      columns[i] = voxels.address(nearest(x - i % 2, extent.x), 0, nearest(z - i / 2, extent.z));
      masks[i] = mask(x - i % 2, extent.x) & mask(z - i / 2, extent.z);
    }
    const auto face_at = [&](int y) {
      const int64_t row = nearest(y, extent.y) * voxels.row;
      const auto voxel = [&](int i) { return read_only(columns[i] + row) & masks[i]; };
      const uint32_t a = voxel(0), differences = (a ^ voxel(1)) | (a ^ voxel(2)) | (a ^ voxel(3));
      return (differences == 0 ? a : kMixed) & mask(y, extent.y);
    };
    uint32_t before = face_at(first_row - 1), own = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const uint32_t face = face_at(first_row + row);
      const uint32_t active = __ballot_sync(~0U, face != before || face == kMixed);
      if (row == lane) own = active;
      before = face;
    }
    if (lane < kRows && first_row + lane < cells.rows)
      cells.words[cells.number_of({x, first_row + lane, z})].active = own;
  }
};

/// A GPU first lists the cells, so that each node can have a thread. A warp reads 32 words, and then takes them in turn
/// with a lane for each cell, so that it writes whole lines.
struct ListSites {
  CellWords cells;
  uint64_t first_word, end_word;
  Site* sites[2];
  /// Of the first of `sites`.
  uint32_t first_numbers[2];

  __device__ void operator()(uint64_t item) const {
    const uint32_t lane = item % 32;
    const CellWord own = first_word + item < end_word ? cells.words[first_word + item] : CellWord{};
    const Int3 own_cell = cells.first_cell_of(first_word + item);
    const uint32_t own_evens = CellWords::of_parity(own_cell, 0);
    for (uint32_t left = __ballot_sync(~0U, own.active != 0); left != 0; left &= left - 1) {
      const auto from_word = [word = lowest_bit(left)](auto value) { return __shfl_sync(~0U, value, word); };
      const uint32_t active = from_word(own.active), evens = from_word(own_evens);
      const uint32_t first_even = from_word(own.first[0] - first_numbers[0]);
      const uint32_t first_odd = from_word(own.first[1] - first_numbers[1]);
      const uint64_t cell = from_word(Site::packed(own_cell)) + lane;
      const bool is_even = (evens >> lane & 1) != 0;
      Site* first = is_even ? sites[0] + first_even : sites[1] + first_odd;
      if ((active >> lane & 1) != 0)
        first[count_ones(active & (is_even ? evens : ~evens) & bits_below(lane))] = {cell, 0};
    }
  }
};

template <class T>
struct MakeNode : NodeMaker<T> {
  static constexpr int kBlocks = 10;

  /// Returns a bit for each corner with the higher of two labels, or 0 if there are more, and sets Node::labels.
  INKVIS_HD static uint32_t sort_out(const uint32_t (&labels)[8], uint32_t (&kept)[2]) {
    uint32_t lowest = labels[0], highest = lowest, corners = 0, others = 0;
    INKVIS_UNROLL
    for (const uint32_t label : labels) lowest = lesser(lowest, label), highest = greater(highest, label);
    INKVIS_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      corners |= (labels[corner] == highest ? 1U : 0U) << corner;
      others |= (labels[corner] != lowest ? 1U : 0U) << corner;
    }
    kept[0] = others == corners ? lowest : labels[0];
    kept[1] = others == corners ? highest : labels[7];
    return others == corners ? corners : 0;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const Int3 cell = this->net.sites[number].cell();
    uint32_t labels[8];
    this->voxels.read_cell(cell, labels);
    const uint32_t pattern = crossed_edges([&](int corner) { return labels[corner]; });
    const uint32_t links = this->net.tables->patterns[pattern].links;
    const auto across = [&](int face) {
      return this->cells.node_at(cell + step_across(face), number < this->net.evens ? 1 : 0);
    };
    Node node{};
    node.next[0] = (links & 2) != 0 ? across(1) : (links & 1) != 0 ? across(0) + 1 : 0;
    INKVIS_UNROLL
    for (int face = 2; face < kCellFaces; ++face) {
      if ((links >> face & 1) != 0) node.next[face - 1] = across(face);
    }
    const uint32_t corners = sort_out(labels, node.labels);
    this->net.sites[number] = this->complete(node, cell, this->pins_of(cell), corners, pattern);
    this->net.nodes[number] = node;
  }
};

}  // namespace inkvis::labelling
