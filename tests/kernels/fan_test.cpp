#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "inkvis/labels/fan_batch.hpp"

namespace inkvis::labelling {
namespace {

/// Odd nodes with random labels, each linked to six even nodes of its own. All have moved at random.
struct RandomNet {
  RandomNet(uint32_t count, int widest, uint32_t seed) : evens(kCellFaces * count), nodes(evens + count) {
    std::mt19937 random(seed);
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      const auto lane = [&](int axis) {
        return Site::as_lane(static_cast<float>(random() % Site::kVoxel) - Site::kVoxel / 2.0F, Site::kMostOffset,
                             axis);
      };
      sites.push_back({Site::packed({static_cast<int>(widest - random() % 50), 5, 7}), lane(0) | lane(1) | lane(2)});
    }
    while (corners_by_label.size() < count) {
      const uint32_t kinds = 2 + random() % 12;
      uint32_t labels[8];
      for (uint32_t& label : labels) label = random() % kinds;
      if (std::ranges::count(labels, labels[0]) != 8) add(labels, random() % 8);
    }
  }

  NetView view() { return {nodes.data(), sites.data(), evens, nodes.size() - evens, &net_tables()}; }

  uint32_t evens;
  std::vector<Node> nodes;
  std::vector<Site> sites;
  /// For each odd node.
  std::vector<std::map<uint32_t, uint32_t>> corners_by_label;

 private:
  void add(const uint32_t (&labels)[8], uint32_t pins) {
    const auto odd = static_cast<uint32_t>(corners_by_label.size());
    std::map<uint32_t, uint32_t>& corners = corners_by_label.emplace_back();
    for (int corner = 0; corner < 8; ++corner) corners[labels[corner]] |= 1U << corner;
    Node& node = nodes[evens + odd];
    node.pattern = crossed_edges([&](int corner) { return labels[corner]; });
    node.pins = pins;
    const bool is_junction = corners.size() > 2;
    node.corners = is_junction ? 0 : corners.rbegin()->second;
    node.labels[0] = is_junction ? labels[0] : corners.begin()->first;
    node.labels[1] = is_junction ? labels[7] : corners.rbegin()->first;
    for (int face = 1; face < kCellFaces; ++face) node.next[face - 1] = kCellFaces * odd + face;
    for (int axis = 0; axis < 3; ++axis) {
      nodes[node.across(2 * axis)].labels[1] = labels[7 ^ 1 << axis];
      nodes[node.across(2 * axis + 1)].labels[0] = labels[1 << axis];
    }
  }
};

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
