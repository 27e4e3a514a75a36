// A session's layers, as they are added, edited, undone and stored.
#include "scene/layers.hpp"

#include <fstream>

#include "app/with_files.hpp"
#include "scene/label_looks.hpp"
#include "scene/scene_file.hpp"
#include "session/label_cells.hpp"
#include "session/label_rows.hpp"

namespace inkvis::test {
namespace {

using Layers = WithFiles;

std::vector<std::string> names_in(const Scene& scene) {
  std::vector<std::string> names(scene.layers.size());
  std::ranges::transform(scene.layers, names.begin(), [](const Layer& layer) { return name_of(layer); });
  return names;
}

TEST_P(Layers, StayAsTheyAreWhenAnotherCannotBeAdded) {
  Session session(device(), [] {});
  session.open(write_step(0, 10));
  session.add("builtin:sphere:16");
  finish(session);
  const Scene before = session.scene;
  ASSERT_EQ(before.layers.size(), 2);
  session.add(path_of("missing.nii"));
  finish(session);
  EXPECT_NE(session.failure.value().message.find("missing.nii"), std::string::npos);
  EXPECT_TRUE(session.scene == before);
}

TEST_P(Layers, KeepOneThatFailsInTheSceneAndLoadItOnceItIsFound) {
  Scene scene{{{{path_of("moved.nrrd")}}, {{"builtin:sphere:16"}}}};
  scene.first().surfaces = {{Level::of(33)}};
  write_scene(scene, path_of("both.json"));
  Session session(device(), [] {});
  session.open(path_of("both.json"));
  finish(session);
  EXPECT_NE(session.of_layer(0).problem().find("moved.nrrd"), std::string::npos);
  EXPECT_EQ(session.current(), 1);
  write_scene(session.scene, path_of("again.json"));
  EXPECT_TRUE(read_scene(path_of("again.json")).first() == scene.first());
  session.scene.first().input.file = write_step(0, 10);
  finish(session);
  ASSERT_NE(session.of_layer(0).volume(), nullptr);
  EXPECT_EQ(session.scene.first().surfaces[0].level, Level::of(33));
}

TEST_P(Layers, AreAddedByDroppingFilesUnlessOnlyABuiltInFieldIsShown) {
  Session session(device(), [] {});
  session.open("builtin:sphere:16");
  finish(session);
  session.drop({write_step(0, 10), write_step(1, 11)});
  finish(session);
  session.drop({write_step(2, 12)});
  finish(session);
  EXPECT_EQ(names_in(session.scene), (std::vector<std::string>{"step_0.nrrd", "step_1.nrrd", "step_2.nrrd"}));
  EXPECT_EQ(session.current(), 2);
  EXPECT_NE(session.scene.layers[0].colour_of(0), session.scene.layers[1].colour_of(0));
}

/// Two pages of 2 x 2 bytes, in words of 16 bits. Both have the samples that follow the header.
std::string write_tiff_stack(const fs::path& path, const std::string& description = "a stack") {
  constexpr uint16_t kSecondPage = 102, kDescription = 192;
  const auto length = static_cast<uint16_t>(description.size() + 1);
  std::vector<uint16_t> words{0x4949, 42, 12, 0, 0x0900, 0x0000};
  for (const uint16_t next : {kSecondPage, uint16_t{0}}) {
    words.push_back(7);
    for (const auto& [tag, value] :
         std::map<uint16_t, uint16_t>{{256, 2}, {257, 2}, {258, 8}, {262, 1}, {273, 8}, {279, 4}}) {
      if (tag == 273) words.insert(words.end(), {270, 2, length, 0, kDescription, 0});
      words.insert(words.end(), {tag, 3, 1, 0, value, 0});
    }
    words.insert(words.end(), {next, 0});
  }
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(words.data()), 2 * std::ssize(words))
      .write(description.c_str(), length);
  return path;
}

TEST_P(Layers, AreMadeOfTiffStacksThatAreDroppedTogether) {
  const fs::path folder = fs::path(write_step(0, 10)).parent_path();
  Session session(device(), [] {});
  session.drop({write_tiff_stack(folder / "ch1.tif"), write_tiff_stack(folder / "ch2.tif")});
  finish(session);
  EXPECT_EQ(names_in(session.scene), (std::vector<std::string>{"ch1.tif", "ch2.tif"}));
}

TEST_P(Layers, AreOneForTheDroppedPartsOfAnOmeTiffOrALongSeries) {
  const fs::path folder = fs::path(write_step(0, 10)).parent_path();
  const auto volume_of = [&](const std::vector<std::string>& paths) {
    Session session(device(), [] {});
    session.drop(paths);
    finish(session);
    EXPECT_EQ(session.scene.layers.size(), 1);
    return session.volume() ? session.volume()->info : VolumeInfo{};
  };
  const std::string ome = R"(<?xml version="1.0"?><OME><Image><Pixels DimensionOrder="XYZCT" Type="uint8"
    SizeX="2" SizeY="2" SizeZ="4" SizeC="1" SizeT="1">
    <TiffData FirstZ="0" IFD="0" PlaneCount="2"><UUID FileName="a0.ome.tif">urn:uuid:0</UUID></TiffData>
    <TiffData FirstZ="2" IFD="0" PlaneCount="2"><UUID FileName="a1.ome.tif">urn:uuid:1</UUID></TiffData>
    </Pixels></Image></OME>)";
  const VolumeInfo whole =
      volume_of({write_tiff_stack(folder / "ome/a0.ome.tif", ome), write_tiff_stack(folder / "ome/a1.ome.tif", ome)});
  EXPECT_EQ(whole.extent.z, 4);
  EXPECT_LE(whole.times.size(), 1);

