// Choosing pieces, and finishing as the engine and the session do it.
#include <gmock/gmock.h>

#include "app/with_files.hpp"

namespace inkvis::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Choosing = WithFiles;

constexpr Double3 kBody{22.2, 22.4, 22.3}, kLung{18.2, 22.4, 22.3}, kSpeck{14.2, 22.4, 22.3}, kBubble{35.2, 22.4, 22.3};
constexpr Double3 kBall{52.2, 10.4, 10.3}, kOnBorder{54.2, 30.4, 0};

/// A body of radius 19, with a lung of 10 that holds a speck of 2, and a bubble of 3. Beside it are a ball of 6, and
/// half of one of 8 with a pore of 1.
SharedVolume anatomy(Device& device) {
  constexpr Extent kSize{64, 45, 45};
  TestVolume volume(device, kSize, SampleType::float32, [](Int3 p) {
    const auto ball = [&](Double3 centre, double radius) { return radius - length(p.as<double>() - centre); };
    return std::max({std::min({ball(kBody, 19), -ball(kLung, 10), -ball(kBubble, 3)}), ball(kSpeck, 2), ball(kBall, 6),
                     std::min(ball(kOnBorder, 8), -ball(kOnBorder + Double3{0, 0, 4}, 1.2))});
  });
  return volume_of(device, Array::owning(std::move(volume.samples), SampleType::float32, kSize, device.info().ordinal));
}

/// By falling area, and negative for a cavity.
std::vector<int> radii_in(const SurfaceSet& set) {
  std::vector<int> radii;
  for (const Measurements::Entry& entry : set.measurements.value().pieces) {
    const auto radius = static_cast<int>(std::lround((entry.piece.high.y - entry.piece.low.y) / 2));
    radii.push_back(entry.piece.is_cavity() ? -radius : radius);
  }
  return radii;
}

TEST_P(Choosing, BySeedsSizesBordersAndCavities) {
  const SharedVolume volume = anatomy(device());
  Progress progress;
  for (const bool cap : {true, false}) {
    const auto left_by = [&](const PieceFilter& filter) {
      std::vector<int> radii =
          radii_in(make_surfaces(device(), volume, {{{Level::of(0)}}, cap, {}, filter}, {}, progress));
      std::ranges::sort(radii, std::greater());
      return radii;
    };
    const Seed beside_speck{kSpeck + Double3{2.7, 0, 0}};
    EXPECT_THAT(left_by({}), ElementsAre(19, 8, 6, 2, -1, -3, -10));
    EXPECT_THAT(left_by({.kept = {beside_speck}}), ElementsAre(-10));
    EXPECT_THAT(left_by({.kept = {{kSpeck + Double3{2.1, 0, 0}}}}), ElementsAre(2));
    EXPECT_THAT(left_by({.kept = {{kSpeck}, {kBubble - Double3{4, 0, 0}}}}), ElementsAre(19, 2));
    EXPECT_THAT(left_by({.kept = {{kOnBorder + Double3{0, 0, 6}}, {{1e30, -1e30, 0}}}}), ElementsAre(8, 6));
    EXPECT_THAT(left_by({.kept = {beside_speck}, .cavities = Cavities::keep}), ElementsAre(19, -3, -10));
    EXPECT_THAT(left_by({.kept = {{kSpeck}}, .cavities = Cavities::fill}), ElementsAre(19));
    EXPECT_THAT(left_by({.most = 2}), ElementsAre(19, -10));
    EXPECT_THAT(left_by({.most = 3, .cavities = Cavities::keep}), ElementsAre(19, 8, 6, -1, -3, -10));
    EXPECT_THAT(left_by({.cavities = Cavities::fill}), ElementsAre(19, 8, 6));
    EXPECT_THAT(left_by({.dropped = {beside_speck}}), ElementsAre(19, 8, 6, -1, -3));
    EXPECT_THAT(left_by({.dropped = {{kBubble - Double3{4, 0, 0}}}}), ElementsAre(8, 6, 2, -1));
    EXPECT_THAT(left_by({.drops_border = true}), ElementsAre(19, 6, 2, -3, -10));
    EXPECT_THAT(left_by({.min_volume = 200}), ElementsAre(19, 8, 6, -10));
    EXPECT_THAT(left_by({.largest = true, .drops_border = true, .max_volume = 5000}), ElementsAre(6));
  }
}

