#include "scene/session.hpp"

#include "app/with_files.hpp"
#include "mesh/writers.hpp"
#include "scene/lab.hpp"

namespace inkvis::test {
namespace {

using Sessions = WithFiles;

TEST_P(Sessions, KeepTheVolumeWhenALoadFailsOrIsCancelled) {
  Session session(backend(), kNoLimit, [] {});
  session.open("builtin:sphere:16");
  finish(session);
  const SharedDataset first = session.dataset();
  session.open("missing.nii");
  finish(session);
  EXPECT_NE(session.failure.value().message.find("missing.nii"), std::string::npos);
  session.open("builtin:noise:64");
  session.cancel();
  finish(session);
  EXPECT_EQ(session.dataset(), first);
  EXPECT_EQ(session.scene.source.file, "builtin:sphere:16");
}

TEST_P(Sessions, UndoAWholeDragAsOneStepAndLeaveTheCamera) {
  Session session(backend(), kNoLimit, [] {});
  session.open("builtin:sphere:16");
  finish(session);
  for (const double level : {0.6, 0.7, 0.8}) {
    session.scene.shape.surfaces[0].level = Level::of(level);
    session.update(true);
  }
  session.update(false);
  session.scene.camera.azimuth = 77;
  session.update(false);
  session.undo();
  EXPECT_EQ(session.scene.shape.surfaces[0].level.amount, 0.5);
  EXPECT_EQ(session.scene.camera.azimuth, 77);
  EXPECT_FALSE(session.can_undo());
  session.redo();
  EXPECT_EQ(session.scene.shape.surfaces[0].level.amount, 0.8);
}

TEST_P(Sessions, PlayWithTheLevelHeldAndStopAtAFileThatVanished) {
  Scene scene{{write_step(0, 10), {.sequence = true}}};
  write_step(1, 20);
  const std::string last = write_step(2, 30);
  Session session(backend(), kNoLimit, [] {});
  session.open(scene);
  finish(session);
  const Scene first = session.scene;
  fs::resize_file(last, 100);
  session.steps_per_second = 1000;
  session.playing = true;
  run_until(session, [&] { return session.failure.has_value(); });
  EXPECT_FALSE(session.playing);
  EXPECT_EQ(session.scene.source.load.time, 1);
  EXPECT_TRUE(session.scene.shape == first.shape && session.scene.camera == first.camera);
  EXPECT_NEAR(session.dataset()->statistics.mean, 100.0 * 8000 / (64 * 64 * 64), 1e-9);

  session.failure.reset();
  fs::remove(last);
  session.scene.source.load.time = 2;
  finish(session);
  EXPECT_TRUE(session.failure.has_value());
  EXPECT_EQ(session.scene.source.load.time, 1);
}

TEST_P(Sessions, ChooseTheLevelOfARunThatStartsAtRestFromLaterSteps) {
  Session session(backend(), kNoLimit, [] {});
  const Scene scene{{write_step(0, 0), {.sequence = true}}};
  write_step(1, 20);
  session.open(scene);
  finish(session);
  EXPECT_EQ(session.scene.shape.surfaces[0].level.amount, 50);
  EXPECT_EQ(session.scene.look.preset_range, (Range{0, 100}));
  EXPECT_EQ(session.messages.size(), 1);
}

TEST_P(Sessions, ShowAnOverviewButMeasureAndCropAtFullResolution) {
  Session session(backend(), 300 << 10, [] {});
  session.open(write_step(0, 9));
  session.wants_measurements = true;
  run_until(session, [&] { return session.product() != nullptr || session.failure; });
  ASSERT_FALSE(session.failure) << session.failure->message;
  EXPECT_GT(session.dataset()->overview_bin, 1);
  EXPECT_EQ(session.dataset()->full_info().extent, (Extent{64, 64, 64}));
  EXPECT_TRUE(session.product()->streamed);
  EXPECT_EQ(session.product()->mesh.size.vertices, 6 * 81);
  session.scene.shape.box = Box{{0, 0, 0}, {19, 19, 19}};
  finish(session);
  EXPECT_EQ(session.shown().second->info.extent, (Extent{20, 20, 20}));
}

TEST_P(Sessions, MeasureAndCropAgainWhenTheSameFileIsOpenedAgain) {
  Scene scene{{write_step(0, 9)}};
  scene.shape = {.surfaces = {{Level::of(50)}}, .box = Box{{0, 0, 0}, {19, 19, 19}}};
  Session session(backend(), 300 << 10, [] {});
  session.wants_measurements = true;
  for (const int side : {9, 5}) {
    write_step(0, side);
    session.open(scene);
    finish(session);
    ASSERT_NE(session.product(), nullptr);
    EXPECT_EQ(session.product()->mesh.size.vertices, 6 * side * side);
    EXPECT_EQ(session.shown().second->overview_bin, 1);
  }
}

TEST_P(Sessions, LoadPlayMeasureRaceAndExportAllAtOnce) {
  Scene scene{{write_step(0, 10), {.sequence = true}}};
  for (const int step : {1, 2}) write_step(step, 10 + step);
  std::atomic<int> wakes = 0;
  // The limit makes the volume an overview, so that measurements stream it.
  Session session(backend(), 400 << 10, [&] { ++wakes; });
  session.open(scene);
  finish(session);
  Lab lab(backend(), [&] { ++wakes; });
  session.steps_per_second = 1000;
  session.wants_measurements = true;
  std::mt19937 random(2);
  for (int action = 0; action < 300; ++action) {
    switch (random() % 8) {
      case 0: session.open(scene); break;
      case 1: session.cancel(); break;
      case 2: session.playing = !session.playing; break;
      case 3: session.scene.shape.box = Box{{}, Int3{9, 9, 9} * static_cast<int>(1 + random() % 3)}; break;
      case 4:
        if (session.is_exporting()) break;
        session.export_product(path_of("m.ply"), Measuring::none, [&](const Product& product, Progress& progress) {
          return write_mesh(product.world(), path_of("m.ply"), progress);
        });
        break;
      default: session.scene.shape.surfaces[0].level = Level::of(static_cast<double>(1 + random() % 99));
    }
    session.update(false);
    const auto [shown, dataset] = session.shown();
    lab.follow(shown, dataset, Workload::cells);
    ASSERT_EQ(lab.snapshot().error, "");
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 8));
  }
  session.open(scene);
  run_until(session, [&] { return !session.activity() && session.product(); });
  EXPECT_FALSE(session.failure) << session.failure->message;
  EXPECT_EQ(session.product()->mesh.size.vertices, 6 * 100);
  EXPECT_GT(wakes, 50);
}

TEST_P(Sessions, TheLabFollowsTheLevelOnItsOwnThread) {
  Session session(backend(), kNoLimit, [] {});
  session.open("builtin:gyroid:32");
  finish(session);
  Lab lab(backend(), [] {});
  for (const double level : {0.4, 0.7}) {
    session.scene.shape.surfaces[0].level = Level::of(level);
    lab.follow(session.scene, session.dataset(), Workload::cells);
    run_until(session, [&] { return !lab.snapshot().provisional; });
    EXPECT_EQ(lab.snapshot().results.heat.level, level);
  }
  lab.start_sweep();
  run_until(session, [&] { return !lab.snapshot().sweep_share; });
  EXPECT_EQ(lab.snapshot().results.sweep.size(), 16);
}

INKVIS_ON_EACH_BACKEND(Sessions);

}  // namespace
}  // namespace inkvis::test