  std::vector<std::string> steps(kMaxLayers + 1);
  for (size_t i = 0; i < steps.size(); ++i) steps[i] = write_tiff_stack(folder / "series" / (to_text(i) + ".tif"));
  EXPECT_EQ(volume_of(steps).times.size(), steps.size());
}

TEST_P(Layers, KeepWhatColoursThemThroughEditsOfTheListAndUndo) {
  Session session(device(), [] {});
  Scene& scene = session.scene;
  session.open(
      Scene{{{{.file = "builtin:sphere:16", .colour_by = "2"}}, {{write_step(0, 10)}}, {{"builtin:gyroid:16"}}}});
  finish(session);
  const void* samples = session.of_layer(1).volume()->samples.data;
  move_layer(scene, 1, 2, {});
  rename_layer(scene, 2, "cube");
  finish(session);
  EXPECT_EQ(colour_source_of(scene, 0), 2);
  EXPECT_EQ(session.of_layer(0).volume()->colour.value().volume->samples.data, samples);
  remove_layer(scene, 2, {});
  finish(session);
  EXPECT_FALSE(session.of_layer(0).volume()->colour);
  session.undo();
  finish(session);
  EXPECT_FALSE(session.failure) << session.failure->message;
  EXPECT_EQ(names_in(scene).back(), "cube");
  EXPECT_TRUE(session.of_layer(0).volume()->colour && session.of_layer(2).volume());
}

TEST_P(Layers, AreMovedWithoutBeingReadAgain) {
  Session session(device(), [] {});
  const std::string file = write_step(0, 10);
  session.open(file);
  finish(session);
  fs::remove(file);
  session.layer().input.move = {5, 0, 0};
  session.layer().input.turn = {0, 0, 90};
  finish(session);
  ASSERT_FALSE(session.failure) << session.failure->message;
  EXPECT_LT(length(session.volume()->info.geometry.to_world({0, 0, 0}) - Double3{68, 0, 0}), 1e-9);
}

TEST_P(Layers, KeepTheViewThroughAChangeOfUnitAndItsUndo) {
  Session session(device(), [] {});
  const std::string file = path_of("mm.nrrd");
  std::ofstream(file) << "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nspacings: 9 9 9\n"
                         "units: \"mm\" \"mm\" \"mm\"\nencoding: ascii\n\n0 1 2 3 4 5 6 7";
  session.open(file);
  session.add(file);
  finish(session);
  session.scene.view.clip_point = {1, 2, 3};
  finish(session);
  const Camera& camera = session.scene.view.camera;
  session.scene.view.camera.focus = {10, 20, 30};
  session.scene.view.camera.radius = 40;
  session.scene.first().input.unit = "cm";
  finish(session);
  EXPECT_LT(length(camera.focus.value() - Double3{1, 2, 3}) + std::abs(camera.radius - 4), 1e-9);
  session.undo();
  finish(session);
  EXPECT_LT(length(camera.focus.value() - Double3{10, 20, 30}) + std::abs(camera.radius - 40), 1e-9);
  EXPECT_EQ(session.scene.view.clip_point, (Double3{1, 2, 3}));
}

