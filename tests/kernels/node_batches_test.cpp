// The CPU's batches of nodes, on each instruction set, against what a GPU's threads do with single ones.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>
#include <set>

#include "inkvis/labels/batches.hpp"
#include "inkvis/labels/push_step.hpp"
#include "inkvis/labels/tally.hpp"
#include "kernels/random_net.hpp"

namespace inkvis::labelling {
namespace {

class NodeBatches : public testing::Test {
 protected:
  /// Calls `check(stages, net)` with nets that end within a vector or a batch, and with many junctions or few.
  template <class Check>
  void on_each_net(int widest, Check check) {
    int64_t disabled = 0;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::DisableTargets(std::exchange(disabled, disabled | target));
      for (const uint32_t count :
           std::array<uint32_t, 6>{1, 2, 17, kBatchNodes - 1, kBatchNodes, 3 * kBatchNodes + 32}) {
        for (const uint32_t rarity : {1, 20}) {
          SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", " << count << " nodes, " << rarity);
          RandomNet net(count, widest, count + rarity, rarity);
          check(batch_stages(), net);
        }
      }
    }
  }
  void TearDown() override { hwy::DisableTargets(0); }

  /// Most of the odd nodes, counted from `first`.
  std::vector<uint32_t> some_odds(const NetView& net, uint64_t first) {
    std::vector<uint32_t> list;
    for (uint64_t number = net.evens; number < net.size(); ++number) {
      if (random() % 5 != 0) list.push_back(number - first);
    }
    return list;
  }

  static std::vector<uint64_t> states_of(const RandomNet& net) {
    std::vector<uint64_t> states(net.sites.size());
    std::ranges::transform(net.sites, states.begin(), &Site::state);
    return states;
  }

  std::mt19937 random{1};
};

/// Each has a part's label, its term, and what is summed beside that. The background's are left out.
struct Terms {
  std::multiset<std::tuple<uint32_t, uint64_t, int32_t>> all;

  void add(uint32_t label, uint64_t term, int32_t also = 0) {
    if (label != 0) all.emplace(label, term, also);
  }
  void add(const TermBatch& batch, Also also) {
    batch.for_each(
        [&](uint32_t label, size_t i) { add(label, batch.terms[i], also == Also::nothing ? 0 : batch.also[i]); });
  }
  void add_fine(RandomNet& net, uint32_t odd, Also also) {
    const int column = net.sites[net.evens + odd].cell().x;
    net.for_each_part<FineFans>(odd, [&](uint32_t label, uint32_t corners, uint64_t gain) {
      const Float3 normal = voxel_normal(corners, net.nodes[net.evens + odd].pins);
      const int beside[] = {0, column * walls_facing_x(corners), static_cast<int>(dot(normal, normal))};
      add(label, gain, beside[static_cast<int>(also)]);
    });
  }
};

TEST_F(NodeBatches, WeighRunsAndListsAsSingleNodesDo) {
  for (const Also also : {Also::nothing, Also::at_rest, Also::stiffness}) {
    on_each_net(FineFans::kWidest, [&](const BatchStages& stages, RandomNet& net) {
      const NetView view = net.view();
      TermBatch batch;
      Terms whole, whole_singly, listed, listed_singly;
      for (uint64_t begin = 0; begin < view.odds; begin += kBatchNodes)
        stages.weigh(view, begin, view.odds, also, batch), whole.add(batch, also);
      for (uint32_t odd = 0; odd < view.odds; ++odd) whole_singly.add_fine(net, odd, also);
      EXPECT_EQ(whole.all, whole_singly.all);

      const std::vector<uint32_t> odds = some_odds(view, view.evens);
      for_each_batch(odds,
                     [&](NodeList list) { stages.weigh_listed(view, list, also, batch), listed.add(batch, also); });
      for (const uint32_t odd : odds) listed_singly.add_fine(net, odd, also);
      EXPECT_EQ(listed.all, listed_singly.all);
    });
  }
}

TEST_F(NodeBatches, StepAndTallyAsSingleNodesDo) {
  on_each_net(1 << 20, [&](const BatchStages& stages, RandomNet& batched) {
    const auto step_of = [](const NetView& net) {
      return RelaxStep{net.nodes + net.evens, net.sites + net.evens, net.sites, net.tables, 1.25F, nullptr};
    };
    RandomNet singly = batched;
    const RelaxStep step = step_of(singly.view());
    const uint64_t odds = singly.view().odds;
    Terms found, expected;
    for (uint32_t odd = 0; odd < odds; ++odd) {
      const Node& node = step.nodes[odd];
      step.move(odd, node, step.sum_for(node));
      singly.for_each_part<RoughFans>(odd, [&](uint32_t label, uint32_t corners, uint32_t gain) {
        expected.add(label, Tally::term(feels_pressure(node), step.sites[odd].cell().x, corners, gain));
      });
    }
    TermBatch batch;
    for (uint64_t begin = 0; begin < odds; begin += kBatchNodes) {
      stages.relax_and_weigh(batched.view(), step_of(batched.view()), begin, odds, batch);
      found.add(batch, Also::nothing);
    }
    EXPECT_EQ(states_of(batched), states_of(singly));
    EXPECT_EQ(found.all, expected.all);
  });
}

TEST_F(NodeBatches, PushAsSingleNodesDo) {
  on_each_net(100, [&](const BatchStages& stages, RandomNet& batched) {
    // Some labels stay, some retreat, and some push, at times as far as a node may go.
    std::vector<float> pushes(16);
    for (float& push : pushes) {
      const float share = std::uniform_real_distribution(0.25F, 0.75F)(random);
      push = std::array{0.0F, kRetreat / share, 90 * share, -700 * share}[random() % 4];
    }
    RandomNet singly = batched;
    const std::vector<uint32_t> numbers = some_odds(singly.view(), 0);
    for (const uint32_t number : numbers) PushNode{singly.view(), pushes.data()}(number);
    for_each_batch(numbers, [&](NodeList list) { stages.push(batched.view(), pushes.data(), list); });
    EXPECT_EQ(states_of(batched), states_of(singly));
  });
}

TEST_F(NodeBatches, ReachTheNeighboursOfNodesThatHaveAPushedLabel) {
  on_each_net(100, [&](const BatchStages& stages, RandomNet& net) {
    // The background too, which is the label of the nodes that fill up a vector.
    std::vector<float> pushes(16);
    for (float& push : pushes) push = random() % 4 == 0 ? 1 : 0;
    const std::vector<uint32_t> odds = some_odds(net.view(), net.evens);
    std::multiset<uint32_t> idle, linked, found_idle, found_linked;
    for (const uint32_t odd : odds) {
      if (std::ranges::none_of(net.corners_by_label[odd], [&](const auto& part) { return pushes[part.first] > 0; })) {
        idle.insert(odd);
        continue;
      }
      const Node& node = net.nodes[net.evens + odd];
      for (int face = 0; face < kCellFaces; ++face) {
        if ((net_tables().patterns[node.pattern].links >> face & 1) != 0) linked.insert(node.across(face));
      }
    }
    PushReach reach;
    for_each_batch(odds, [&](NodeList list) {
      stages.find_reach(net.view(), pushes.data(), net.evens, list, reach);
      found_idle.insert(reach.idle, reach.idle + reach.idle_count);
      found_linked.insert(reach.linked, reach.linked + reach.linked_count);
    });
    EXPECT_EQ(found_idle, idle);
    EXPECT_EQ(found_linked, linked);
  });
}

}  // namespace
}  // namespace inkvis::labelling
