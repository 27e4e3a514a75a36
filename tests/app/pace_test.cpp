#include "render/pace.hpp"

#include <gtest/gtest.h>

#include <random>

namespace inkvis::test {
namespace {

constexpr int kWidth = 3840, kHeight = 2160;
constexpr double kPixels = kWidth * kHeight;

TEST(Pace, HoldsAMovingFrameNearItsTimeOnAnyDeviceWithoutFlicker) {
  std::mt19937 random(1);
  std::uniform_real_distribution jitter(0.9, 1.1);
  for (const double whole : {2.0, 14.0, 22.0, 50.0, 85.0, 200.0, 3000.0}) {
    Pace pace(4e6);
    double last = 0;
    int changes = 0;
    for (int frame = 0; frame < 100; ++frame) {
      const double coarseness = pace.coarseness(kPixels, 1000);
      const double time = whole / (coarseness * coarseness) * jitter(random);
      pace.record(time, kPixels / (coarseness * coarseness));
      changes += std::exchange(last, coarseness) != coarseness ? 1 : 0;
      if (frame == 0) continue;
      EXPECT_LT(time, 27) << whole;
      EXPECT_TRUE(coarseness == 1 || time > 8) << whole;
    }
    EXPECT_LE(changes, 3) << whole;
  }
}

TEST(Pace, KeepsTheFewestPixelsAndRecoversAtOnce) {
  Pace pace(4e6);
  pace.record(1e6, kPixels);
  EXPECT_EQ(pace.coarseness(kPixels, kPixels / 4), 2);
  EXPECT_EQ(pace.coarseness(100, 1000), 1);
  pace.record(0, kPixels / 4);
  EXPECT_EQ(pace.coarseness(kPixels, kPixels / 4), 1);
}

TEST(Pace, RefinesInShortPiecesThoughTheFirstRowsAreEmpty) {
  // 400 ms a picture, all of it in the middle third.
  const auto time_of = [](int first, int count) {
    return 400.0 / 720 * std::max(std::min(first + count, 1440) - std::max(first, 720), 0);
  };
  Pace pace(4e6);
  pace.record(400.0 / 32, kPixels / 32);
  for (int sample = 0; sample < 3; ++sample) {
    int pieces = 0;
    for (int row = 0, rows = 0; row < kHeight; row += rows, ++pieces) {
      rows = pace.rows(kWidth, kHeight - row);
      ASSERT_TRUE(rows > 0 && (rows % kRayRowStep == 0 || row + rows == kHeight));
      EXPECT_LE(time_of(row, rows), sample == 0 ? 23 : 8);
      pace.record_piece(time_of(row, rows), kWidth * rows, row + rows == kHeight);
    }
    EXPECT_LE(pieces, 180);
  }
}

}  // namespace
}  // namespace inkvis::test
