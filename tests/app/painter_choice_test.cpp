#include "render/painter_choice.hpp"

#include <gtest/gtest.h>

namespace inkvis::test {
namespace {

/// Shows 50 frames, and returns how many of them the rival drew.
int frames_of_rival(PainterChoice& choice, double usual, double rival, uint64_t triangles = 1000) {
  int count = 0;
  for (int frame = 0; frame < 50; ++frame) {
    count += choice.is_rival() ? 1 : 0;
    choice.record(choice.is_rival() ? rival : usual, triangles);
  }
  return count;
}

TEST(PainterChoice, TriesNothingWhileFramesAreQuick) {
  PainterChoice choice;
  EXPECT_EQ(frames_of_rival(choice, 3, 1), 0);
  choice.record(500, 1000);
  EXPECT_EQ(frames_of_rival(choice, 3, 1), 0);
}

TEST(PainterChoice, KeepsTheFasterAndTriesAgainOnlyWhenTimesChangeMuch) {
  PainterChoice choice;
  EXPECT_EQ(frames_of_rival(choice, 10, 30), 2);
  EXPECT_EQ(frames_of_rival(choice, 15, 5), 0);
  EXPECT_EQ(frames_of_rival(choice, 25, 5), 48);
  EXPECT_EQ(frames_of_rival(choice, 8, 20), 2);
}

TEST(PainterChoice, LeavesLargeMeshesToTheUsualPainter) {
  PainterChoice choice;
  EXPECT_EQ(frames_of_rival(choice, 100, 5), 48);
  EXPECT_EQ(frames_of_rival(choice, 100, 5, PainterChoice::kMostTriedTriangles + 1), 1);
}

}  // namespace
}  // namespace inkvis::test
