// The levels, kinds and presets that inkvis finds in the data.
#include "kernels/support.hpp"
#include "scene/colours.hpp"
#include "session/defaults.hpp"
#include "session/requests.hpp"

namespace inkvis::test {
namespace {

constexpr Extent kExtent{40, 40, 40};

double radius_at(Int3 p) { return length(p.as<double>() - Double3{19.5, 19.5, 19.5}); }

class Levels : public OnEachBackend {
 protected:
  template <class ValueAt>
  SharedVolume volume_with(SampleType type, ValueAt value_at, VolumeInfo info = {}) {
    Buffer samples = std::move(TestVolume(device(), kExtent, type, value_at).samples);
    SharedVolume volume =
        volume_of(device(), Array::owning(std::move(samples), type, kExtent, device().info().ordinal), std::move(info));
    volume->survey(device(), progress_);
    return volume;
  }

  double value_of(Level level, const SharedVolume& volume) { return volume->value_of(level, device(), progress_); }

  double noise(double deviation) { return std::normal_distribution(0.0, deviation)(random_); }

  /// That the first level and Otsu's both lie between the two.
  void expect_levels_within(const SharedVolume& volume, double low, double high) {
    for (const Level::Kind kind : {Level::Kind::automatic, Level::Kind::otsu}) {
      const double level = value_of({kind}, volume);
      EXPECT_TRUE(level > low && level < high) << level;
    }
  }

