// What annotations say, and that they never collide.
#include "render/annotations.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/text.hpp"
#include "render/captions.hpp"
#include "render/panes.hpp"
#include "session/requests.hpp"

namespace inkvis::test {
namespace {

/// Every letter is half a line wide.
struct Recorder final : Canvas {
  explicit Recorder(float across = 800, float up = 600) { std::tie(width, height, line) = std::tuple(across, up, 12); }
  void rectangle(Rect area, Float3 /*colour*/, float /*opacity*/) override { widths.push_back(area.width()); }
  void disc(Point /*middle*/, float /*radius*/, Float3 /*colour*/) override {}
  void stroke(Point /*from*/, Point /*to*/, float /*thickness*/, Float3 /*colour*/, float /*opacity*/) override {}
  float width_of(const std::string& words, Lettering /*lettering*/) const override {
    return line / 2 * static_cast<float>(letters_of(words).size());
  }
  void text(Point at, float align, const std::string& words, Float3 /*colour*/, Lettering lettering) override {
    const float size = width_of(words, lettering);
    texts.push_back(words);
    places.push_back(Rect::round(at + Point{(0.5F - align) * size, 0}, {size / 2, 0.45F * line}));
  }

  /// The letters of the orientation marker may cover each other, as its arms do.
  void expect_texts_apart(Rect within) const {
    for (size_t i = 0; i < texts.size(); ++i) {
      const Rect& own = places[i];
      EXPECT_TRUE(own.left >= within.left && own.top >= within.top && own.right <= within.right &&
                  own.bottom <= within.bottom)
          << texts[i];
      for (size_t k = 0; k < i; ++k) {
        const bool are_arms = is_one_of(texts[i], {"X", "Y", "Z"}) && is_one_of(texts[k], {"X", "Y", "Z"});
        EXPECT_TRUE(are_arms || own.width() == 0 || places[k].width() == 0 || !own.overlaps(places[k]))
            << texts[i] << " and " << texts[k];
      }
    }
  }

