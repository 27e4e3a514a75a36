// The race, who it says leads, and the ticks of its charts.
#include "lab/race.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/ticks.hpp"
#include "engine/load.hpp"
#include "kernels/support.hpp"
#include "lab/standings.hpp"
#include "scene/strategies.hpp"
#include "session/defaults.hpp"

namespace inkvis::test {
namespace {

using Racing = OnEachBackend;

TEST_P(Racing, VerifiesAndTimesEveryStrategyOnEachWorkload) {
  Progress progress;
  Scene scene = scene_of({"builtin:gyroid:48"});
  const SharedVolume volume = load_to_show(device(), open_input(scene.first().input, progress), progress);
  resolve_defaults(scene, device(), *volume);
  Race race(device(), 96, 64);
  for (const Workload workload : {Workload::cells, Workload::rays, Workload::array}) {
    const LevelResults at_level = race.run({workload, scene, volume, {5000}}, 2, progress);
    EXPECT_GE(at_level.entries.size(), workload == Workload::cells ? strategies_on(device()).size() : 7);
    for (const StrategyResult& entry : at_level.entries) {
      EXPECT_TRUE(entry.timed()) << entry.strategy.name;
      EXPECT_EQ(entry.active, at_level.reference().active);
      EXPECT_GT(entry.active, 1000);
      EXPECT_EQ(entry.host_waits > 0, device().on_gpu()) << entry.strategy.name;
    }
  }
}

INKVIS_ON_EACH_BACKEND(Racing);

/// Its runs take from `select` to a tenth more to select.
StrategyResult timed_entry(std::string_view name, double select, double emit, std::string_view textbook = {}) {
  return {.strategy = {.name = name, .cost = "dawdles", .textbook = textbook},
          .outcome = StrategyResult::Outcome::verified,
          .runs = {{1, select, emit}, {1, select * 1.05, emit}, {1, select * 1.1, emit}}};
}

TEST(Standings, NameTheLeaderItsTiesAndWhatHoldsTheNextBack) {
  LevelResults raced{
      .entries = {timed_entry("a", 2, 1), timed_entry("b", 1, 1.5), timed_entry("c", 1.04, 1), {{"wrong"}}}};
  const Standings select(raced, Timed::select);
  EXPECT_EQ(select.verdict(), "b ties with c. Next is a, 100 % slower: it dawdles.");
  EXPECT_TRUE(select.ties(raced.entries[2]));
  for (const int other : {0, 1, 3}) EXPECT_FALSE(select.ties(raced.entries[other]));
  EXPECT_EQ(Standings(raced, Timed::whole).verdict(),
            "c leads. Next is b, 15 % slower: it takes 0.5 ms longer to emit.");
  raced.entries.resize(1);
  EXPECT_EQ(Standings(raced, Timed::whole).verdict(), "a leads.");
  EXPECT_EQ(Standings({}, Timed::whole).leader(), nullptr);
}

TEST(Standings, ListEachTunedFormAfterItsTextbookForm) {
  const LevelResults raced{.entries = {timed_entry("a", 1, 1), timed_entry("b", 1, 1), timed_entry("c", 1, 1, "a")}};
  EXPECT_THAT(raced.listed(), testing::ElementsAre(raced.entries.data(), &raced.entries[2], &raced.entries[1]));
}

TEST(Ticks, AreRoundFewAndWithinTheAxis) {
  EXPECT_THAT(linear_ticks(0, 8.3, 5), testing::ElementsAre(0, 2, 4, 6, 8));
  EXPECT_THAT(linear_ticks(-70, 130, 4), testing::ElementsAre(-50, 0, 50, 100));
  EXPECT_THAT(log_ticks(0.7, 1500, 4), testing::ElementsAre(1, 10, 100, 1000));
  EXPECT_TRUE(linear_ticks(3, 3, 5).empty());
  std::mt19937 random(7);
  std::uniform_real_distribution<double> power(-4, 4);
  for (int trial = 0; trial < 500; ++trial) {
    const double low = std::pow(10, power(random));
    const double high = low * (1 + std::pow(10, power(random)));
    for (const std::vector<double>& ticks : {linear_ticks(low, high, 5), log_ticks(low, high, 5)}) {
      ASSERT_TRUE(ticks.size() >= 2 && ticks.size() <= 5) << low << " to " << high;
      EXPECT_TRUE(std::ranges::is_sorted(ticks) && ticks.front() >= low && ticks.back() <= high);
    }
  }
}

}  // namespace
}  // namespace inkvis::test
