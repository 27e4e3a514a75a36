// A batch of nodes, field by field, and their parts.
// It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_LABELS_CPU_NODE_BATCH) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_LABELS_CPU_NODE_BATCH
#undef INKVIS_LABELS_CPU_NODE_BATCH
#else
#define INKVIS_LABELS_CPU_NODE_BATCH
#endif

#include <algorithm>
#include <utility>

#include "inkvis/labels/batches.hpp"
#include "inkvis/labels/cpu/lanes.hpp"
#include "inkvis/labels/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::labelling::HWY_NAMESPACE {

/// `i` is always the first node of a vector.
class NodeBatch {
 public:
  /// The second takes in those that fill up the last vector.
  size_t count, padded;
  const Site* sites;
  alignas(64) uint32_t shapes[kBatchNodes], labels[2][kBatchNodes];
  /// Twice `Node::across`, by which one instruction finds a state, or 0 where there is no link.
  uint32_t twice_across[kCellFaces][kBatchNodes];

  /// Takes the batch at `begin`.
  HWY_INLINE void take(const Node* nodes, const Site* all_sites, uint64_t begin, uint64_t end) {
    resize(end - begin);
    if (count == padded) return unpack(nodes + begin, all_sites + begin);
    std::copy_n(nodes + begin, count, copied_nodes_);
    std::copy_n(all_sites + begin, count, copied_sites_);
    unpack_copies();
  }

  /// Or that at the front of a list. The sites may be null.
  HWY_INLINE void take(const Node* nodes, const Site* all_sites, NodeList list) {
    resize(list.size());
    for (size_t k = 0, size = count; k < size; ++k) {
      copied_nodes_[k] = nodes[list[k]];
      if (all_sites != nullptr) copied_sites_[k] = all_sites[list[k]];
    }
    unpack_copies();
  }

  /// Asks for the memory of the vector that is a batch further on in the list.
  HWY_INLINE static void look_past(const Node* nodes, const Site* all_sites, NodeList list, size_t i) {
    for (size_t k = kBatchNodes + i; k < lesser(kBatchNodes + i + kWidth, list.size()); ++k) {
      look_ahead(nodes + list[k], 0);
      if (all_sites != nullptr) look_ahead(all_sites + list[k], 0);
    }
  }

  HWY_INLINE void gather_parts(size_t i, const CellParts* table) {
    INKVIS_UNROLL
    for (size_t k = 0; k < kWidth; ++k) parts_[i + k] = table[junction_patterns_[i + k]];
  }
  /// As CellParts, once they are gathered.
  HWY_INLINE auto parts(size_t i) const { return words_of(parts_ + i); }

 private:
  HWY_INLINE void resize(size_t size) { count = lesser(size, kBatchNodes), padded = divide_up(count, kWidth) * kWidth; }

  HWY_INLINE void unpack_copies() {
    for (size_t k = count; k < padded; ++k) copied_nodes_[k] = {{.corners = 0xff}}, copied_sites_[k] = {};
    unpack(copied_nodes_, copied_sites_);
  }

  HWY_INLINE void unpack(const Node* nodes, const Site* own_sites) {
    sites = own_sites;
    for (size_t i = 0, size = padded; i < size; i += kWidth) {
      const auto words = words_of(nodes + i);
      const Ints shape = words[0];
      store(shapes + i, shape);
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face) {
        const Ints next = face == 0 ? words[1] - ints(1) : words[face];
        store(twice_across[face] + i, hn::IfThenElseZero(has_any(shape, edges_of(face)), next + next));
      }
      store(labels[0] + i, words[6]), store(labels[1] + i, words[7]);
      store(junction_patterns_ + i, hn::IfThenElseZero(are_junctions(shape), shape & ints(kOpened - 1)));
    }
  }

  /// 0 for a node that is no junction, which then has no further parts.
  alignas(64) uint32_t junction_patterns_[kBatchNodes];
  CellParts parts_[kBatchNodes];
  Node copied_nodes_[kBatchNodes];
  Site copied_sites_[kBatchNodes];
};

/// Finds the parts that `for_each_part_but_first` does, in its order. No CPU could predict how many a node has, so a
/// vector's lanes take their further parts together, in turns, and those that have one are compacted.
class PartFinder {
 public:
  HWY_INLINE PartFinder(const NodeBatch& batch, const Node* beside, PartBatch& out) : batch_(batch), out_(out) {
    out.nodes = batch.padded, out.further = 0, out.beside = beside;
  }

  /// Lists the first and second labels, and returns the corners of the second.
  HWY_INLINE Ints begin(size_t i) {
    store(out_.labels + i, load(batch_.labels[1] + i));
    store(out_.labels + out_.nodes + i, load(batch_.labels[0] + i));
    const Ints shapes = load(batch_.shapes + i);
    return hn::IfThenElse(are_junctions(shapes), field(batch_.parts(i)[0], 0, 8), corners_of(shapes));
  }

  /// Calls `visit(corners, append)` for each turn, in which a lane that has no more parts has no corners.
  /// `append(list, values)` writes those of the other lanes at their parts' places in a list.
  template <class Visit>
  HWY_INLINE void for_each_further(size_t i, Visit visit) {
    const auto parts = batch_.parts(i);
    Ints faces = field(parts[0], 8, 8);
    size_t size = out_.further;
    const auto has_more = [&] { return !hn::AllFalse(Tag(), hn::Ne(faces, ints(0))); };
    const auto take_turn = [&] {
      const Ints taken = faces & hn::Neg(faces);
      Ints corners = ints(0), twice_source = ints(0);
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face) {
        const size_t byte = offsetof(CellParts, corners) + face;
        corners = add_if(has_bit(taken, face), corners, hn::ShiftRightSame(parts[byte / 4], 8 * (byte % 4)));
        twice_source = add_if(has_bit(taken, face), twice_source, load(batch_.twice_across[face] + i));
      }
      const Mask has_part = hn::Ne(faces, ints(0)), looks_down = has_any(taken, 0b010101);
      const Compression compress(has_part);
      const auto append = [&](auto* list, auto... words) { store(list + size, compress(words)...); };
      append(out_.sources, field(twice_source, 1, 31));
      append(out_.source_corners, hn::IfThenElse(looks_down, ints(0x80), ints(1)));
      visit(field(corners, 0, 8), append);
      size += hn::CountTrue(Tag(), has_part);
      faces = faces ^ taken;
    };
    if (!has_more()) return;
    take_turn();
    // The widest vectors need a second so often, that a test would cost more than it saves.
    if (kWidth == 16) take_turn();
    while (has_more()) take_turn();
    ask_for_labels(std::exchange(out_.further, size), size);
  }

 private:
  /// So many at a time that the loop seldom goes round again.
  HWY_INLINE void ask_for_labels(size_t part, size_t end) const {
    const Node* beside = out_.beside;
    store(out_.sources + end, ints(0));
    do {
      INKVIS_UNROLL
      for (size_t k = 0; k <= kWidth * 5 / 8; ++k) look_ahead(beside + out_.sources[part++], 0);
    } while (part < end);
  }

  const NodeBatch& batch_;
  PartBatch& out_;
};

}  // namespace inkvis::labelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