TEST_P(Layers, PlayTogetherAndTheShorterOneWaits) {
  const std::string first = write_step(0, 10);
  for (const int step : {1, 2}) write_step(step, 10 + step);
  for (const std::string number : {"0", "1"}) fs::copy_file(first, path_of("short_" + number + ".nrrd"));
  Session session(device(), [] {});
  session.open(
      Scene{{{{path_of("short_0.nrrd"), {.sequence = true}}}, {{first, {.sequence = true}}}, {{"builtin:sphere:16"}}}});
  finish(session);
  session.steps_per_second = 1000;
  session.playing = true;
  run_until(session, [&] { return session.failure || session.of_layer(1).volume()->input.load.time == 2; });
  EXPECT_FALSE(session.failure) << session.failure->message;
  EXPECT_EQ(session.of_layer(0).volume()->input.load.time, 1);
  EXPECT_EQ(session.of_layer(2).volume()->input.load.time, 0);
}

TEST_P(Layers, JoinThePresentStepWhenAnUndoBringsThemBack) {
  const Layer series{{write_step(0, 10), {.sequence = true}}};
  for (const int step : {1, 2}) write_step(step, 10 + step);
  Session session(device(), [] {});
  Scene apart{{series, series}};
  apart.layers[1].input.load.time = 2;
  session.open(apart);
  finish(session);
  const auto steps_after_undo = [&](std::optional<int> step_meanwhile) {
    remove_layer(session.scene, 1, {});
    finish(session);
    if (step_meanwhile) set_time(session.scene, session.contents(), *step_meanwhile);
    finish(session);
    session.undo();
    finish(session);
    return std::pair(session.of_layer(0).volume()->input.load.time, session.of_layer(1).volume()->input.load.time);
  };
  EXPECT_EQ(steps_after_undo(std::nullopt), std::pair(0, 2));
  EXPECT_EQ(steps_after_undo(1), std::pair(1, 1));
  session.redo();
  EXPECT_EQ(session.scene.layers.size(), 1);
}

TEST_P(Layers, GoToTheirLastStepWhenAnEditOrAnUndoLeavesThemFewer) {
  const std::string first = write_step(0, 10);
  for (const int step : {1, 2}) write_step(step, 10 + step);
  Session session(device(), [] {});
  session.open(Scene{{{{first}}, {{first, {.time = 2, .sequence = true}}}}});
  finish(session);
  const auto settled_steps = [&] {
    finish(session);
    EXPECT_FALSE(session.failure) << session.failure->message;
    return std::pair(session.of_layer(0).volume()->input.load.time, session.of_layer(1).volume()->input.load.time);
  };
  session.scene.first().input.load.sequence = true;
  EXPECT_EQ(settled_steps(), std::pair(2, 2));
  session.undo();
  EXPECT_EQ(settled_steps(), std::pair(0, 2));
  session.redo();
  EXPECT_EQ(settled_steps(), std::pair(2, 2));
  session.scene.first().input.load.sequence = false;
  EXPECT_EQ(settled_steps(), std::pair(0, 2));
  EXPECT_FALSE(session.scene.first().input.load.sequence);
}

TEST_P(Layers, AllStayAtTheirStepIfOneCannotReadTheNext) {
  const std::string first = write_step(0, 10), second = write_step(1, 11);
  fs::copy_file(first, path_of("cut_0.nrrd"));
  fs::copy_file(second, path_of("cut_1.nrrd"));
  fs::resize_file(path_of("cut_1.nrrd"), 1000);
  Session session(device(), [] {});
  session.open(Scene{{{{first, {.sequence = true}}}, {{path_of("cut_0.nrrd"), {.sequence = true}}}}});
  finish(session);
  // A slider that is held asks again.
  for (int attempt = 0; attempt < 2; ++attempt) {
    set_time(session.scene, session.contents(), 1);
    finish(session);
    finish(session);
    EXPECT_NE(session.failure.value().message.find("cut_1.nrrd"), std::string::npos);
    for (const size_t i : {0, 1}) EXPECT_EQ(session.of_layer(i).volume()->input.load.time, 0);
  }
}

