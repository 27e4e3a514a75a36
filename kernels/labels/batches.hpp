// Where a GPU gives each node a thread, a CPU takes a batch of nodes, and gives each a lane of its vectors. The results
// are the same.
#pragma once

#include <span>
#include "inkvis/core/assert.hpp"
#include "inkvis/labels/relax_step.hpp"

namespace inkvis::labelling {

/// Whole vectors of any width, and few enough for a batch to stay in the first cache. With a power of two, arrays of so
/// many would share its sets.
inline constexpr size_t kBatchNodes = 112;
/// With room to write a whole vector at the end.
inline constexpr size_t kMostParts = 8 * kBatchNodes + 16;

/// The labels of a batch's parts, with an entry for each. Node `i` has entry `i` for its second label, and entry
/// `nodes + i` for its first. The further parts of junctions follow.
struct PartBatch {
  /// With those that fill up the last vector, which have no wall, and only the background's label.
  size_t nodes;
  size_t further;
  /// The nodes of the other parity.
  const Node* beside;
  alignas(64) uint32_t labels[2 * kBatchNodes];
  /// For each further part, which of `beside` has its label, and a bit for the corner: 0 or 7.
  uint32_t sources[kMostParts], source_corners[kMostParts];

  /// As Node::label_at, where GCC would branch on the corner.
  uint32_t further_label(size_t part) const {
    const Node& source = beside[sources[part]];
    const uint32_t corners = source.corners, higher = corners | ((corners - 1) >> 24 & 0x80);
    return source.labels[(higher & source_corners[part]) != 0 ? 1 : 0];
  }

  /// Calls `visit(label, entry)`. Nodes side by side often have one label, and an addition to its sum would wait for
  /// the one before, so it takes four stretches in turn. The further parts come last, once their labels have arrived.
  template <class Visit>
  void for_each(Visit visit) const {
    const size_t count = nodes, stretch = count / 2;
    for (size_t i = 0; i < stretch; ++i) {
      for (const size_t entry : {i, stretch + i, 2 * stretch + i, 3 * stretch + i}) visit(labels[entry], entry);
    }
    for (size_t entry = 4 * stretch; entry < 2 * count; ++entry) visit(labels[entry], entry);
    for (size_t part = 0, end = further; part < end; ++part) visit(further_label(part), 2 * count + part);
  }
};

/// What a weighing sums beside the gain.
enum class Also { nothing, at_rest, stiffness };

/// What the parts of some odd nodes add to their labels' sums.
struct TermBatch : PartBatch {
  /// In steering, `Tally::term`. Otherwise the gain, from FineFans.
  alignas(64) uint64_t terms[kMostParts];
  /// The column times `walls_facing_x`, or for the stiffness the square of the voxel normal's length.
  int32_t also[kMostParts];
};

/// How far the labels that have a push reach from some nodes.
struct PushReach {
  size_t idle_count, linked_count;
  /// The nodes that have no such label, as they were listed.
  uint32_t idle[kMostParts];
  /// Those that the others are linked to, with repeats, counted from the first of their parity.
  uint32_t linked[kMostParts];
};

/// Nodes of one parity. A stage takes the batch at the front, and asks for the memory of the next.
using NodeList = std::span<const uint32_t>;

/// Calls `visit(rest of the list)` for each batch.
template <class Visit>
void for_each_batch(NodeList list, Visit visit) {
  for (size_t place = 0; place < list.size(); place += kBatchNodes) visit(list.subspan(place));
}

struct BatchStages {
  /// These three count from the first odd node, and take the batch at `begin`. The step may have no pressures.
  void (*relax_and_weigh)(const NetView& net, const RelaxStep& step, uint64_t begin, uint64_t end, TermBatch& out);
  void (*weigh)(const NetView& net, uint64_t begin, uint64_t end, Also also, TermBatch& out);
  void (*weigh_listed)(const NetView& net, NodeList odds, Also also, TermBatch& out);
  /// As PushNode.
  void (*push)(const NetView& net, const float* pushes, NodeList numbers);
  /// The list counts from node `first`. No push may be below 0.
  void (*find_reach)(const NetView& net, const float* pushes, uint64_t first, NodeList list, PushReach& out);
};

#if INKVIS_WITH_CPU
/// For the best instructions that this processor has.
BatchStages batch_stages();
#else
inline BatchStages batch_stages() { assertion_failed("the build has the CPU back end", __FILE__, __LINE__); }
#endif

}  // namespace inkvis::labelling