TEST_P(Choosing, FillsRandomNestedCavitiesAsAFloodWould) {
  constexpr Extent kSize{20, 19, 18};
  Progress progress;
  for (uint32_t seed = 0; seed < (small_run() ? 1 : 4); ++seed) {
    std::mt19937 random(seed);
    // Shells round the middle, with specks and pores in all of them, on an empty border.
    TestVolume noisy(device(), kSize, SampleType::float32, [&](Int3 p) {
      const Int3 inward = lesser(p, kSize - Int3{1, 1, 1} - p);
      const int depth = std::min({inward.x, inward.y, inward.z});
      return depth > 0 && ((depth + 2) / 3 % 2 == 1) != (depth % 3 == 2 && random() % 12 == 0) ? 1 : -1;
    });
    const SharedVolume volume = volume_of(
        device(), Array::owning(std::move(noisy.samples), SampleType::float32, kSize, device().info().ordinal));
    const auto made = [&](const PieceFilter& filter) {
      return make_surfaces(device(), volume, {{{Level::of(0)}}, false, {}, filter}, {}, progress).measurements.value();
    };
    const Measurements all = made({});
    ASSERT_GT(all.total.pieces, 30);
    EXPECT_EQ(made({.cavities = Cavities::fill}).total.triangles, all.pieces[0].piece.triangles);
    // The outer shell's own walls are those that reach into its three layers.
    const auto in_shell = [&](const Measurements::Entry& entry) {
      return entry.piece.touches({{4, 4, 4}, kSize - Int3{5, 5, 5}});
    };
    EXPECT_EQ(made({.largest = true, .cavities = Cavities::keep}).total.pieces,
              std::ranges::count_if(all.pieces, in_shell));
  }
}

TEST_P(Choosing, GivesEachFinishedPieceASeedThatPicksItOnItsOwnSurface) {
  const SharedVolume volume = anatomy(device());
  Progress progress;
  Extraction extraction{{{Level::of(0)}, {Level::of(-1)}}, true, {}, {}, {30, 600}};
  const SurfaceSet set = make_surfaces(device(), volume, extraction, {Measuring::with_vertices}, progress);
  const Measurements& measured = set.measurements.value();
  EXPECT_EQ(set.size().triangles, 600);
  EXPECT_EQ(radii_in(set)[set.piece_near(kBall + Double3{0, 0, 5})], 6);
  extraction.finish = {};
  for (const auto& [surface, piece, seed] : measured.pieces) {
    extraction.pieces.kept = {{seed, surface}};
    const Measurements chosen = make_surfaces(device(), volume, extraction, {}, progress).measurements.value();
    EXPECT_NEAR(chosen.surfaces[surface].volume / piece.volume, 1, 0.01);
    EXPECT_EQ(chosen.surfaces[1 - surface].pieces, measured.surfaces[1 - surface].pieces);
  }
}

TEST_P(Choosing, FinishesOnTheHostWithANoteWhenTheWorkDoesNotFit) {
  Progress progress;
  const Extraction job{{{Level::of(0.5)}}, true, {}, {.largest = true}, {2, 20000}};
  const Opened opened = open_input({"builtin:gyroid:64:4", {.type = "float32"}}, progress);
  const SurfaceSet roomy = make_surfaces(device(), opened, job, {}, progress);
  const std::unique_ptr<Device> tight = device_within(10 << 20);
  const SurfaceSet set = make_surfaces(*tight, opened, job, {}, progress);
  EXPECT_THAT(roomy.notes, ElementsAre());
  EXPECT_THAT(set.notes, ElementsAre(HasSubstr("did not fit")));
  EXPECT_EQ(set.size(), roomy.size());
  EXPECT_NEAR(set.measurements.value().total.volume / roomy.measurements.value().total.volume, 1, 1e-3);
}

TEST_P(Choosing, TheFinishedMeshFollowsADragOnlyWhileThatIsQuick) {
  for (const bool is_quick : {true, false}) {
    Session session(device(), [] {});
    session.following_milliseconds = is_quick ? 1e9 : 0;
    Scene scene = scene_of({"builtin:sphere:16"});
    scene.first().finish.triangles = 100;
    session.open(scene);
    finish(session);
    session.scene.first().surfaces[0].level = Level::of(0.6);
    session.update(true);
    EXPECT_EQ(session.activity().has_value(), is_quick);
    EXPECT_EQ(session.shown_surface_set() != nullptr, is_quick);
    EXPECT_EQ(session.shown().first.first().surfaces[0].level.amount, is_quick ? 0.5 : 0.6);
    session.scene.first().surfaces[0].level = Level::of(0.7);
    if (!is_quick) session.update(false);
    for (; session.activity(); session.update(is_quick)) std::this_thread::yield();
    EXPECT_EQ(session.shown_surface_set()->extraction.surfaces[0].level.amount, 0.7);
  }
}

INKVIS_ON_EACH_BACKEND(Choosing);

}  // namespace
}  // namespace inkvis::test
