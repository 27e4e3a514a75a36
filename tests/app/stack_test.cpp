// Pictures of several layers, held against pictures of one layer that must look the same.
#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "app/pictures.hpp"
#include "inkvis/labels/sections.hpp"
#include "render/slice_painter.hpp"
#include "render/view_renderer.hpp"
#include "session/requests.hpp"

namespace inkvis::test {
namespace {

using Picture = std::vector<uint32_t>;

/// The mean difference of the bytes.
double distance_between(const Picture& a, const Picture& b) {
  double sum = 0;
  for (size_t i = 0; i < 4 * a.size(); ++i)
    sum += std::abs(static_cast<int>(a[i / 4] >> 8 * (i % 4) & 255) - static_cast<int>(b[i / 4] >> 8 * (i % 4) & 255));
  return sum / static_cast<double>(4 * a.size());
}

/// Of 32 cubed numbers from 0 to 3.
std::vector<uint8_t> random_blocks() {
  std::vector<uint8_t> numbers(sample_count({32, 32, 32}));
  for (size_t i = 0; i < numbers.size(); ++i) {
    const Int3 block = position_of(i, {32, 32, 32}) / 3;
    numbers[i] = static_cast<uint8_t>(scramble(block.x + 16 * block.y + 256 * block.z) % 4);
  }
  return numbers;
}

Geometry mirrored_and_uneven() {
  Geometry geometry{.origin = {-500, 20, 3}, .axes = {{{-1, 0.2, 0}, {0, 0.7, 0}, {0, 0.1, 1}}}};
  for (int z = 0; z < 32; ++z) geometry.tables[2].push_back(z + 0.02 * z * z);
  return geometry;
}

class Stacks : public OnEachBackend {
 protected:
  struct Stack {
    Scene scene{{},
                {.camera = {.focus = Double3{15.5, 15.5, 15.5}, .radius = 24},
                 .shadows = false,
                 .occlusion = false,
                 .outline = false}};
    Contents contents;
  };

  static void set(Stack& stack, const Flags& flags) {
    for (const auto& [name, value] : flags) setting_named(name).set(stack.scene, value, stack.scene.layers.size() - 1);
  }

  /// Layers of a ball in 32 cubed samples, unless one has a "file".
  Stack stack_of(const std::vector<Flags>& layers) {
    Stack stack;
    for (Flags flags : layers) {
      const bool has_file = !flags.empty() && flags[0].first == "file";
      stack.scene.layers.push_back({{has_file ? flags[0].second : "builtin:sphere:32"}});
      set(stack, {flags.begin() + (has_file ? 1 : 0), flags.end()});
      stack.contents.push_back(
          {load_to_show(device(), open_input(stack.scene.layers.back().input, progress_), progress_)});
    }
    resolve_defaults(stack.scene, device(), stack.contents);
    return stack;
  }

  /// Three slabs along y, seen from the front: label 7 is red, label 8 behind it green, and label 9 blue.
  Stack slabs(const Flags& flags = {}) {
    std::vector<uint8_t> numbers(sample_count({32, 32, 32}));
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = static_cast<uint8_t>(1 + position_of(i, {32, 32, 32}).y / 11);
    return labels_of(numbers, flags);
  }

  /// Of 32 cubed numbers from 0 to 3.
  Stack labels_of(const std::vector<uint8_t>& numbers, const Flags& flags, const Geometry& geometry = {}) {
    const auto map = volume_of(
        device(), Array::owning(device().upload(numbers), SampleType::uint8, {32, 32, 32}, device().info().ordinal),
        {.geometry = geometry});
    map->labels =
        std::make_shared<LabelTable>(std::vector<Label>{{7, "a", {1, 0, 0}}, {8, "b", {0, 1, 0}}, {9, "c", {0, 0, 1}}});
    Stack stack;
    stack.scene.layers.emplace_back().set_labels("all");
    set(stack, {{"azimuth", "0"}, {"elevation", "0"}});
    set(stack, flags);
    resolve_defaults(stack.scene, device(), *map);
    stack.contents = completed(device(), stack.scene, map, progress_);
    return stack;
  }

  Picture draw(const Stack& stack, int samples = 4) {
    Figure figure(renderer(), stack.scene, stack.contents, {96, 72, 1, samples});
    while (figure.advance()) EXPECT_LT(figure.share(), 1);
    return figure.image().pixels;
  }
  Picture draw_layers(const std::vector<Flags>& layers) { return draw(stack_of(layers)); }
  static Float3 middle_of(const Picture& picture) { return colour_from_bytes(picture[36 * 96 + 48]); }

