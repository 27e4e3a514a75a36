// The stages that the CPU does in its own way, with vectors: classifying cells and making nodes.
#include <algorithm>
#include <cstring>

#include "inkvis/labels/net_builder.hpp"
#include "inkvis/labels/wide.hpp"

namespace inkvis::labelling {
namespace {

/// From eight bytes that are each 0 or 1.
uint32_t gather_bits(uint64_t bytes) { return static_cast<uint32_t>(bytes * 0x0102040810204080ULL >> 56); }

/// The four rows of 33 voxels round a word's cells.
template <class T>
class VoxelRows {
 public:
  VoxelRows(const Voxels<T>& voxels, Int3 cell) {
    for (int i = 0; i < 4; ++i) {
      const int y = cell.y - 1 + (i & 1), z = cell.z - 1 + (i >> 1);
      const int from = cell.x == 0 ? 1 : 0, to = voxels.has_row(y, z) ? lesser(33, voxels.extent.x + 1 - cell.x) : 0;
      rows_[i] = from == 0 && to == 33 ? voxels.address(cell.x - 1, y, z) : padded_[i];
      if (rows_[i] != padded_[i]) continue;
      padded_[i][0] = 0;
      std::fill(padded_[i] + to, padded_[i] + 33, T{});
      if (to > from) std::copy_n(voxels.address(cell.x - 1 + from, y, z), to - from, padded_[i] + from);
    }
  }
  VoxelRows(const VoxelRows&) = delete;
  VoxelRows& operator=(const VoxelRows&) = delete;

  T at(uint32_t x, int corner) const { return rows_[corner / 2][size_t{x} + corner % 2]; }

 private:
  T padded_[4][33];
  const T* rows_[4];
};

/// An item is a row of cells. Its voxels are compared in long runs, apart from the cells at its two ends.
template <class T>
struct ClassifyRow {
  static constexpr int kRunWords = 16;
  Voxels<T> voxels;
  CellWords cells;

  void operator()(uint64_t row) const {
    static constexpr T kOutside[32 * kRunWords + 1] = {};
    CellWord* words = cells.words + row * cells.row_words;
    const Int3 cell = cells.first_cell_of(row * cells.row_words);
    const int width = voxels.extent.x;
    for (int word = 0; word < cells.row_words; word += kRunWords) {
      // The cells from `begin` up to `end` have all their columns in the box.
      const int first = 32 * word, begin = greater(first, 1), end = lesser(first + 32 * kRunWords, width);
      const T* rows[4];
      for (int i = 0; i < 4; ++i) {
        const int y = cell.y - 1 + (i & 1), z = cell.z - 1 + (i >> 1);
        rows[i] = voxels.has_row(y, z) ? voxels.address(begin - 1, y, z) : kOutside;
      }
      uint8_t mixed[32 * kRunWords] = {};
      for (int x = 0; x < end - begin; ++x) {
        T differences = 0;
        INKVIS_UNROLL
        for (int i = 1; i < 8; ++i) differences |= rows[0][x] ^ rows[i / 2][x + i % 2];
        mixed[begin - first + x] = differences != 0 ? 1 : 0;
      }
      const auto has_label = [&](int x) { return (rows[0][x] | rows[1][x] | rows[2][x] | rows[3][x]) != 0 ? 1 : 0; };
      if (first == 0) mixed[0] = has_label(0);
      if (width < first + 32 * kRunWords) mixed[width - first] = has_label(width - begin);
      for (int i = 0; i < lesser(kRunWords, cells.row_words - word); ++i) {
        uint64_t eights[4];
        std::memcpy(eights, mixed + std::ptrdiff_t{32} * i, sizeof eights);
        words[word + i].active = gather_bits(eights[0]) | gather_bits(eights[1]) << 8 | gather_bits(eights[2]) << 16 |
                                 gather_bits(eights[3]) << 24;
      }
    }
  }
};

/// What MakeNode works out from a cell's labels, for all of a word's cells. The loop has no branch, and so runs in
/// vectors.
template <class T>
struct WordShapes {
  T labels[2][32];
  uint16_t patterns[32];
  T corners[32];