TEST_P(Layers, TakeTheStepThatWasAskedOfAllOnceTheyAreFound) {
  const std::string first = write_step(0, 10);
  write_step(1, 11);
  Scene scene{{{{first, {.time = 1, .sequence = true}}}, {{path_of("gone_0.nrrd"), {.sequence = true}}}}};
  scene.layers[1].wishes.time = 1;
  Session session(device(), [] {});
  session.open(scene);
  finish(session);
  relocate(session.scene, path_of("gone_0.nrrd"), first);
  finish(session);
  EXPECT_EQ(session.of_layer(1).volume()->input.load.time, 1);
}

TEST_P(Layers, SayOnceThatTheirColoursHaveGoneAndGetThemBackByAnUndo) {
  Session session(device(), [] {});
  const std::string name = fs::path(write_step(1, 12)).filename();
  session.open(Scene{{{{.file = write_step(0, 10), .colour_by = name}}, {{path_of(name)}}}});
  finish(session);
  EXPECT_TRUE(colours_another(session.scene, 1) && !colours_another(session.scene, 0));
  session.scene.layers[1].set_labels("all");
  finish(session);
  EXPECT_TRUE(std::exchange(session.failure, std::nullopt));
  finish(session);
  session.undo();
  finish(session);
  EXPECT_FALSE(session.failure) << session.failure->message;
  EXPECT_TRUE(session.of_layer(0).is_current(session.scene.first()) && session.of_layer(0).volume()->colour);
}

TEST_P(Layers, AreMissingAgainWhenFindingThemIsUndone) {
  Session session(device(), [] {});
  session.open(Scene{{{{.file = write_step(0, 10), .colour_by = "gone.nrrd"}}, {{path_of("gone.nrrd")}}}});
  finish(session);
  relocate(session.scene, path_of("gone.nrrd"), write_step(1, 12));
  finish(session);
  ASSERT_TRUE(session.of_layer(0).volume()->colour);
  session.undo();
  finish(session);
  EXPECT_NE(session.of_layer(1).problem().find("gone.nrrd"), std::string::npos);
  EXPECT_EQ(colour_source_of(session.scene, 0), 1);
  session.redo();
  finish(session);
  EXPECT_TRUE(session.of_layer(1).volume() && session.of_layer(0).volume()->colour);
}

TEST_P(Layers, OfferLabelsAndHideOneWithoutExtractingAgain) {
  Session session(device(), [] {});
  session.open(write_step(0, 20));
  session.add(write_step(1, 10));
  finish(session);
  session.select(0);
  EXPECT_TRUE(session.volume()->survey().looks_like_labels);
  session.layer().set_labels("all");
  session.wants_measurements = true;
  run_until(session, [&] { return session.failure || session.of_layer(0).label_means() != nullptr; });
  const SharedLabelSet set = session.of_layer(0).label_set();
  ASSERT_NE(set, nullptr);
  EXPECT_EQ(set->voxels, (std::vector<uint64_t>{0, 8000}));
  EXPECT_NEAR(session.of_layer(0).label_means()->at(1), 100.0 / 8, 1e-3);
  session.layer().look.hidden_labels = "100";
  finish(session);
  EXPECT_EQ(session.of_layer(0).label_set(), set);
}

INKVIS_ON_EACH_BACKEND(Layers);

TEST(LabelLooks, KeepWhatIsShownAtOtherTimeSteps) {
  const LabelTable now({{2}, {3}, {4}}), later({{1}, {2}, {9}});
  using Shown = std::vector<uint8_t>;
  Look look;
  look.hidden_labels = "1";
  set_shown_labels(look, now, {0, 0, 0, 1}, OtherLabels::unchanged);
  EXPECT_EQ(LabelLooks(now, look).shown, (Shown{0, 0, 0, 1}));
  EXPECT_EQ(LabelLooks(later, look).shown, (Shown{0, 0, 0, 1}));
  set_shown_labels(look, now, {0, 1, 1, 0}, OtherLabels::hidden);
  EXPECT_EQ(LabelLooks(later, look).shown, (Shown{0, 0, 1, 0}));
  set_shown_labels(look, later, {0, 0, 0, 0}, OtherLabels::unchanged);
  EXPECT_EQ(LabelLooks(now, look).shown, (Shown{0, 0, 1, 0}));
  set_shown_labels(look, now, {0, 0, 0, 0}, OtherLabels::unchanged);
  EXPECT_EQ(LabelLooks(later, look).shown, (Shown{0, 0, 0, 0}));
}

