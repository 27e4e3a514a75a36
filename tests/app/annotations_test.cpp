// What the scale bar and the legend say.
#include "render/annotations.hpp"

#include <gtest/gtest.h>

#include "session/requests.hpp"

namespace inkvis::test {
namespace {

struct Recorder final : Canvas {
  Recorder() { std::tie(width, height, line) = std::tuple(800, 600, 12); }
  void rectangle(float left, float /*top*/, float right, float /*bottom*/, Float3 /*colour*/,
                 float /*opacity*/) override {
    widths.push_back(right - left);
  }
  void text(float /*x*/, float /*y*/, float /*align*/, const std::string& words, Float3 /*colour*/) override {
    texts.push_back(words);
  }

  std::vector<float> widths;
  std::vector<std::string> texts;
};

TEST(Annotations, TheScaleBarIsAsLongAsWhatItNamesLooksAtTheFocus) {
  const auto volume = std::make_shared<Volume>();
  volume->info.extent = {9, 9, 9};
  volume->info.geometry.unit = "mm";
  for (const bool orthographic : {false, true}) {
    Scene scene{.view = {.camera = {.focus = Double3{4, 4, 4}, .radius = 90, .zoom = 2, .orthographic = orthographic},
                         .scale_bar = true}};
    Recorder canvas;
    annotate(canvas, scene, volume, false);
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
    annotate(canvas, {{{.input = {.colour_by = "p"}, .look = {.colour_range = range}}}}, volume, false);
    EXPECT_EQ(canvas.texts, texts);
  }
}

}  // namespace
}  // namespace inkvis::test