  explicit WordShapes(const VoxelRows<T>& rows) {
    for (int x = 0; x < 32; ++x) {
      T own[8], lowest = rows.at(x, 0), highest = lowest, higher = 0, others = 0;
      INKVIS_UNROLL
      for (int i = 0; i < 8; ++i)
        own[i] = rows.at(x, i), lowest = lesser(lowest, own[i]), highest = greater(highest, own[i]);
      INKVIS_UNROLL
      for (int i = 0; i < 8; ++i) {
        higher |= static_cast<T>(own[i] == highest ? 1 << i : 0);
        others |= static_cast<T>(own[i] == lowest ? 0 : 1 << i);
      }
      uint16_t edges = 0;
      INKVIS_UNROLL
      for (int edge = 0; edge < kCellEdges; ++edge)
        edges |= static_cast<uint16_t>(own[low_corner_of(edge)] == own[high_corner_of(edge)] ? 0 : 1 << edge);
      patterns[x] = edges;
      labels[0][x] = others == higher ? lowest : own[0];
      labels[1][x] = others == higher ? highest : own[7];
      corners[x] = others == higher ? higher : 0;
    }
  }
};

/// The words round it are looked up once for all its nodes.
template <class T>
struct MakeNodesOfWord : NodeMaker<T> {
  uint64_t first_word;
  /// What takes the number of a node of each parity to its place in the net.
  uint64_t shifts[2];

  void operator()(uint64_t item) const {
    const CellWords& all = this->cells;
    const CellWord* own = all.words + first_word + item;
    if (own->active == 0) return;
    const Int3 first = all.first_cell_of(first_word + item);
    const Extent extent = this->voxels.extent;
    // No link leads out of the box, so any word will do there.
    const CellWord* beside[] = {
        own, first.y > 0 ? own - all.row_words : own, first.y < extent.y ? own + all.row_words : own,
        first.z > 0 ? own - all.layer_words() : own, first.z < extent.z ? own + all.layer_words() : own};
    const WordShapes<T> shapes(VoxelRows<T>(this->voxels, first));
    const uint32_t even = CellWords::of_parity(first, 0), row_pins = this->pins_of(first) & 6;
    for (uint32_t left = own->active; left != 0; left &= left - 1) {
      const uint32_t x = lowest_bit(left), other = even >> x & 1, parity = other ^ 1, before = bits_below(x);
      const Int3 cell{first.x + static_cast<int>(x), first.y, first.z};
      const uint32_t column = 0x55555555U << (x & 1) & before;
      const uint64_t number = shifts[parity] + own->first[parity] + count_ones(own->active & column);
      look_ahead(this->net.nodes + number), look_ahead(this->net.sites + number);
      Node node;
      node.next[0] = own->first[other] + count_ones(own->active & (before ^ column));
      INKVIS_UNROLL
      for (int i = 1; i < kCellFaces - 1; ++i)
        node.next[i] = beside[i]->first[other] + count_ones(beside[i]->active & column);
      node.labels[0] = shapes.labels[0][x];
      node.labels[1] = shapes.labels[1][x];
      this->net.sites[number] =
          this->complete(node, cell, row_pins | (this->pins_of(cell) & 1), shapes.corners[x], shapes.patterns[x]);
      this->net.nodes[number] = node;
    }
  }
};

template <class Body>
void run_widely(Device& device, uint64_t count, const Body& body) {
  device.parallel_for(count, [&](uint64_t begin, uint64_t end) { wide(body).run(begin, end); });
}

}  // namespace

template <class T>
void classify_on_host(Device& device, const Voxels<T>& voxels, const CellWords& cells, int layers) {
  run_widely(device, static_cast<uint64_t>(cells.rows) * layers, ClassifyRow<T>{voxels, cells});
}

template <class T>
void make_nodes_on_host(Device& device, const NodeMaker<T>& maker, uint64_t begin, uint64_t end,
                        const uint64_t (&earlier)[2]) {
  run_widely(device, end - begin, MakeNodesOfWord<T>{maker, begin, {0 - earlier[0], maker.net.evens - earlier[1]}});
}

template void classify_on_host(Device&, const Voxels<uint8_t>&, const CellWords&, int);
template void classify_on_host(Device&, const Voxels<uint16_t>&, const CellWords&, int);
template void classify_on_host(Device&, const Voxels<uint32_t>&, const CellWords&, int);
template void make_nodes_on_host(Device&, const NodeMaker<uint8_t>&, uint64_t, uint64_t, const uint64_t (&)[2]);
template void make_nodes_on_host(Device&, const NodeMaker<uint16_t>&, uint64_t, uint64_t, const uint64_t (&)[2]);
template void make_nodes_on_host(Device&, const NodeMaker<uint32_t>&, uint64_t, uint64_t, const uint64_t (&)[2]);

}  // namespace inkvis::labelling