TEST(Solo, BringsBackOnlyTheLayersThatItHid) {
  Scene scene{{{.id = 1}, {.visible = false, .id = 2}, {.id = 3}}};
  std::set<uint64_t> hidden;
  const auto after_solo = [&](size_t layer) {
    solo_layer(scene, layer, hidden);
    return std::vector{scene.layers[0].visible, scene.layers[1].visible, scene.layers[2].visible};
  };
  EXPECT_EQ(after_solo(0), (std::vector{true, false, false}));
  EXPECT_EQ(after_solo(2), (std::vector{false, false, true}));
  EXPECT_EQ(after_solo(2), (std::vector{true, false, true}));
}

TEST(LabelRows, AreSearchedByNameOrIdAndSortedByAnyColumn) {
  const LabelId big = LabelId{1} << 60;
  LabelSet set;
  set.table = std::make_shared<LabelTable>(
      std::vector<Label>{{3, "kidney_right"}, {4, "Absent kidney"}, {big, "Kidney left"}, {big + 1, "aorta"}});
  set.voxels = {0, 30, 0, 10, 20};
  set.measures.resize(5);
  const LabelMeans means{0, NAN, 0, 5, 7};
  using Rows = std::vector<uint32_t>;
  EXPECT_EQ(label_rows(set, nullptr, "", LabelColumn::id, false), (Rows{4, 3, 1}));
  EXPECT_EQ(label_rows(set, nullptr, "", LabelColumn::name, true), (Rows{4, 3, 1}));
  EXPECT_EQ(label_rows(set, nullptr, " KIDNEY", LabelColumn::voxels, true), (Rows{3, 1}));
  EXPECT_EQ(label_rows(set, nullptr, "kidney r", LabelColumn::id, true), Rows{1});
  EXPECT_EQ(label_rows(set, nullptr, "1152921504606846977", LabelColumn::id, true), Rows{4});
  EXPECT_EQ(label_rows(set, nullptr, "Label 3", LabelColumn::id, true), Rows{1});
  EXPECT_EQ(label_rows(set, nullptr, "4684697", LabelColumn::id, true), Rows{});
  EXPECT_EQ(label_rows(set, nullptr, "0684697", LabelColumn::id, true), (Rows{3, 4}));
  EXPECT_EQ(label_rows(set, nullptr, "1", LabelColumn::id, true), Rows{});
  EXPECT_EQ(label_rows(set, &means, "", LabelColumn::mean, false), (Rows{4, 3, 1}));
}

TEST(LabelCells, LineUpTheirPointsAndRoundNoSizeToZero) {
  LabelSet set;
  set.table = std::make_shared<LabelTable>(std::vector<Label>{{-3, ""}, {4, ""}, {(LabelId{1} << 60) + 1, ""}});
  set.voxels = {0, 1, 250, 1234567};
  set.measures = {{}, {0.0123, 0.5, {-0.01, 2.26, 1e9}}, {250.04, 30, {}}, {1234567, 9999.996, {-1234.56, 0, 0}}};
  const LabelMeans means{0, NAN, 0, -40.5};
  const LabelDecimals decimals = decimals_for(set, &means, {1, 2, 3});
  using Cells = std::vector<std::string>;
  EXPECT_EQ(label_cells(set, &means, 1, decimals), (Cells{"-3", "1", "0.012", "0.50", "0.0", "2.3", "1e+09", ""}));
  EXPECT_EQ(label_cells(set, &means, 2, decimals), (Cells{"4", "250", "250.0", "30.00", "0.0", "0.0", "0.0", "0.00"}));
  EXPECT_EQ(label_cells(set, nullptr, 3, decimals),
            (Cells{"1152921504606846977", "1,234,567", "1,234,567.0", "10,000.00", "-1235", "0.0", "0.0"}));

  set.measures[2].volume = 2.5e-16;
  EXPECT_EQ(label_cells(set, nullptr, 2, decimals_for(set, nullptr, {2}))[2], "2.500e-16");
}

}  // namespace
}  // namespace inkvis::test