  std::vector<float> widths;
  std::vector<std::string> texts;
  std::vector<Rect> places;
};

TEST(Annotations, TheScaleBarIsAsLongAsWhatItNamesLooksAtTheFocus) {
  const auto volume = std::make_shared<Volume>();
  volume->info.extent = {9, 9, 9};
  volume->info.geometry.unit = "mm";
  for (const bool orthographic : {false, true}) {
    Scene scene{.view = {.camera = {.focus = Double3{4, 4, 4}, .radius = 90, .zoom = 2, .orthographic = orthographic},
                         .scale_bar = true}};
    Recorder canvas;
    annotate(canvas, scene, volume, kLightInk);
    ASSERT_EQ(canvas.texts, std::vector<std::string>{"20 mm"});
    const RayCamera view = view_of(scene, *volume, 800.0 / 600);
    EXPECT_NEAR(canvas.widths[0], 400 * project(view, *scene.view.camera.focus + normalized(view.right) * 20).x, 0.01);
  }
}

TEST(Annotations, TheLegendsLabelsDifferHoweverNarrowItsRange) {
  const std::pair<Range, std::vector<std::string>> cases[] = {
      {{0, 1.0 / 3}, {"p", "0", "0.167", "0.333"}},
      {{101300, 101340}, {"p", "101300", "101320", "101340"}},
      {{-273.16, -273.15}, {"p", "-273.16", "-273.155", "-273.15"}},
      {{1e9, 1e9 + 1}, {"p", "1000000000", "1000000000.5", "1000000001"}},
      {{0, 2e20}, {"p", "0", "1e+20", "2e+20"}}};
  const auto volume = std::make_shared<Volume>();
  volume->colour.emplace();
  for (const auto& [range, texts] : cases) {
    Recorder canvas;
    annotate(canvas,
             {{{.input = {.colour_by = "p"}, .look = {.colour_range = range}}},
              {.camera = {.focus = Double3{}, .radius = 1}}},
             volume, kLightInk);
    EXPECT_EQ(canvas.texts, texts);
  }
}

TEST(Annotations, NoTextCoversAnotherOrLeavesThePicture) {
  std::mt19937 random(7);
  const auto within = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  size_t written = 0;
  for (int trial = 0; trial < 400; ++trial) {
    SCOPED_TRACE(trial);
    const auto volume = std::make_shared<Volume>();
    volume->info.extent = Double3{within(2, 300), within(2, 300), within(2, 300)}.as<int>();
    volume->info.geometry.origin = {within(-1e4, 1e4), 0, within(-9, 9)};
    volume->info.geometry.unit = "µm";
    volume->colour.emplace();
    const BoxCorners box = corners_of(volume->info.geometry, Box::whole(volume->info.extent));
    const auto somewhere = [&] {
      return box[0] + (box[7] - box[0]) * Double3{within(0, 1), within(0, 1), within(0, 1)};
    };
    Scene scene{
        {{.input = {.colour_by = std::string(trial % 90, 'p')}, .look = {.colour_range = Range{-1234.5, 77777}}}},
        {.camera = {.azimuth = within(-180, 180),
                    .elevation = within(-90, 90),
                    .zoom = within(0.5, 1.3),
                    .orthographic = trial % 2 == 0,
                    .roll = within(-180, 180)},
         .scale_bar = true,
         .crosshair = somewhere(),
         .measures = {{{somewhere(), somewhere()}}, {{somewhere(), somewhere(), somewhere()}}},
         .captions = {std::string(trial % 50, 'T') + " and a title of several words\nin two lines", true, true, true,
                      true}}};
    fit_camera(scene.view.camera, box, Space::none);
    const auto across = static_cast<float>(within(40, 900)), up = static_cast<float>(within(40, 700));
    Recorder view(across, up), slice(across, up), captions(across, up);
    annotate(view, scene, volume, kLightInk);
    const SliceView plane = slice_views(Space::none)[trial % 3];
    annotate_slice(slice, plane, slice_camera(plane, box, scene.view, across, up), scene, volume);
    const Rect rest = Captioner().draw(captions, captions, scene, volume, kLightInk);
    for (const Recorder* canvas : {&view, &slice, &captions}) canvas->expect_texts_apart({0, 0, across, up});
    for (const Rect& place : captions.places) EXPECT_FALSE(place.width() > 0 && place.overlaps(rest));
    EXPECT_GT(rest.width() * rest.height(), across * up / 4);
    written += view.texts.size();
  }
  EXPECT_GT(written, 400 * 12);
}

TEST(Annotations, AxesHaveTheWorldsNumbersAndUnit) {
  const auto volume = std::make_shared<Volume>();
  volume->info.extent = {101, 101, 101};
  volume->info.geometry = {.origin = {100, -50, 1000}, .space = Space::lps, .unit = "mm"};
  const Scene scene{.view = {.camera = {.focus = Double3{150, 0, 1050}, .radius = 120}, .captions = {.axes = true}}};
  Recorder canvas;
  annotate(canvas, scene, volume, kLightInk);
  for (const char* words : {"x, R to L (mm)", "y, A to P (mm)", "z, I to S (mm)", "150", "50", "1040"})
    EXPECT_EQ(std::ranges::count(canvas.texts, words), 1) << words << " in " << ::testing::PrintToString(canvas.texts);
}

TEST(Annotations, EachAxisHasItsTitleAndTwoNumbersAtAnyRoll) {
  const auto volume = std::make_shared<Volume>();
  volume->info.extent = {61, 61, 61};
  volume->info.geometry.origin = {1020, 2020, 3020};
  for (int roll = -180; roll < 180; roll += 7) {
    const Camera camera{.focus = Double3{1050, 2050, 3050}, .radius = 80, .roll = static_cast<double>(roll)};
    Recorder canvas;
    annotate(canvas, {.view = {.camera = camera, .captions = {.axes = true}}}, volume, kLightInk);
    for (int axis = 0; axis < 3; ++axis) {
      const auto is_its_number = [&](const std::string& words) { return words[0] == '1' + axis; };
      EXPECT_EQ(std::ranges::count(canvas.texts, std::string(1, "xyz"[axis])), 1) << roll;
      EXPECT_GE(std::ranges::count_if(canvas.texts, is_its_number), 2) << roll;
    }
  }
}

TEST(Annotations, ATimeStampHasTheDecimalsThatAllStepsNeed) {
  EXPECT_EQ(time_stamp({.times = {0, 1, 2}}, 2), "step 2");
  EXPECT_EQ(time_stamp({.times = {0, 1, 2}, .time_unit = "s"}, 2), "t = 2 s");
  EXPECT_EQ(time_stamp({.times = {0.5, 0.75, 1}}, 2), "t = 1.00");
  EXPECT_EQ(time_stamp({.times = {0, 0.1F, 0.2F}, .time_unit = "ms"}, 1), "t = 0.1 ms");
  EXPECT_EQ(time_stamp({.times = {1e-9, 2e-9}}, 1), "t = 2e-09");
  EXPECT_EQ(time_stamp({.times = {1e6, 1e6 + 0.5}}, 1), "t = 1000000.5");
}

TEST(Annotations, PanesFillTheirAreaAndNeverOverlap) {
  for (int trial = 0; trial < 120; ++trial) {
    const Rect area{3, 5, static_cast<float>(40 + 7 * trial), static_cast<float>(700 - 5 * trial)};
    const View view{.slices = true, .slice = {.layout = static_cast<SliceLayout>(trial % 2)}};
    const Panes panes =
        arrange_panes(view, Space::ras, area, {std::min(area.width(), area.height()) / 3, trial % 4 == 0});
    std::vector<Rect> all{panes.view.value()};
    for (const auto& [slice, part] : panes.slices) all.push_back(part);
    float covered = 0;
    for (const Rect& one : all) {
      covered += one.width() * one.height();
      EXPECT_EQ(std::ranges::count_if(all, [&](const Rect& other) { return one.overlaps(other); }), 1);
      EXPECT_GE(all[0].width() * all[0].height() + area.width(), one.width() * one.height());
    }
    EXPECT_EQ(all.size(), 4);
    EXPECT_NEAR(covered, area.width() * area.height(), 2 * (area.width() + area.height()));
  }
}

}  // namespace
}  // namespace inkvis::test
