#include "session/session.hpp"

#include "app/with_files.hpp"
#include "lab/lab.hpp"

namespace inkvis::test {
namespace {

using Sessions = WithFiles;

TEST_P(Sessions, KeepTheVolumeWhenALoadFailsOrIsCancelled) {
  Session session(device(), [] {});
  session.open("builtin:sphere:16");
  finish(session);
  const SharedVolume first = session.volume();
  session.open("missing.nii");
  finish(session);
  EXPECT_NE(session.failure.value().message.find("missing.nii"), std::string::npos);
  session.open("builtin:noise:64");
  session.cancel();
  finish(session);
  EXPECT_EQ(session.volume(), first);
  EXPECT_EQ(session.scene.first().input.file, "builtin:sphere:16");
}

TEST_P(Sessions, UndoAWholeDragAsOneStepAndLeaveTheCamera) {
  Session session(device(), [] {});
  session.open("builtin:sphere:16");
  finish(session);
  for (const double level : {0.6, 0.7, 0.8}) {
    session.scene.first().surfaces[0].level = Level::of(level);
    session.update(true);
  }
  session.update(false);
  session.scene.view.camera.azimuth = 77;
  session.update(false);
  session.undo();
  EXPECT_EQ(session.scene.first().surfaces[0].level.amount, 0.5);
  EXPECT_EQ(session.scene.view.camera.azimuth, 77);
  session.undo();
  EXPECT_EQ(session.scene.first().surfaces[0].level.amount, 0.5);
  session.redo();
  EXPECT_EQ(session.scene.first().surfaces[0].level.amount, 0.8);
}

TEST_P(Sessions, PlayWithTheLevelHeldAndStopAtAFileThatVanished) {
  Scene scene = scene_of({write_step(0, 10), {.sequence = true}});
  write_step(1, 20);
  const std::string last = write_step(2, 30);
  Session session(device(), [] {});
  session.open(scene);
  finish(session);
  const Scene first = session.scene;
  fs::resize_file(last, 100);
  session.steps_per_second = 1000;
  session.playing = true;
  run_until(session, [&] { return session.failure.has_value(); });
  EXPECT_FALSE(session.playing);
  EXPECT_EQ(session.scene.first().input.load.time, 1);
  EXPECT_TRUE(session.scene.first().extraction() == first.first().extraction() &&
              session.scene.view.camera == first.view.camera);
  EXPECT_NEAR(session.volume()->survey().statistics.mean, 100.0 * 8000 / (64 * 64 * 64), 1e-9);

  session.failure.reset();
  fs::remove(last);
  session.scene.first().input.load.time = 2;
  finish(session);
  EXPECT_TRUE(session.failure.has_value());
  EXPECT_EQ(session.scene.first().input.load.time, 1);
}

TEST_P(Sessions, ChooseTheLevelOfARunThatStartsAtRestFromLaterSteps) {
  Session session(device(), [] {});
  const Scene scene = scene_of({write_step(0, 0), {.sequence = true}});
  write_step(1, 20);
  session.open(scene);
  finish(session);
  EXPECT_EQ(session.scene.first().surfaces[0].level.amount, 50);
  EXPECT_EQ(session.scene.first().look.preset_range, (Range{0, 100}));
  ASSERT_EQ(session.messages.size(), 1);
  EXPECT_EQ(session.messages[0], "Chose the level from 2 steps across the series; the level is 50.");
}

TEST_P(Sessions, ShowAnOverviewButMeasureAndCropAtFullResolution) {
  const std::unique_ptr<Device> limited = device_within(300 << 10);
  Session session(*limited, [] {});
  session.open(write_step(0, 9));
  session.wants_measurements = true;
  run_until(session, [&] { return session.surface_set() != nullptr || session.failure; });
  ASSERT_FALSE(session.failure) << session.failure->message;
  EXPECT_GT(session.volume()->overview.coarseness, 1);
  EXPECT_EQ(session.volume()->full_info().extent, (Extent{64, 64, 64}));
  EXPECT_TRUE(session.surface_set()->streamed);
  EXPECT_EQ(session.surface_set()->size().vertices, 6 * 81);
  session.scene.first().box = Box{{0, 0, 0}, {19, 19, 19}};
  finish(session);
  EXPECT_EQ(session.shown().second->info.extent, (Extent{20, 20, 20}));
}

TEST_P(Sessions, MeasureAndCropAgainWhenTheSameFileIsOpenedAgain) {
  Scene scene = scene_of({write_step(0, 9)});
  scene.first().surfaces = {{Level::of(50)}};
  scene.first().box = Box{{0, 0, 0}, {19, 19, 19}};
  const std::unique_ptr<Device> limited = device_within(300 << 10);
  Session session(*limited, [] {});
  session.wants_measurements = true;
  for (const int side : {9, 5}) {
    write_step(0, side);
    session.open(scene);
    finish(session);
    ASSERT_NE(session.surface_set(), nullptr);
    EXPECT_EQ(session.surface_set()->size().vertices, 6 * side * side);
    EXPECT_EQ(session.shown().second->overview.coarseness, 1);
  }
}

TEST_P(Sessions, LoadPlayMeasureRaceAndExportAllAtOnce) {
  Scene scene = scene_of({write_step(0, 10), {.sequence = true}});
  for (const int step : {1, 2}) write_step(step, 10 + step);
  std::atomic<int> wakes = 0;
  // The limit makes the volume an overview, so that measurements stream it.
  const std::unique_ptr<Device> limited = device_within(400 << 10);
  Session session(*limited, [&] { ++wakes; });
  session.open(scene);
  finish(session);
  Lab lab(device(), [&] { ++wakes; });
  session.steps_per_second = 1000;
  session.wants_measurements = true;
  std::mt19937 random(2);
  for (int action = 0; action < 300; ++action) {
    switch (random() % 8) {
      case 0: session.open(scene); break;
      case 1: session.cancel(); break;
      case 2: session.playing = !session.playing; break;
      case 3: session.scene.first().box = Box{{}, Int3{9, 9, 9} * static_cast<int>(1 + random() % 3)}; break;
      case 4:
        if (session.is_exporting()) break;
        session.export_surfaces(path_of("m.ply"), Measuring::none,
                                [&](const SurfaceSet& surface_set, const Layer& layer, Progress& progress) {
                                  return write_surfaces(surface_set, layer, path_of("m.ply"), progress);
                                });
        break;
      default: session.scene.first().surfaces[0].level = Level::of(static_cast<double>(1 + random() % 99));
    }
    session.update(false);
    const auto [shown, volume] = session.shown();
    lab.follow({Workload::cells, shown, volume});
    ASSERT_EQ(lab.snapshot().error, "");
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 8));
  }
  session.open(scene);
  run_until(session, [&] { return !session.activity() && session.surface_set(); });
  EXPECT_FALSE(session.failure) << session.failure->message;
  EXPECT_EQ(session.surface_set()->size().vertices, 6 * 100);
  EXPECT_GT(wakes, 50);
}

