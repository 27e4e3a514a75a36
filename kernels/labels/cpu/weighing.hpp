// Weighs a batch of odd nodes, which may first take a step of smoothing.
// It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_LABELS_CPU_WEIGHING) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_LABELS_CPU_WEIGHING
#undef INKVIS_LABELS_CPU_WEIGHING
#else
#define INKVIS_LABELS_CPU_WEIGHING
#endif

#include "inkvis/labels/cpu/fans.hpp"
#include "inkvis/labels/cpu/node_batch.hpp"
#include "inkvis/labels/cpu/relaxing.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::labelling::HWY_NAMESPACE {

template <class Terms>
class Weigher {
 public:
  HWY_INLINE Weigher(const NetView& net, NodeBatch& batch, Terms terms, TermBatch& out)
      : net_(net), batch_(batch), terms_(terms), out_(out), finder_(batch, net.nodes, out) {}

  /// The stages work on different vectors, so that none waits for another. `step` may be null, and `look_further(i)` is
  /// called for each vector.
  template <class LookFurther>
  HWY_INLINE void run(const RelaxStep* step, LookFurther look_further) {
    for (size_t i = 0, size = batch_.padded; i < size + 2 * kWidth; i += kWidth) {
      if (i < size) gather(i);
      if (step != nullptr && i >= kWidth && i - kWidth < size) relax(i - kWidth, step->weight);
      if (i < size) look_further(i);
      if (i >= 2 * kWidth) weigh(i - 2 * kWidth, step != nullptr);
    }
  }

  /// After a step.
  HWY_INLINE uint64_t state(size_t node) const { return moved_[node]; }

  /// Of the even node that is half so far on.
  HWY_INLINE static const uint64_t* state_at(const NetView& net, uint32_t twice) {
    return reinterpret_cast<const uint64_t*>(net.sites) + offsetof(Site, state) / sizeof(uint64_t) + twice;
  }

 private:
  using Gains = typename Terms::Gains;
  /// Enough vectors for all the stages.
  static constexpr size_t kRing = 4;

  HWY_INLINE void gather(size_t i) {
    batch_.gather_parts(i, net_.tables->parts);
    auto& states = gathered_[i / kWidth % kRing];
#pragma GCC unroll 4
    for (size_t k = 0; k < kWidth; ++k) {
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face) states[face][k] = *state_at(net_, batch_.twice_across[face][i + k]);
    }
  }

  HWY_INLINE auto states_across(size_t i) const {
    return [&states = gathered_[i / kWidth % kRing]](int face) { return words_of(states[face]); };
  }

  HWY_INLINE void relax(size_t i, float weight) {
    const auto site = words_of(batch_.sites + i);
    const States states = relaxed(load(batch_.shapes + i), {site[2], site[3]}, states_across(i), weight);
    store(moved_ + i, states[0], states[1]);
  }

  /// As `for_each_gain`.
  HWY_INLINE void weigh(size_t i, bool has_moved) {
    const auto site = words_of(batch_.sites + i);
    const Ints shapes = load(batch_.shapes + i), columns = field(site[0], 0, Site::kCellBits);
    Gains by_corner[8] = {}, of_left{};
    add_gains<Terms::kUnits>(columns, has_moved ? words_of(moved_ + i) : States{site[2], site[3]}, states_across(i),
                             by_corner);
    Ints left = ints(0xff);
    const auto split_off = [&](Ints corners, int lowest, int highest, auto put) {
      Gains gains{};
      INKVIS_UNROLL
      for (int corner = lowest; corner <= highest; ++corner) gains = gains.plus_at(corners, corner, by_corner[corner]);
      terms_.write({shapes, columns, corners}, gains, out_, put);
      left = left ^ corners, of_left = of_left.minus(gains);
    };
    const auto put_at = [](size_t entry) { return [=](auto* list, auto... words) { store(list + entry, words...); }; };
    const size_t nodes = batch_.padded;
    split_off(finder_.begin(i), 0, 7, put_at(i));
    finder_.for_each_further(i, [&](Ints corners, auto append) {
      split_off(corners, 1, 6, [&](auto* list, auto... words) { append(list + 2 * nodes, words...); });
    });
    terms_.write({shapes, columns, left}, of_left, out_, put_at(nodes + i));
  }

  NetView net_;
  NodeBatch& batch_;
  Terms terms_;
  TermBatch& out_;
  PartFinder finder_;
  alignas(64) uint64_t gathered_[kRing][kCellFaces][kWidth];
  alignas(64) uint64_t moved_[kBatchNodes];
};

template <class Terms>
HWY_INLINE void weigh_run(const NetView& net, const RelaxStep* step, uint64_t begin, uint64_t end, Terms terms,
                          TermBatch& out) {
  const Node* nodes = net.nodes + net.evens + begin;
  Site* sites = net.sites + net.evens + begin;
  NodeBatch batch;
  batch.take(nodes, sites, 0, end - begin);
  Weigher weigher(net, batch, terms, out);
  weigher.run(step, [&](size_t i) {
    if (batch.count < kBatchNodes) return;
    INKVIS_UNROLL
    for (size_t k = 0; k < kWidth; k += 4) {
      const Node* node = nodes + i + k;
      // A batch is unpacked all at once, so this must be more than a batch ahead.
      look_ahead(node, 4096), look_ahead(node + 2, 4096), look_ahead(sites + i + k);
      INKVIS_UNROLL
      for (int face = 3; face < kCellFaces; ++face) look_ahead(net.sites + node->across(face));
    }
  });
  if (step == nullptr) return;
  for (size_t k = 0, size = batch.count; k < size; ++k) sites[k].state = weigher.state(k);
}

HWY_FLATTEN inline void relax_and_weigh(const NetView& net, const RelaxStep& step, uint64_t begin, uint64_t end,
                                        TermBatch& out) {
  weigh_run(net, &step, begin, end, RoughTerms{}, out);
}

HWY_FLATTEN inline void weigh(const NetView& net, uint64_t begin, uint64_t end, Also also, TermBatch& out) {
  weigh_run(net, nullptr, begin, end, FineTerms{also}, out);
}

HWY_FLATTEN inline void weigh_listed(const NetView& net, NodeList odds, Also also, TermBatch& out) {
  const Node* nodes = net.nodes + net.evens;
  const Site* sites = net.sites + net.evens;
  NodeBatch batch;
  batch.take(nodes, sites, odds);
  Weigher weigher(net, batch, FineTerms{also}, out);
  // The neighbours of a list's nodes lie in no run, so each is asked for, this many nodes ahead.
  constexpr size_t kLead = 48;
  const auto look_across = [&](size_t begin, size_t end) {
    for (size_t k = begin; k < lesser(end, batch.padded); ++k) {
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face) look_ahead(weigher.state_at(net, batch.twice_across[face][k]), 0);
    }
  };
  look_across(0, kLead);
  weigher.run(nullptr, [&](size_t i) {
    look_across(i + kLead, i + kLead + kWidth);
    NodeBatch::look_past(nodes, sites, odds, i);
  });
}

}  // namespace inkvis::labelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