 private:
  Progress progress_;
  std::mt19937 random_{1};
};

TEST_P(Levels, AreNotTakenByHotOrDeadPixels) {
  const auto stack = [&](Int3 p) { return (radius_at(p) < 12 ? 100 : 25) + noise(3); };
  const SharedVolume column =
      volume_with(SampleType::uint16, [&](Int3 p) { return p.x == 3 && p.y == 5 ? 65535 : stack(p); });
  EXPECT_LT(column->survey().bulk.high, 130);
  EXPECT_EQ(column->survey().statistics.maximum, 65535);
  expect_levels_within(volume_with(SampleType::uint16, [&](Int3 p) { return p.x == 3 && p.y == 5 ? 65535 : stack(p); }),
                       45, 80);
  expect_levels_within(volume_with(SampleType::float32,
                                   [&](Int3 p) {
                                     return p == Int3{1, 2, 3}    ? 1e30
                                            : p == Int3{9, 2, 3}  ? 5000
                                            : p == Int3{30, 2, 3} ? -1e6
                                                                  : stack(p);
                                   }),
                       45, 80);
}

TEST_P(Levels, StillFindASmallObjectAndALoneVoxel) {
  const SharedVolume bead =
      volume_with(SampleType::uint16, [&](Int3 p) { return (radius_at(p) < 2 ? 5000 : 100) + noise(5); });
  EXPECT_GT(bead->survey().otsu_level, 200);
  expect_levels_within(volume_with(SampleType::uint8, [](Int3 p) { return p == Int3{4, 5, 6} ? 100 : 0; }), 49, 51);
}

TEST_P(Levels, AreNotTakenByDeclaredPadding) {
  const auto scan = [&](Int3 p) { return p.x < 14 ? -3024 : (radius_at(p) < 6 ? 40 : -1000) + noise(10); };
  const SharedVolume volume = volume_with(SampleType::int16, scan, {.padding = Interval{-3024.5, -3023.5}});
  EXPECT_GT(volume->survey().statistics.minimum, -1100);
  EXPECT_EQ(volume->survey().statistics.left_out, 14 * 40 * 40);
  EXPECT_GT(value_of({Level::Kind::percent, 1}, volume), -1100);
  expect_levels_within(volume, -900, -100);
}

TEST_P(Levels, AreNotTakenByTheZerosOfAMask) {
  const auto masked = [&](double background, double object, double deviation) {
    return volume_with(SampleType::float32, [&](Int3 p) {
      return radius_at(p) > 19 ? 0 : (radius_at(p) < 9 ? object : background) + noise(deviation);
    });
  };
  expect_levels_within(masked(10000, 14000, 300), 11000, 13000);
  expect_levels_within(masked(-1000, -600, 20), -900, -700);
  expect_levels_within(masked(0, 1, 0.15), 0.35, 0.7);
  const auto inclusion = [&](Int3 p) { return (radius_at(p) < 6 ? 1200 : 1000) + noise(20); };
  expect_levels_within(volume_with(SampleType::uint16, [&](Int3 p) { return p.x < 9 ? 0 : inclusion(p); }), 1050, 1150);
  expect_levels_within(volume_with(SampleType::uint16, [&](Int3 p) { return p.x < 1 ? 0 : inclusion(p); }), 1050, 1150);
  // With one class within the mask, the zeros are the background.
  expect_levels_within(masked(500, 500, 40), 100, 350);
}

TEST_P(Levels, TheFirstHoldsEveryLabelButARampIsNoLabelMap) {
  for (const int spread : {1, 50}) {
    const auto labels = [&](Int3 p) { return radius_at(p) < 18 ? 2 + spread * (p.x / 5 * 8 + p.y / 5) : 0; };
    const SharedVolume volume = volume_with(SampleType::uint16, labels);
    EXPECT_TRUE(volume->survey().first_level > 0 && volume->survey().first_level < 2 + 2 * spread)
        << volume->survey().first_level;
  }
  EXPECT_EQ(volume_with(SampleType::float32, [](Int3 p) { return p.x / 10; })->survey().first_level, 0.5);
  const auto first_of = [&](auto label) { return volume_with(SampleType::int16, label)->survey().first_level; };
  EXPECT_EQ(first_of([](Int3 p) { return p.x < 2 || p.x > 37 ? 0 : p.x / 2; }), 0.5);
  EXPECT_EQ(first_of([](Int3 p) { return p.x % 4 != 2 || p.y % 4 != 2 ? 0 : 1 + p.x / 4 + p.y / 4 * 10; }), 0.5);
  EXPECT_EQ(first_of([](Int3 p) { return p.z == 0 ? 0 : 1 + p.z / 8 + p.y / 8 * 5 + p.x / 8 * 25; }), 0.5);
  EXPECT_EQ(first_of([](Int3 p) { return p.z > 9 ? 0 : p.x / 4 - 1; }), 0.5);
  const auto ramp = [](Int3 p) { return std::max(p.x / 2 + p.z - 20, 0); };
  EXPECT_GT(volume_with(SampleType::uint8, ramp)->survey().first_level, 8);
}

TEST_P(Levels, AndPresetsSuitCtSignedAndOtherData) {
  const auto points_of = [&](const SharedVolume& volume) {
    Scene scene;
    resolve_defaults(scene, device(), *volume);
    return transfer_points(scene.first(), *volume);
  };
  const auto body = [&](Int3 p) { return (radius_at(p) < 6 ? 900 : radius_at(p) < 14 ? 40 : -1000) + noise(10); };
  const SharedVolume ct = volume_with(SampleType::int16, body, {.geometry = {.space = Space::lps}});
  EXPECT_TRUE(ct->survey().is_ct && !ct->survey().is_signed && ct->survey().first_level == 300);
  EXPECT_EQ(points_of(ct).front().value, 130);
  EXPECT_FALSE(volume_with(SampleType::int16, body)->survey().is_ct);

  const SharedVolume orbital =
      volume_with(SampleType::float32, [](Int3 p) { return (p.x - 19.5) * std::exp(-radius_at(p) / 3); });
  EXPECT_TRUE(orbital->survey().is_signed && orbital->survey().first_level > 0);
  const std::vector<TransferPoint> both = points_of(orbital);
  EXPECT_EQ(both.front().value, -both.back().value);
  EXPECT_EQ(transfer_at(both, 0).opacity, 0);

  const SharedVolume glow = volume_with(SampleType::float32, [](Int3 p) { return 100 - radius_at(p); });
  EXPECT_FALSE(glow->survey().is_signed || glow->survey().is_ct);
  EXPECT_EQ(transfer_at(points_of(glow), glow->survey().bulk.low).opacity, 0);
  EXPECT_DOUBLE_EQ(points_of(glow).back().value, glow->survey().bulk.high);
}

INKVIS_ON_EACH_BACKEND(Levels);

}  // namespace
}  // namespace inkvis::test