  Renderer& renderer() {
    if (!renderer_) renderer_.emplace(painter_.emplace(device()));
    return *renderer_;
  }
  void TearDown() override {
    renderer_.reset();
    painter_.reset();
  }

 private:
  Progress progress_;
  std::optional<ComputePainter> painter_;
  std::optional<Renderer> renderer_;
};

TEST_P(Stacks, ShowALayerBesideAnEmptyOneAsItLooksAlone) {
  for (const Flags& flags : std::vector<Flags>{{{"mode", "mesh"}},
                                               {{"opacity", "0.4"}},
                                               {{"mode", "rays"}},
                                               {{"mode", "rays"}, {"opacity", "0.4"}},
                                               {{"mode", "volume"}},
                                               {{"mode", "mip"}},
                                               {{"mode", "volume"}, {"with-surfaces", "true"}},
                                               {{"clip", "true"}}}) {
    const Picture alone = draw_layers({flags});
    EXPECT_GT(distance_between(alone, draw_layers({{{"iso", "5"}}})), 1.5);
    EXPECT_LT(distance_between(alone, draw_layers({flags, {{"iso", "5"}}})), 0.35)
        << flags.back().first << " " << flags.back().second;
  }
}

TEST_P(Stacks, PutTheSurfacesOfLayersBetweenEachOtherInAnyOrder) {
  const Picture together =
      draw_layers({{{"iso", "0.4,0.55,0.7"}, {"colour", "#ff0000,#00ff00,#0000ff"}, {"opacity", "0.4,0.4,1"}}});
  const Flags ends{{"iso", "0.4,0.7"}, {"colour", "#ff0000,#0000ff"}, {"opacity", "0.4,1"}};
  for (const char* mode : {"mesh", "rays"}) {
    const Flags between{{"iso", "0.55"}, {"colour", "#00ff00"}, {"opacity", "0.4"}, {"mode", mode}};
    EXPECT_LT(distance_between(together, draw_layers({ends, between})), 0.4) << mode;
    EXPECT_LT(distance_between(together, draw_layers({between, ends})), 0.4) << mode;
  }
  EXPECT_GT(distance_between(together, draw_layers({ends})), 1.5);
}

TEST_P(Stacks, MixVolumesThatOverlap) {
  const auto mist = [](const std::string& colour, const std::string& opacity) {
    return Flags{
        {"mode", "volume"}, {"lighting", "false"}, {"transfer", "0.49:0:" + colour + ",0.5:" + opacity + ":" + colour}};
  };
  // Light adds up in linear units, and two mists that each let 0.9 through let 0.81 through.
  const Picture mixed = draw_layers({mist("#b4b400", "0.19")});
  const Flags red = mist("#ff0000", "0.1"), green = mist("#00ff00", "0.1");
  // A GPU samples textures from the second frame of a volume on, and has a kernel of its own for two.
  const Flags clear = mist("#0000ff", "0");
  for (const std::vector<Flags>& layers : {std::vector{red, green}, {green, red}, {clear, red, green}})
    EXPECT_LT(distance_between(mixed, draw_layers(layers)), 0.3);
}

TEST_P(Stacks, HideAVolumeBehindAnotherOnAnotherGrid) {
  const auto dense = [](const std::string& file, const std::string& colour, const std::string& spacing,
                        const std::string& move) {
    return Flags{{"file", file},        {"spacing", spacing},
                 {"move", move},        {"azimuth", "0"},
                 {"elevation", "0"},    {"mode", "volume"},
                 {"lighting", "false"}, {"transfer", "0.49:0:" + colour + ",0.5:0.9:" + colour}};
  };
  for (const bool red_in_front : {false, true}) {
    const Float3 seen =
        middle_of(draw_layers({dense("builtin:sphere:32", "#ff0000", "1,1,1", "0,0,0"),
                               dense("builtin:sphere:16", "#0000ff", "2,2,2", red_in_front ? "0,12,0" : "0,-12,0")}));
    EXPECT_LT(length(seen - (red_in_front ? Float3{1, 0, 0} : Float3{0, 0, 1})), 0.05);
  }
}

TEST_P(Stacks, AddTheLightOfChannels) {
  const auto channel = [](const char* colour) {
    return Flags{{"mode", "mip"}, {"blend", "add"}, {"window-map", "colour"}, {"window", "0:0.5"}, {"colour", colour}};
  };
  const Stack stack = stack_of({channel("#ff0000"), channel("#00ff00")});
  EXPECT_LT(length(middle_of(draw(stack)) - Float3{1, 1, 0}), 0.02);
}

TEST_P(Stacks, RefuseMoreJointVolumesThanTheLimit) {
  const Stack stack = stack_of(std::vector<Flags>(kMostBlendedVolumes + 1, {{"mode", "volume"}}));
  EXPECT_THROW(draw(stack), TooLarge);
}

TEST_P(Stacks, RefineInPiecesToThePictureThatIsDrawnWhole) {
  const Stack stack =
      stack_of({{{"iso", "0.7"}}, {{"mode", "volume"}}, {{"mode", "mip"}, {"blend", "add"}, {"window", "0:4"}}});
  ViewRenderer view(renderer());
  while (view.refresh(stack.scene, stack.contents, {601, 401, 1, false}) != ViewRenderer::State::at_rest) {
  }
  const Picture refined = renderer().painter().read_colours();
  for (int sample = 0; sample < view.samples(); ++sample)
    renderer().draw(stack.scene, stack.contents, {.width = 601, .height = 401, .sample = sample});
  EXPECT_LT(distance_between(refined, renderer().painter().read_colours()), 0.05);
}

TEST_P(Stacks, ShowAndPickTheNearestLabelThatIsNotHidden) {
  Stack stack = slabs();
  for (const auto& [hidden, axis] : {std::pair("", 0), {"7", 1}, {"A,8", 2}}) {
    stack.scene.first().look.hidden_labels = hidden;
    const Float3 seen = middle_of(draw(stack));
    EXPECT_GT(seen[axis], 2 * (seen.x + seen.y + seen.z - seen[axis])) << hidden;
    EXPECT_TRUE(renderer().label_at(0.5, 0.5).value().id == 7 + axis) << hidden;
    EXPECT_FALSE(renderer().label_at(0.01, 0.5));
  }
}

TEST_P(Stacks, ShowTheLabelThatTheClipPlaneCuts) {
  const Stack stack = slabs({{"clip", "true"}});
  const Float3 seen = middle_of(draw(stack));
  EXPECT_GT(seen.y, 2 * (seen.x + seen.z));
  EXPECT_TRUE(renderer().label_at(0.5, 0.5).value().id == 8);
}

TEST_P(Stacks, PickTheLabelWhoseColourAPixelHas) {
  std::mt19937 random(9);
  const auto any = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (const Flags& flags : std::vector<Flags>{{{"hide-labels", "8"}},
                                               {{"clip", "true"}},
                                               {{"clip", "true"}, {"solid-cut", "false"}},
                                               {{"triangles", "9000"}}}) {
    for (const bool is_plain : {true, false}) {
      const Geometry geometry = is_plain ? Geometry{} : mirrored_and_uneven();
      Stack stack = labels_of(random_blocks(), flags, geometry);
      Camera& camera = stack.scene.view.camera = {.focus = geometry.to_world({16, 16, 16}), .radius = 4};
      camera.azimuth = any(-40, 40), camera.elevation = any(-40, 40), camera.orthographic = is_plain;
      const Picture picture = draw(stack);
      int tried = 0, wrong = 0;
      for (int pixel = 0; pixel < 96 * 72; pixel += 23) {
        // A highlight adds the same to all three.
        const Float3 seen = colour_from_bytes(picture[pixel]);
        std::array order{0, 1, 2};
        std::ranges::sort(order, {}, [&](int axis) { return seen[axis]; });
        if (seen[order[0]] != seen[order[1]] || seen[order[2]] < seen[order[1]] + 0.1) continue;
        const int row = pixel / 96;
        const auto picked = renderer().label_at((pixel % 96 + 0.5) / 96, 1 - (row + 0.5) / 72);
        ++tried, wrong += picked && picked->id == 7 + order[2] ? 0 : 1;
      }
      EXPECT_GT(tried, 150) << flags[0].first;
      EXPECT_EQ(wrong, 0) << flags[0].first << ", of " << tried;
    }
  }
}

TEST_P(Stacks, CutUnsmoothedShellsWhereTheirVoxelsAreCutFromAnyViewpoint) {
  std::mt19937 random(5);
  const auto any = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (const Geometry& geometry : {Geometry{}, mirrored_and_uneven()}) {
    const Stack stack = labels_of(random_blocks(), {{"label-smoothing", "0"}}, geometry);
    const Volume& map = *stack.contents[0].volume;
    const Buffer colours = device().upload(std::vector<uint32_t>{0, 0xff0000ff, 0, 0xff00ff00});
    const Box whole = Box::whole(map.info.extent);
    FilmBuffer films(device());
    int seen = 0;
    for (int trial = 0; trial < 30; ++trial) {
      Camera aim{.focus = geometry.to_world({any(8, 24), any(8, 24), any(8, 24)}), .radius = 24};
      aim.azimuth = any(0, 360), aim.elevation = any(-80, 80), aim.zoom = trial % 2 == 0 ? 1 : any(4, 30);
      aim.orthographic = trial % 3 == 0;
      LabelSection section{view_of(aim, corners_of(geometry, whole), Space::none, 4.0 / 3)};
      if (trial % 5 == 0) section.camera.part_centre[1] = section.camera.part_size[0] = 0.5;
      section.clip = {*aim.focus, Double3{any(-1, 1), any(-1, 1), any(-1, 1)} - section.camera.forward};
      section.is_cut = true, section.box = whole, section.colours = colours.as<uint32_t>();
      const auto cut = [&] {
        const Film film = films.reserve(96, 72, {});
        draw_section(device(), map.planes(), geometry, section, film);
        return develop(device(), film);
      };
      const Picture of_voxels = cut();
      section.shells = &stack.contents[0].labels->shells;
      EXPECT_LT(distance_between(cut(), of_voxels), 0.5) << trial;
      seen += std::set(of_voxels.begin(), of_voxels.end()).size() > 1 ? 1 : 0;
    }
    EXPECT_GT(seen, 20);
  }
}

TEST_P(Stacks, LayLabelsOverTheValuesInSlicesWhateverTheirOrder) {
  Stack stack = slabs({{"slice-opacity", "0.5"}});
  const Stack white = stack_of({{{"window", "-2:-1"}, {"slice-outlines", "false"}}});
  stack.scene.layers.push_back(white.scene.first());
  stack.contents.push_back(white.contents[0]);
  const RayCamera camera{{15.5, 15.5, 15.5}, {0, 0, -1}, {16, 0, 0}, {0, 16, 0}, true};
  SlicePainter painter(device());
  const Picture slice = develop(device(), painter.paint(stack.scene, stack.contents, {32, 32, camera}));
  const auto distance_at = [&](int y, Float3 colour) { return length(colour_from_bytes(slice[y * 32 + 16]) - colour); };
  EXPECT_LT(distance_at(5, {1, 0.5F, 0.5F}), 0.01);
  EXPECT_LT(distance_at(16, {0.5F, 1, 0.5F}), 0.01);
  // The outlines of the two, where they meet.
  EXPECT_LT(distance_at(10, {1, 0, 0}) + distance_at(11, {0, 1, 0}), 0.01);
}

TEST_P(Stacks, ShowAllOfASliceThatLiesOnTheClipPlane) {
  for (Stack stack : {slabs(), stack_of({{{"window", "-2:-1"}}})}) {
    set(stack, {{"clip", "true"}, {"clip-normal", "1,2,3"}});
    const ClipPlane plane = clip_plane(stack.scene.view).value();
    stack.scene.view.crosshair = plane.point;
    const auto slice = [&] {
      SlicePainter painter(device());
      const FrameOptions frame{96, 72, view_of(stack.scene, stack.contents, 96.0 / 72)};
      return develop(device(), painter.paint(stack.scene, stack.contents, frame, plane.normal));
    };
    const Picture clipped = slice();
    stack.scene.view.clip = false;
    EXPECT_NE(clipped[36 * 96 + 48], clipped[0]);
    EXPECT_EQ(distance_between(clipped, slice()), 0);
  }
}

TEST_P(Stacks, LeaveOutOfAViewOnlyTheLabelsThatDoNotFit) {
  int omitted = 0, whole = 0;
  for (uint64_t limit = 64 << 10; whole == 0 && limit < 64 << 20; limit += limit / 3) {
    const std::unique_ptr<Device> small = device_within(limit);
    Stack stack = stack_of({{{"iso", "0.5"}, {"colour", "#00ff00"}, {"mode", "rays"}}});
    const Stack labels = slabs();
    stack.scene.layers.push_back(labels.scene.first());
    stack.contents.push_back(labels.contents[0]);
    stack.scene.view.camera = labels.scene.view.camera;
    ComputePainter painter(*small);
    Renderer limited(painter);
    ViewRenderer view(limited);
    while (view.refresh(stack.scene, stack.contents, {96, 72, 1, false}) != ViewRenderer::State::at_rest) {
    }
    if (view.problem()) continue;
    const Float3 seen = middle_of(limited.painter().read_colours());
    const bool has_labels = view.omissions().empty();
    EXPECT_GT(seen[has_labels ? 0 : 1], 2 * seen[has_labels ? 1 : 0]) << limit;
    EXPECT_EQ(view.label_at(48, 36).has_value(), has_labels) << limit;
    ++(has_labels ? whole : omitted);
  }
  EXPECT_GT(omitted, 0);
  EXPECT_EQ(whole, 1);
}

INKVIS_ON_EACH_BACKEND(Stacks);

}  // namespace
}  // namespace inkvis::test
