// Nearly all that smoothing does to a label's volume is done two steps before the end. So that step also weighs the
// labels, roughly, and each gets the pressure that undoes its gain in the last two, which go over the net anyway.
#include "inkvis/labels/steering.hpp"

#include "inkvis/labels/account.hpp"
#include "inkvis/labels/tally.hpp"

namespace inkvis::labelling {
namespace {

/// Over few nodes a mean is unsure, and is drawn toward nothing.
INKVIS_HD float mean_over(uint32_t nodes, int32_t sum) {
  return static_cast<float>(sum) / (static_cast<float>(nodes) + 2);
}

/// An item is an odd node.
struct StepAndWeigh {
  static constexpr int kBlocks = 10;
  NetView net;
  RelaxStep step;

  template <class Add>
  INKVIS_HD void operator()(uint64_t odd, Add add) const {
    const Node node = step.nodes[odd];
    const int column = step.sites[odd].cell().x;
    const uint32_t links = net.tables->patterns[node.pattern].links;
    uint64_t states[kCellFaces], sum = 0;
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      states[face] = (links >> face & 1) != 0 ? read_only(&step.beside[node.across(face)].state) : 0;
      sum += (node.follows >> face & 1) != 0 ? states[face] : 0;
    }
    const auto fan = RoughFans::round(column, Site::halves(step.move(odd, node, sum)),
                                      [&](int face) { return Site::halves(states[face]); });
    for_each_gain(net, net.evens + odd, node, fan, [&](uint32_t label, uint32_t corners, uint32_t gain) {
      add(label, 0, Tally::term(feels_pressure(node), column, corners, gain));
    });
  }

  template <class Add>
  void run(uint64_t begin, uint64_t end, Add add) const {
    TermBatch batch;
    for (; begin < end; begin += kBatchNodes) {
      batch_stages().relax_and_weigh(net, step, begin, end, batch);
      batch.for_each([&](uint32_t label, size_t i) { add(label, 0, batch.terms[i]); });
    }
  }
};

/// In the state's units.
constexpr float kMostPressure = 0.2F * Site::kVoxel;

/// Finds the pressure that each label would need if its neighbours had none.
struct FindNeeds {
  const int64_t* sums;
  Account* accounts;
  float* needs;

  INKVIS_HD void operator()(uint64_t label) const {
    /// The voxels that a label gains in two steps, for each odd node and each voxel of pressure, as fitted on grains.
    constexpr float kResponse = 1.68F;
    constexpr int64_t kUnits = Scale::kUnits;
    const auto tally = reinterpret_bits<Tally>(sums[label]);
    const int gain = tally.voxels < Tally::kSmall ? tally.gain : 0;
    accounts[label] = {gain * kUnits * kUnits * kUnits / 2, 2 * kUnits * tally.voxels, 0, 0, 0, false, true};
    needs[label] =
        quick_clamp(mean_over(tally.nodes, -gain) * (Site::kVoxel / kResponse / 12), -kMostPressure, kMostPressure);
  }
};

/// Sums the needs on the other sides of each label's walls, at a sample of the odd nodes. A word's low half counts
/// those.
struct SumOpposing {
  /// The nodes are taken so many in a row, once in each run. With shorter rows, a CPU would fetch most of the nodes
  /// that are left out. Longer ones miss too many walls.
  static constexpr uint64_t kRow = 64, kRun = 4 * kRow;
  const Node* odd_nodes;
  const float* needs;

  template <class Add>
  INKVIS_HD void operator()(uint64_t item, Add add) const {
    take(row(item / kRow)[item % kRow], add);
  }

  template <class Add>
  void run(uint64_t begin, uint64_t end, Add add) const {
    for (uint64_t item = begin; item < end;) {
      const Node *own = row(item / kRow), *later = row(item / kRow + 3);
      for (const uint64_t last = lesser(end, (item / kRow + 1) * kRow); item < last; ++item)
        look_ahead(later + item % kRow, 0), take(own[item % kRow], add);
    }
  }

  INKVIS_HD const Node* row(uint64_t run) const {
    return odd_nodes + run * kRun + scramble(run) % (kRun / kRow) * kRow;
  }

  template <class Add>
  INKVIS_HD void take(const Node node, Add add) const {
    const uint64_t mask = feels_pressure(node) ? ~uint64_t{0} : 0;
    INKVIS_UNROLL
    for (int side = 0; side < 2; ++side) {
      const auto need = static_cast<uint64_t>(static_cast<int64_t>(needs[node.labels[1 - side]]));
      add(node.labels[side], 0, (need << 32 | 1) & mask);
    }
  }
};

/// One damped Jacobi step toward the pressures that exceed their neighbours' by what each label needs.
struct Balance {
  const int64_t* opposing;
  const Account* accounts;
  const float* needs;
  float* pressures;

  INKVIS_HD void operator()(uint64_t label) const {
    constexpr float kDamping = 0.8F;
    const Account& account = accounts[label];
    // A collapsed label waits for restoring, and its neighbours keep what it will then take from them.
    const float own = account.has_collapsed() ? 0 : needs[label];
    const float others = mean_over(static_cast<uint32_t>(opposing[label]), static_cast<int32_t>(opposing[label] >> 32));
    // A large one gives way, as the background does.
    pressures[label] = account.voxels() < Tally::kSmall ? own + kDamping * others : 0;
  }
};

}  // namespace

bool is_worth_steering(const NetView& net, const WallRequest& request) {
  /// About those of a grain that is just small.
  constexpr uint64_t kMostNodesForEachLabel = 4000;
  return request.geometry.is_even() && net.size() < kMostNodesForEachLabel * request.highest;
}

const float* step_and_steer(Device& device, const NetView& net, const RelaxStep& step, uint32_t highest,
                            LabelTables& tables) {
  const uint64_t labels = highest + uint64_t{1}, taken = net.odds / SumOpposing::kRun * SumOpposing::kRow;
  auto* accounts = tables.accounts.reserve_for<Account>(labels);
  auto* needs = tables.needs.reserve_for<float>(labels);
  auto* pressures = tables.pushes.reserve_for<float>(labels);
  LabelSums<1> sums(device, highest, tables.sums);
  const int64_t* tallies = sums.add_up("labels: relax and weigh", net.odds, StepAndWeigh{net, step});
  for_each(device, "labels: needs", labels, FindNeeds{tallies, accounts, needs});
  const int64_t* opposing = sums.add_up("labels: opposing", taken, SumOpposing{step.nodes, needs});
  for_each(device, "labels: balance", labels, Balance{opposing, accounts, needs, pressures});
  return pressures;
}

}  // namespace inkvis::labelling
