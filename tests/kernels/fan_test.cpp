#include <gtest/gtest.h>

#include <map>

#include "inkvis/labels/fan.hpp"
#include "kernels/random_net.hpp"

namespace inkvis::labelling {
namespace {

TEST(Fans, GiveEachCornerToItsLabelOnce) {
  RandomNet net(20'000, 100, 1);
  for (uint32_t odd = 0; odd < net.corners_by_label.size(); ++odd) {
    std::map<uint32_t, uint32_t> found;
    net.for_each_part<FineFans>(odd, [&](uint32_t label, uint32_t corners, uint64_t) { found[label] += corners; });
    ASSERT_EQ(found, net.corners_by_label[odd]);
  }
}

}  // namespace
}  // namespace inkvis::labelling
