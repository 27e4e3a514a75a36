// Every strategy on plain arrays, and the race's own check of them.
#include <algorithm>
#include <random>

#include "inkvis/lab/cell_counters.hpp"
#include "inkvis/lab/made_array.hpp"
#include "inkvis/lab/rivals.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

using Elements = std::vector<std::pair<uint64_t, uint64_t>>;

class Arrays : public OnEachBackend {
 protected:
  Elements read(const void* data, uint64_t count, uint32_t width) {
    const std::vector<uint8_t> bytes = backend().download(static_cast<const uint8_t*>(data), count * width);
    Elements elements(count);
    for (uint64_t i = 0; i < count; ++i) {
      uint64_t halves[2] = {};
      std::memcpy(halves, &bytes[i * width], width);
      elements[i] = {halves[0], halves[1]};
    }
    return elements;
  }

  uint64_t select(std::string_view strategy, const lab::MadeArray& made) {
    const auto selector = lab::make_array_selector(device(), strategy);
    selector->prepare(made.array());
    made.spoil_output(device());
    return selector->select(made.array());
  }

  void expect_every_strategy_right(const ArrayRecipe& recipe) {
    SCOPED_TRACE(std::to_string(recipe.size) + " of " + std::to_string(recipe.width) + " B, " +
                 std::to_string(recipe.share));
    const lab::MadeArray made(device(), recipe);
    Elements expected = read(made.array().input, recipe.size, recipe.width);
    std::erase_if(expected, [](const auto& element) { return element.first % 2 == 0; });
    ASSERT_EQ(made.kept(), expected.size());
    for (const StrategyInfo& strategy : lab::array_strategies(device().on_gpu())) {
      const uint64_t count = select(strategy.name, made);
      ASSERT_EQ(count, expected.size()) << strategy.name;
      EXPECT_TRUE(made.matches(device(), count, strategy.ordering)) << strategy.name;
      if (strategy.ordering == Ordering::kept) {
        EXPECT_TRUE(read(made.array().output, count, recipe.width) == expected) << strategy.name;
      }
    }
  }
};

TEST_P(Arrays, AreCompactedAroundEveryRunTileAndSectionBoundary) {
  std::mt19937 random(5);
  for (const uint32_t width : kElementWidths) {
    for (const uint64_t boundary : {1, 1 << 8, 1 << 10, 1 << 13, 1 << 16, 1 << 18}) {
      if (boundary > 1 << 16 && (small_run() || !device().on_gpu())) continue;
      for (const uint64_t size : {boundary - 1, boundary, boundary + 1 + random() % 40}) {
        const double shares[] = {0, 0.02, 0.5, 1};
        expect_every_strategy_right({size, width, shares[random() % 4], random() % 2 == 0 ? 1U : 700U});
      }
    }
  }
}

TEST_P(Arrays, AreMadeToTheirRecipe) {
  const lab::MadeArray made(device(), {100000, 2, 0.3, 10});
  EXPECT_NEAR(made.kept(), 30000, 1500);
  const Elements elements = read(made.array().input, 100000, 2);
  for (size_t i = 0; i < elements.size(); ++i) ASSERT_EQ(elements[i].first % 2, elements[i / 10 * 10].first % 2);
  EXPECT_EQ(lab::MadeArray(device(), {1000, 4, 0}).kept(), 0);
  EXPECT_EQ(lab::MadeArray(device(), {1000, 4, 1}).kept(), 1000);
  for (const ArrayRecipe& bad : {ArrayRecipe{kMaxArrayElements + 1}, {10, 3}, {10, 4, 1.5}, {10, 4, 0.5, 0}}) {
    EXPECT_THROW(lab::MadeArray(device(), bad), Error);
  }
}

TEST_P(Arrays, CheckCatchesAWrongCountOrderOrElement) {
  const lab::MadeArray made(device(), {5000, 16});
  const uint64_t count = select(kOrderedStrategy, made);
  EXPECT_FALSE(made.matches(device(), count - 1, Ordering::none));
  auto* output = static_cast<lab::WideElement*>(made.array().output);
  std::vector<lab::WideElement> pair = backend().download(output + 70, 2);
  std::swap(pair[0], pair[1]);
  device().copy(output + 70, pair.data(), 2 * sizeof pair[0]);
  EXPECT_FALSE(made.matches(device(), count, Ordering::kept));
  EXPECT_TRUE(made.matches(device(), count, Ordering::none));
  ++pair[0].high;
  device().copy(output + 70, pair.data(), sizeof pair[0]);
  EXPECT_FALSE(made.matches(device(), count, Ordering::none));
}

INKVIS_ON_EACH_BACKEND(Arrays);

TEST(CellCounters, GiveTrueTotalsPastFourBillion) {
  std::mt19937 random(6);
  lab::CellCounters counters{};
  uint64_t cells = 0;
  uint64_t triangles = 0;
  for (int i = 0; i < 1000; ++i) {
    const uint32_t more_cells = random() >> 4;
    const uint32_t more_triangles = more_cells * (1 + random() % 5);
    counters.take(more_cells, more_triangles);
    ASSERT_EQ(counters.cells(), cells += more_cells);
    ASSERT_EQ(counters.triangles(), triangles += more_triangles);
  }
}

}  // namespace
}  // namespace inkvis::test
