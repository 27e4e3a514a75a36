#include "engine/load.hpp"
#include "kernels/support.hpp"
#include "scene/camera.hpp"
#include "scene/settings.hpp"
#include "scene/slices.hpp"
#include "session/defaults.hpp"
#include "session/requests.hpp"

namespace inkvis::test {
namespace {

/// Some value that the setting takes, other than its default.
std::string another_value(const Setting& setting) {
  std::string usual = setting.get({});
  std::vector<std::string> candidates = setting.choices;
  candidates.insert(candidates.end(),
                    {"true", "false", "below", "2", "0.5", "2:3", "2,3,4", "2x3x4", "1:2,3:4,5:6", "#102030", "mm",
                     "5=#102030", "1:0.5:#102030,2:1:#ffffff", "all", "1,2,3/4,5,6", "a=1,2,3,4"});
  for (const std::string& candidate : candidates) {
    try {
      Scene scratch;
      setting.set(scratch, candidate);
      if (candidate != usual) return candidate;
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): the next may suit.
    }
  }
  return usual;
}

TEST(Settings, EachSetsItsOwnValueAndNoOtherAndReadsItBack) {
  for (const Setting& setting : settings()) {
    SCOPED_TRACE(setting.name);
    Scene scene;
    const std::string value = another_value(setting);
    setting.set(scene, value);
    EXPECT_FALSE(scene == Scene{});
    for (const Setting& other : settings()) {
      const bool follows = setting.name == "style" && is_one_of(other.name, {"background", "silhouettes"});
      EXPECT_EQ(other.get(scene) != other.get({}), &other == &setting || follows) << other.name;
    }
    EXPECT_EQ(setting.get(scene), value);
    setting.set(scene, setting.get({}));
    EXPECT_TRUE(scene == Scene{});
  }
}

TEST(Settings, AddressOneLayerOrTheViewAsTheirScopeSays) {
  for (const Setting& setting : settings()) {
    Scene scene{{{}, {}}};
    setting.set(scene, another_value(setting), 1);
    const bool is_shared = setting.scope == Setting::Scope::view;
    EXPECT_TRUE(scene.first() == Layer{}) << setting.name;
    EXPECT_EQ(scene.layers[1] == Layer{}, is_shared) << setting.name;
    EXPECT_EQ(scene.view == View{}, !is_shared) << setting.name;
    EXPECT_EQ(setting.get(scene, 1), another_value(setting));
  }
}

TEST(Settings, ListSurfacesUpToTheLastThatWasSet) {
  Scene scene;
  find_setting("iso")->set(scene, "1,2,3");
  scene.first().surfaces[1].opacity = 0.5F;
  EXPECT_EQ(find_setting("opacity")->get(scene), "1,0.5");
  EXPECT_EQ(find_setting("colour")->get(scene), "");
  find_setting("colour")->set(scene, "white,black,white,black");
  EXPECT_EQ(find_setting("colour")->get(scene), "#ffffff,#000000,#ffffff,#000000");
  find_setting("iso")->set(scene, "1");
  add_opposite_surface(scene.first());
  EXPECT_EQ(find_setting("iso")->get(scene), "1,-1");
  EXPECT_TRUE(scene.first().colour_of(1) == Srgb(0, 0, 0) && scene.first().opacity_of(1) == 0.5F);
}

TEST(Settings, OfferEveryStrategyThatWasReleased) {
  for (const char* name : {"none", "thrust", "scan", "sort", "cub", "atomic", "ballot", "ink-collate", "ink-sections",
                           "ink-compact", "serial"}) {
    Scene scene;
    EXPECT_NO_THROW(find_setting("strategy")->set(scene, name)) << name;
  }
}

TEST(Overviews, CropToTheLastSampleThoughTheyLeaveItOut) {
  Volume overview;
  overview.info.extent = {33, 33, 33};
  overview.overview = Overview::of({}, {}, 3);
  overview.unbinned = {.extent = {101, 100, 99}};
  EXPECT_EQ(box_setting({{1, 0, 2}, {32, 10, 32}}, overview), (Box{{3, 0, 6}, {100, 32, 98}}));
}

TEST(Settings, RefuseNonsenseAndChangeNothing) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"iso", "nan"},       {"iso", "3,"},      {"iso", "101%"},      {"inside", "above,below"}, {"dims", "4x4"},
      {"dims", "0x1x1"},    {"box", "5:2,:,:"}, {"colour", "#12345"}, {"opacity", "2"},          {"zoom", "0"},
      {"spacing", "1,0,1"}, {"mode", "x"},      {"window", "3:3"},    {"transfer", "1:0:white"}};
  for (const auto& [name, value] : mistakes) {
    Scene scene;
    EXPECT_THROW(find_setting(name)->set(scene, value), UsageError) << name << " " << value;
    EXPECT_TRUE(scene == Scene{});
  }
}

TEST(ValueText, KeepsTextFromBecomingAFormulaOrAnotherColumn) {
  EXPECT_EQ(csv_field("plain"), "plain");
  EXPECT_EQ(csv_field("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csv_field("=1+1"), "\"'=1+1\"");
  EXPECT_EQ(parse_bytes("1.5GiB"), 3ULL << 29);
  EXPECT_EQ(grouped(1234567), "1,234,567");
}

TEST(Anatomy, ViewsAndSlicesAreLabelledAsRadiologistsExpect) {
  const BoxCorners corners = corners_of({}, Box::whole({2, 2, 2}));
  for (const Space space : {Space::lps, Space::ras}) {
    std::string seen, slices;
    for (const NamedView& named : kNamedViews) {
      Camera camera{named.azimuth, named.elevation};
      fit_camera(camera, corners, space);
      seen += direction_name(-view_of(camera, corners, space, 1).forward, space);
    }
    for (const SliceView& slice : slice_views(space))
      slices += direction_name(slice.right, space) + direction_name(slice.up, space);
    EXPECT_EQ(seen, "APLRSI");
    EXPECT_EQ(slices, "LALSPS");
  }
  EXPECT_EQ(direction_name({1, 0, 0}, Space::lps), "L");
  EXPECT_EQ(direction_name({0, 1, 0}, Space::ras), "A");
  EXPECT_EQ(direction_name({1, 0, 0}, Space::las) + direction_name({0, 1, 0}, Space::las), "LA");
}

}  // namespace
}  // namespace inkvis::test
