#include <numbers>
#include <numeric>

#include "inkvis/analysis/builtin.hpp"
#include "inkvis/analysis/statistics.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

using Analysis = OnEachBackend;

TEST_P(Analysis, MeasuresRescaledValuesAndLeavesOutTheNonFinite) {
  TestVolume volume(backend(), {102, 1, 1}, SampleType::float32,
                    [](Int3 p) { return p.x < 100 ? p.x + 1e6 : p.x == 100 ? std::nan("") : INFINITY; });
  volume.view.rescale = {-2, 2e6};
  const Statistics statistics = measure_values(backend(), volume.view);
  EXPECT_EQ(statistics.finite, 100);
  EXPECT_EQ(statistics.minimum, -198);
  EXPECT_EQ(statistics.maximum, 0);
  EXPECT_DOUBLE_EQ(statistics.mean, -99);
  EXPECT_NEAR(statistics.deviation, 2 * std::sqrt((100 * 100 - 1) / 12.0), 1e-9);
  const Histogram& histogram = statistics.histogram;
  EXPECT_EQ(std::reduce(histogram.counts.begin(), histogram.counts.end()), 100);
  EXPECT_NEAR(histogram.low, -198, 1e-6);
  EXPECT_NEAR(histogram.high(), 0, 1e-6);
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 0.1), -180);
}

TEST_P(Analysis, GivesEachSmallIntegerABinOfItsOwn) {
  const TestVolume volume = noise_volume(backend(), {50, 40, 30}, SampleType::int8, 1);
  std::vector<uint64_t> expected(100);
  for (const double value : volume.values) ++expected[static_cast<size_t>(value)];
  EXPECT_EQ(measure_values(backend(), volume.view).histogram.counts, expected);
}

TEST_P(Analysis, FindsExactPercentilesDespiteOutliers) {
  std::mt19937 random(1);
  const TestVolume volume(backend(), {100, 10, 10}, SampleType::float32,
                          [&](Int3 p) { return p == Int3{} ? 1e30 : std::normal_distribution<>()(random); });
  std::vector<double> sorted = volume.values;
  std::sort(sorted.begin(), sorted.end());
  const Statistics statistics = measure_values(backend(), volume.view);
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 0), sorted.front());
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 0.99), sorted[9899]);
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 1), sorted.back());
}

TEST_P(Analysis, SplitsTwoPopulationsHalfway) {
  const TestVolume volume(backend(), {64, 8, 8}, SampleType::uint8, [](Int3 p) { return (p.x < 50 ? 20 : 200) + p.y; });
  EXPECT_NEAR(otsu_level(measure_values(backend(), volume.view).histogram), (27 + 200) / 2.0, 1);
}

TEST_P(Analysis, MakesTheGyroidOfTheBenchmark) {
  constexpr int kSide = 24;
  const Buffer samples = generate_field(backend(), Field::gyroid, {kSide, kSide, kSide}, SampleType::uint16, 4);
  const std::vector<uint16_t> got = backend().download(samples.as<uint16_t>(), kSide * kSide * kSide);
  for (size_t i = 0; i < got.size(); ++i) {
    const auto [x, y, z] = position_of(i, {kSide, kSide, kSide}).as<double>() * (2 * std::numbers::pi * 4 / kSide);
    const double value = (std::sin(x) * std::cos(y) + std::sin(y) * std::cos(z) + std::sin(z) * std::cos(x) + 1.5) / 3;
    ASSERT_NEAR(got[i], value * 65535 - 0.5, 0.5001) << i;
  }
}

INKVIS_ON_EACH_BACKEND(Analysis);

}  // namespace
}  // namespace inkvis::test
