// A surface net for testing what is done to single nodes.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "inkvis/labels/fan.hpp"

namespace inkvis::labelling {

/// Odd nodes with random labels, each linked to six even nodes of its own. All have moved at random. Only one in
/// `junction_rarity` may have more than two labels.
struct RandomNet {
  RandomNet(uint32_t count, int widest, uint32_t seed, uint32_t junction_rarity = 1)
      : evens(kCellFaces * count), nodes(evens + count) {
    std::mt19937 random(seed);
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      const auto lane = [&](int axis) {
        return Site::as_lane(static_cast<float>(random() % Site::kVoxel) - Site::kVoxel / 2.0F, Site::kMostOffset,
                             axis);
      };
      sites.push_back(
          {Site::packed({static_cast<int>(widest - random() % 50), 5, 7}), lane(0) | lane(1) | lane(2) | lane(3)});
    }
    while (corners_by_label.size() < count) {
      const uint32_t kinds = random() % junction_rarity == 0 ? 2 + random() % 12 : 2;
      uint32_t labels[8];
      for (uint32_t& label : labels) label = random() % kinds;
      if (std::ranges::count(labels, labels[0]) != 8) add(labels, random() % 2 == 0 ? 0 : random() % 8);
    }
  }

  NetView view() { return {nodes.data(), sites.data(), evens, nodes.size() - evens, &net_tables()}; }

  /// `for_each_gain`, as a GPU calls it.
  template <class Fans, class Credit>
  void for_each_part(uint32_t odd, Credit credit) {
    const Node& node = nodes[evens + odd];
    const Site& site = sites[evens + odd];
    const auto state_across = [&](int face) { return Site::halves(sites[node.across(face)].state); };
    for_each_gain(view(), evens + odd, node, Fans::round(site.cell().x, Site::halves(site.state), state_across),
                  credit);
  }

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
    node.follows = net_tables().patterns[node.pattern].follows;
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

}  // namespace inkvis::labelling
