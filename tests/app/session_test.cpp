#include "scene/session.hpp"

#include <unistd.h>

#include <fstream>

#include "kernels/support.hpp"
#include "scene/lab.hpp"

namespace inkvis::test {
namespace {

namespace fs = std::filesystem;

class Sessions : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    fs::create_directories(folder_);
  }
  void TearDown() override { fs::remove_all(folder_); }

  /// A cube of ones, `side` samples wide, in a 64-cubed volume.
  std::string write_step(int number, int side) const {
    const fs::path path = folder_ / ("step_" + std::to_string(number) + ".nrrd");
    std::ofstream out(path, std::ios::binary);
    out << "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 64 64 64\nencoding: raw\n\n";
    for (int i = 0; i < 64 * 64 * 64; ++i) {
      const Int3 p = position_of(i, {64, 64, 64});
      out.put(std::min({p.x, p.y, p.z}) >= 2 && std::max({p.x, p.y, p.z}) < 2 + side ? 100 : 0);
    }
    return path;
  }

  template <class Done>
  static void run_until(Session& session, Done done) {
    for (int i = 0; session.update(false), !done(); ++i) {
      ASSERT_LT(i, 30000);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  static void finish(Session& session) {
    run_until(session, [&] { return !session.activity(); });
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("inkvis-session-" + std::to_string(getpid()));
};

constexpr uint64_t kNoLimit = ~uint64_t{0};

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

TEST_P(Sessions, ShowAnOverviewButMeasureAndCropAtFullResolution) {
  Session session(backend(), 300 << 10, [] {});
  session.open(write_step(0, 9));
  session.wants_measurements = true;
  run_until(session, [&] { return session.product() != nullptr || session.failure; });
  ASSERT_FALSE(session.failure) << session.failure->message;
  EXPECT_GT(session.dataset()->overview_bin, 1);
  EXPECT_TRUE(session.product()->streamed);
  EXPECT_EQ(session.product()->mesh.size.vertices, 6 * 81);
  session.scene.shape.box = Box{{0, 0, 0}, {19, 19, 19}};
  finish(session);
  EXPECT_EQ(session.shown().second->info.extent, (Extent{20, 20, 20}));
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
