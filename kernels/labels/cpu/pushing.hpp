// PushNode in lanes, and which nodes the pushes reach.
// It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_LABELS_CPU_PUSHING) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_LABELS_CPU_PUSHING
#undef INKVIS_LABELS_CPU_PUSHING
#else
#define INKVIS_LABELS_CPU_PUSHING
#endif

#include "inkvis/labels/cpu/node_batch.hpp"
#include "inkvis/labels/push_step.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::labelling::HWY_NAMESPACE {

/// The batch at the front of a list, with the corners and the push of each part.
class PushedBatch : public NodeBatch {
 public:
  /// The list counts from node `first`, as do the sites, which may be null.
  HWY_INLINE PushedBatch(const NetView& net, const float* by_label, uint64_t first, const Site* all_sites,
                         NodeList list) {
    const Node* nodes = net.nodes + first;
    take(nodes, all_sites, list);
    const size_t size = padded;
    for (size_t i = 0; i < size; i += kWidth) gather_parts(i, net.tables->parts);
    PartBatch found;
    PartFinder finder(*this, net.nodes + net.first_beside(first + list[0]), found);
    uint32_t places[kMostParts];
    for (size_t i = 0; i < size; i += kWidth) {
      look_past(nodes, all_sites, list, i);
      Ints taken = finder.begin(i);
      store(corners_ + kSeconds + i, taken);
      size_t place = kFurther + i;
      finder.for_each_further(i, [&](Ints corners, auto append) {
        append(places, hn::Iota(Tag(), place));
        store(corners_ + place, corners), store(pushes_ + place, ints(0));
        taken = taken | corners, place += kBatchNodes;
      });
      store(corners_ + i, taken ^ ints(0xff));
      ends_[i / kWidth] = place;
    }
    for (size_t k = 0; k < size; ++k)
      pushes_[k] = by_label[labels[0][k]], pushes_[kSeconds + k] = by_label[labels[1][k]];
    for (size_t part = 0; part < found.further; ++part) pushes_[places[part]] = by_label[found.further_label(part)];
  }

  /// Calls `visit(corners, pushes)` in PushNode's order, since sums of floats depend on that. A node that has fewer
  /// parts than others gets no corners and no push.
  template <class Visit>
  HWY_INLINE void for_each_part(size_t i, Visit visit) const {
    const auto visit_at = [&](size_t place) { visit(load(corners_ + place), hn::Load(FloatTag(), pushes_ + place)); };
    for (size_t place = kSeconds + i; place < ends_[i / kWidth]; place += kBatchNodes) visit_at(place);
    visit_at(i);
  }

 private:
  /// There is a row for the first labels, one for the second, and one for each turn of the further parts.
  static constexpr size_t kSeconds = kBatchNodes, kFurther = 2 * kBatchNodes;
  alignas(64) uint32_t corners_[8 * kBatchNodes];
  float pushes_[8 * kBatchNodes];
  /// For each vector, its place in the first row that it does not use.
  size_t ends_[kBatchNodes / kWidth];
};

HWY_FLATTEN inline void push(const NetView& net, const float* pushes, NodeList numbers) {
  const PushedBatch batch(net, pushes, 0, net.sites, numbers);
  uint64_t moved[kBatchNodes];
  for (size_t i = 0; i < batch.padded; i += kWidth) {
    const Ints shapes = load(batch.shapes + i);
    Floats sums[3] = {floats(0.0F), floats(0.0F), floats(0.0F)}, furthest = floats(kRetreat);
    batch.for_each_part(i, [&](Ints corners, Floats own) {
      furthest = hn::Max(furthest, own);
      const auto normals = voxel_normals(corners, shapes);
      INKVIS_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        sums[axis] = sums[axis] + floats(normals[axis]) * hn::IfThenElseZero(hn::Lt(own, floats(kRetreat)), own);
    });
    const auto site = words_of(batch.sites + i);
    const Floats kept = floats(kRetreat) / furthest;
    const auto along = [&](int axis) {
      const Floats before = floats(lane_of({site[2], site[3]}, axis) - ints(Site::kVoxel));
      return as_lane(floats(hn::ConvertTo(Tag(), before * kept)) + sums[axis], floats(Site::kMostOffset));
    };
    const States states = states_of(along(0), along(1), along(2), ints(0));
    store(moved + i, states[0], states[1]);
  }
  for (size_t k = 0, size = batch.count; k < size; ++k) net.sites[numbers[k]].state = moved[k];
}

HWY_FLATTEN inline void find_reach(const NetView& net, const float* pushes, uint64_t first, NodeList list,
                                   PushReach& out) {
  const PushedBatch batch(net, pushes, first, nullptr, list);
  uint32_t listed[kBatchNodes] = {};
  std::copy_n(list.begin(), batch.count, listed);
  size_t idle = 0, linked = 0;
  const auto append = [](uint32_t* to, size_t& size, Mask kept, Ints values) {
    store(to + size, Compression(kept)(values));
    size += hn::CountTrue(Tag(), kept);
  };
  for (size_t i = 0; i < batch.padded; i += kWidth) {
    Floats sum = floats(0.0F);
    batch.for_each_part(i, [&](Ints /*corners*/, Floats own) { sum = sum + own; });
    const Mask is_pushed = hn::RebindMask(Tag(), hn::Gt(sum, floats(0.0F)));
    append(out.idle, idle, hn::AndNot(is_pushed, hn::FirstN(Tag(), batch.count - i)), load(listed + i));
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      append(out.linked, linked, hn::And(is_pushed, has_any(load(batch.shapes + i), edges_of(face))),
             field(load(batch.twice_across[face] + i), 1, 31));
    }
  }
  out.idle_count = idle, out.linked_count = linked;
}

}  // namespace inkvis::labelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
