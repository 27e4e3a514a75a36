#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "inkvis/labels/fan_batch.hpp"
#include "kernels/random_net.hpp"

namespace inkvis::labelling {
namespace {

/// A part's label, corners, gain, column and pins.
using Part = std::tuple<uint32_t, uint32_t, uint64_t, int, uint32_t>;

/// As a GPU finds them.
template <class Fans>
std::vector<Part> parts_of(const NetView& net, uint32_t odd) {
  const Node& node = net.nodes[net.evens + odd];
  const Site& site = net.sites[net.evens + odd];
  const auto state_across = [&](int face) { return Site::halves(net.sites[node.across(face)].state); };
  std::vector<Part> parts;
  for_each_gain(net, net.evens + odd, node, Fans::round(site.cell().x, Site::halves(site.state), state_across),
                [&](uint32_t label, uint32_t corners, uint64_t gain) {
                  const uint32_t pins = node.pins | (node.is_junction() ? FanBatch<Fans>::kJunction : 0);
                  parts.emplace_back(label, corners, gain, site.cell().x, pins);
                });
  return parts;
}

TEST(Fans, GiveEachCornerToItsLabelOnce) {
  RandomNet net(20'000, 100, 1);
  for (uint32_t odd = 0; odd < net.corners_by_label.size(); ++odd) {
    std::map<uint32_t, uint32_t> found;
    for (const Part& part : parts_of<FineFans>(net.view(), odd)) found[get<0>(part)] += get<1>(part);
    ASSERT_EQ(found, net.corners_by_label[odd]);
  }
}

template <class Fans>
void expect_batches_agree() {
  for (const uint32_t count : {1, 2, 17, kBatchNodes - 1, kBatchNodes}) {
    RandomNet net(count + 3, std::min(Fans::kWidest, 1 << 20), count);
    std::vector<uint32_t> odds;
    std::multiset<Part> expected;
    for (uint32_t odd = 3; odd < count + 3; ++odd) {
      odds.push_back(odd);
      for (const Part& part : parts_of<Fans>(net.view(), odd)) expected.insert(part);
    }
    FanBatch<Fans> batch;
    const auto found = [&] {
      std::multiset<Part> parts;
      for (int i = 0; i < batch.size; ++i)
        parts.emplace(batch.labels[i], batch.corners[i], batch.gains[i], batch.columns[i], batch.pins[i]);
      return parts;
    };
    batch.weigh(net.view(), 3, count + 3);
    EXPECT_EQ(found(), expected);
    batch.weigh(net.view(), {});
    EXPECT_EQ(batch.size, 0);
    batch.weigh(net.view(), odds);
    EXPECT_EQ(found(), expected);
  }
}

TEST(Fans, AreTheSameInBatches) {
  expect_batches_agree<FineFans>();
  expect_batches_agree<RoughFans>();
}

}  // namespace
}  // namespace inkvis::labelling