TEST_P(Sessions, KeepAllTheirWorkWithinOneMemoryLimit) {
  // Each step takes 32 MiB, so the limit holds one of them, but not the next beside it.
  for (const char* name : {"s0.raw", "s1.raw", "s2.raw"}) std::ofstream(path_of(name)).seekp((32 << 20) - 1).put(9);
  constexpr uint64_t kLimit = 66 << 20;
  const std::unique_ptr<Device> limited = device_within(kLimit);
  Session session(*limited, [] {});
  Scene scene = scene_of({path_of("s0.raw"), {.sequence = true, .dims = Extent{512, 256, 256}, .type = "uint8"}});
  scene.first().surfaces = {{Level::of(4.5)}};
  session.open(scene);
  session.wants_measurements = true;
  finish(session);
  ASSERT_EQ(session.volume()->overview.coarseness, 1);
  session.playing = true;
  run_until(session, [&] { return session.volume()->input.load.time == 2 || session.failure; });
  EXPECT_EQ(session.volume()->overview.coarseness, 2);
  session.playing = false;
  run_until(session,
            [&] { return session.failure || (session.volume()->overview.coarseness == 1 && !session.activity()); });
  EXPECT_FALSE(session.failure) << session.failure->message;
  EXPECT_EQ(session.surface_set()->size().triangles, 1);
  EXPECT_TRUE(limited->budget().peak() > 32 << 20 && limited->budget().peak() <= kLimit + MemoryBudget::kSlack)
      << limited->budget().peak();
}

TEST_P(Sessions, FindAPercentileInTheBackgroundAndYieldToALaterEdit) {
  Session session(device(), [] {});
  session.open(write_step(0, 32));  // An eighth of it holds 100.
  finish(session);
  const Level& level = session.scene.first().surfaces[0].level;
  session.set_level(0, Level::of(30));
  session.set_level(0, {Level::Kind::percent, 95});
  EXPECT_EQ(level, Level::of(30));
  finish(session);
  EXPECT_EQ(level, Level::of(100));
  session.set_level(0, {Level::Kind::percent, 50});
  session.scene.first().surfaces[0].level = Level::of(70);
  finish(session);
  EXPECT_EQ(level, Level::of(70));
}

TEST_P(Sessions, TheLabFollowsTheLevelOnItsOwnThread) {
  Session session(device(), [] {});
  session.open("builtin:gyroid:32");
  finish(session);
  Lab lab(device(), [] {});
  for (const double level : {0.4, 0.7}) {
    session.scene.first().surfaces[0].level = Level::of(level);
    lab.follow({Workload::cells, session.scene, session.volume()});
    run_until(session, [&] { return !lab.snapshot().provisional; });
    EXPECT_EQ(lab.snapshot().results.at_level.level, level);
  }
  lab.start_sweep();
  run_until(session, [&] { return !lab.snapshot().sweep_share; });
  EXPECT_EQ(lab.snapshot().results.sweep.size(), 16);
}

INKVIS_ON_EACH_BACKEND(Sessions);

}  // namespace
}  // namespace inkvis::test
