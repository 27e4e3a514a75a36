// The planes of slices, saved views, linked levels, and undoing them.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "engine/prepare.hpp"
#include "scene/history.hpp"
#include "scene/saved_views.hpp"
#include "scene/settings.hpp"
#include "scene/slices.hpp"
#include "scene/view_settings.hpp"

namespace inkvis::test {
namespace {

Double3 random_angles(std::mt19937& random) {
  std::uniform_real_distribution<double> degrees(-180, 180);
  return {degrees(random), degrees(random), degrees(random)};
}

TEST(Slices, TurnAboutOneOfThemAndLeaveThatOneAsItIs) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Double3 turn = trial < 3 ? Double3{20, 90, 10} : random_angles(random);
    const auto before = slice_views(Space::ras, turn);
    const int held = trial % 3, other = (held + 1) % 3;
    const auto after = slice_views(Space::ras, turned_further(turn, before[held].forward(), 30));
    EXPECT_LT(length(after[held].right - before[held].right), 1e-5);
    EXPECT_NEAR(dot(cross(before[other].forward(), after[other].forward()), before[held].forward()), 0.5, 1e-6);
    EXPECT_NEAR(dot(after[held].forward(), after[other].forward()), 0, 1e-9);
    EXPECT_NEAR(dot(after[other].right, after[other].up), 0, 1e-9);
  }
}

TEST(Slices, ANormalKeepsThePatientsRightOnTheLeft) {
  for (const Space space : {Space::lps, Space::ras}) {
    for (const char* normal : {"z", "AXIAL", "0,0,1", "0,0,-5", "0.2,0.1,1", "1e-300,0,-1e-299"}) {
      const SliceView slice = lone_slice({.alone = normal}, space);
      EXPECT_EQ(direction_name(slice.right, space) + direction_name(slice.up, space), "LA") << normal;
    }
    EXPECT_NEAR(length(cross(lone_slice({.alone = "1,2,3"}, space).forward(), {1, 2, 3})), 0, 1e-12);
  }
  for (const char* wrong : {"w", "0,0,0", "1,2", "1,2,x"})
    EXPECT_THROW(lone_slice({.alone = wrong}, Space::none), UsageError);
}

TEST(Slices, AlignToAnyGridAndThenStepFromSampleToSample) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    VolumeInfo info{.extent = {7, 8, 9}};
    const Double3 tilt = random_angles(random);
    info.geometry.axes = {{turned({-2, 0, 0}, tilt), turned({0, 1, 0}, tilt), turned({0, 0, 3}, tilt)}};
    info.geometry.tables[2] = {0, 1, 2, 4, 8, 9, 10, 11, 20};
    std::set<std::string> ends;
    for (const SliceView& slice : slice_views(Space::none, turn_onto_grid(info.geometry))) {
      const Double3 start = info.geometry.to_world({3, 3, 3}), next = stepped_through(slice, info, start, 1);
      EXPECT_NEAR(length(info.geometry.to_index(next) - Double3{3, 3, 3}), 1, 1e-5);
      EXPECT_LT(dot(next - start, slice.forward()), 0);
      for (const int steps : {-99, 99})
        ends.insert(slice_place(slice, info, stepped_through(slice, info, start, steps)));
    }
    EXPECT_EQ(ends, (std::set<std::string>{"1 / 7", "7 / 7", "1 / 8", "8 / 8", "1 / 9", "9 / 9"}));
  }
}

TEST(SavedViews, KeepAnyNameAndAFlightPassesThroughEach) {
  const std::vector<SavedView> views{
      {"a=b; 100%3B", {.azimuth = 170, .focus = Double3{1, 2, 3}, .radius = 4, .roll = 5}},
      {"ß,/", {.azimuth = -170, .focus = Double3{3, 2, 3}, .radius = 16}},
      {"near", {.azimuth = 0, .zoom = 2}}};
  EXPECT_EQ(parse_saved_views(saved_views_text(views)), views);
  const Camera present{.focus = Double3{}, .radius = 1};
  EXPECT_EQ(camera_between(views, present, 0), views[0].camera);
  EXPECT_EQ(camera_between(views, present, 0.5), views[1].camera);
  const Camera between = camera_between(views, present, 0.25);
  EXPECT_EQ(std::tuple(between.azimuth, between.radius, between.focus), std::tuple(180, 8, Double3{2, 2, 3}));
  EXPECT_EQ(camera_between(views, present, 1).zoom, 2);
  for (const char* wrong : {"a", "=1,2", "a=1", "a=1,2,3", "a=1,2,0,0", "a=x,2"})
    EXPECT_THROW(parse_saved_views(wrong), UsageError) << wrong;
}

TEST(Pairs, MoveTogetherUnlessTheyAreUnlinked) {
  Layer layer{.surfaces = {{Level::of(2)}, {Level::of(5)}, {Level::of(-2), Inside::below}}};
  const auto levels = [&] { return setting_named("iso").get({{layer}}); };
  layer.move_level(2, 0);
  layer.move_level(0, 3);
  layer.move_level(1, 6);
  EXPECT_EQ(levels(), "3,6,-3");
  layer.look.links_pair = false;
  layer.move_level(0, 4);
  EXPECT_EQ(levels(), "4,6,-3");
}

TEST(Undo, TakesBackEverySettingOfSlicesAndFigures) {
  const std::map<std::string, std::string> texts{
      {"slice", "y"}, {"slice-turn", "1,2,3"},    {"slice-focus", "1,2,3"}, {"slice-planes", "all"},
      {"title", "T"}, {"measure", "0,0,0/1,1,1"}, {"views", "top"}};
  std::vector<Setting> all = slice_settings();
  std::ranges::copy(figure_settings(), std::back_inserter(all));
  all.push_back(style_setting());
  for (const Setting& setting : all) {
    Scene scene;
    History history(scene);
    setting.set(scene, setting.kind == Setting::Kind::flag     ? to_text(setting.get(scene) != "true")
                       : setting.kind == Setting::Kind::choice ? setting.choices.back()
                       : setting.kind == Setting::Kind::number ? "7"
                                                               : texts.at(std::string(setting.name)));
    const Scene edited = scene;
    history.record(scene);
    history.undo(scene);
    EXPECT_TRUE(scene == Scene{} && edited != scene) << setting.name;
    history.redo(scene);
    EXPECT_TRUE(scene == edited) << setting.name;
  }
}

TEST(Undo, TakesManyNotchesOfZoomAsOneStep) {
  Scene scene;
  History history(scene);
  scene.view.slices = true;
  for (int notch = 0; notch < 5; ++notch) history.record(scene), scene.view.slice.zoom *= 2;
  history.record(scene);
  history.undo(scene);
  EXPECT_TRUE(scene.view.slices && scene.view.slice.zoom == 1);
}

}  // namespace
}  // namespace inkvis::test
