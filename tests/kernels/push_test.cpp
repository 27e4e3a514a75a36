#include <gtest/gtest.h>

#include <array>
#include <numeric>

#include "inkvis/labels/push_step.hpp"
#include "inkvis/labels/wide.hpp"
#include "kernels/random_net.hpp"

namespace inkvis::labelling {
namespace {

TEST(Pushes, AreTheSameInBatches) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    const uint32_t count = kBatchNodes - 4 * seed;
    RandomNet singly(count, 100, seed), batched = singly;
    // Some labels stay, some retreat, and some push, at times as far as a node may go.
    std::mt19937 random(seed);
    std::vector<float> pushes(16);
    for (float& push : pushes) {
      const float share = std::uniform_real_distribution(0.25F, 0.75F)(random);
      push = std::array{0.0F, kRetreat / share, 90 * share, -700 * share}[random() % 4];
    }
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), singly.evens);
    for (const uint32_t number : numbers) PushNode{singly.view(), pushes.data()}(number);
    PushNode{batched.view(), pushes.data()}.run_on(numbers);
    for (size_t i = 0; i < singly.sites.size(); ++i) ASSERT_EQ(batched.sites[i].state, singly.sites[i].state) << seed;
  }
}

}  // namespace
}  // namespace inkvis::labelling
