// Volumes and meshes that are too large for the memory that is really free, or for a format.
#include <gmock/gmock.h>

#include "app/with_files.hpp"
#include "kernels/ration.hpp"
#include "lab/lab.hpp"
#include "mesh/writers.hpp"
#include "session/defaults.hpp"
#include "session/requests.hpp"

namespace inkvis::test {
namespace {

using ::testing::HasSubstr;

class Shortage : public WithFiles {
 protected:
  /// 512 x 512 x `layers` zeros, with a 9 in the last corner.
  Scene write_large(int layers) const {
    std::ofstream out(path_of("large.raw"), std::ios::binary);
    out.seekp(int64_t{512} * 512 * layers - 1).put(9);
    Scene scene = scene_of({path_of("large.raw"), {.dims = Extent{512, 512, layers}, .type = "uint8"}});
    scene.first().surfaces = {{Level::of(4.5)}};
    scene.first().cap = true;
    return scene;
  }

  void SetUp() override {
    WithFiles::SetUp();
    if (small_run()) GTEST_SKIP() << "too large for this run";
  }
};

TEST_P(Shortage, MakesAVolumeStream) {
  const Scene scene = write_large(4096);
  const Ration ration(device(), 700 << 20);
  Progress progress;
  const SurfaceSet surface_set =
      make_surfaces(device(), open_input(scene.first().input, progress), scene.first().extraction(), {}, progress);
  EXPECT_TRUE(surface_set.streamed);
  EXPECT_EQ(surface_set.size(), (MeshSize{4, 4}));
  EXPECT_EQ(surface_set.world().bounds().high, (Double3{511, 511, 4095}));
}

TEST_P(Shortage, MakesAMeshStreamButRefusesToCleanItOnlyIfTheHostIsShort) {
  Scene scene = scene_of({"builtin:noise:224", {.type = "uint8"}});
  Progress progress;
  const Ration ration(device(), 600 << 20);
  const SurfaceSet surface_set = make_surfaces(device(), open_input(scene.first().input, progress),
                                               scene.first().extraction(), {Measuring::none}, progress);
  EXPECT_TRUE(surface_set.streamed);
  EXPECT_GT(surface_set.size().bytes(), 600 << 20);
  if (device().on_gpu()) return;
  scene.first().pieces.largest = true;
  EXPECT_THAT(
      [&] {
        make_surfaces(device(), open_input(scene.first().input, progress), scene.first().extraction(),
                      {Measuring::none}, progress);
      },
      ::testing::ThrowsMessage<TooLarge>(::testing::AllOf(HasSubstr("builtin:noise"), HasSubstr("host memory"))));
}

TEST_P(Shortage, ThatTheLastVolumeCausedEndsWithIt) {
  const Scene scene = write_large(2048);
  Session session(device(), [] {});
  const Ration ration(device(), 1400ULL << 20);
  session.open(scene);
  finish(session);
  ASSERT_EQ(session.volume()->overview.coarseness, 1);
  int coarsest = 1;
  session.open(scene);
  run_until(session, [&] {
    return (coarsest = std::max(coarsest, session.volume()->overview.coarseness)), !session.activity();
  });
  EXPECT_EQ(coarsest, 2);
  EXPECT_EQ(session.volume()->overview.coarseness, 1);
  EXPECT_FALSE(session.failure);
}

TEST_P(Shortage, DuringPlaybackKeepsTheCameraAndTheBoxAndNeverGoesBackToFullSize) {
  Scene scene = write_large(2048);
  for (const char* name : {"s0.raw", "s1.raw", "s2.raw"}) fs::create_symlink(scene.first().input.file, path_of(name));
  scene.first().input.file = path_of("s0.raw");
  scene.first().input.load.sequence = true;
  Session session(device(), [] {});
  const Ration ration(device(), 1400ULL << 20);
  session.open(scene);
  finish(session);
  ASSERT_EQ(session.volume()->overview.coarseness, 1);
  session.scene.view.camera.azimuth = 77;
  session.scene.first().box = Box{{}, {9, 9, 9}};
  session.playing = true;
  for (const int step : {1, 2, 0}) {
    run_until(session, [&] { return session.volume()->input.load.time == step || session.failure; });
    EXPECT_EQ(session.volume()->overview.coarseness, 2) << step;
  }
  EXPECT_TRUE(session.scene.view.camera.azimuth == 77 && session.scene.first().box);
}

TEST_P(Shortage, InTheLabIsReportedAndTheNextVolumeIsRacedAllTheSame) {
  Progress progress;
  Lab lab(device(), [] {});
  const auto race_on = [&](const SharedVolume& volume) {
    Scene scene = scene_of(volume->input);
    resolve_defaults(scene, device(), *volume);
    lab.follow({Workload::cells, scene, volume});
    for (int i = 0; i < 60000 && lab.snapshot().provisional && lab.snapshot().error.empty(); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return lab.snapshot();
  };
  const SharedVolume small = load_to_show(device(), open_input({"builtin:sphere:16"}, progress), progress);
  ASSERT_EQ(race_on(small).error, "");
  {
    const SharedVolume large =
        load_to_show(device(), open_input({"builtin:noise:448", {.type = "uint8"}}, progress), progress);
    const Ration ration(device(), 8 << 20);
    EXPECT_THAT(race_on(large).error, HasSubstr("memory"));
  }
  const Lab::Snapshot after = race_on(small);
  EXPECT_TRUE(after.error.empty() && !after.provisional && !after.results.at_level.entries.empty()) << after.error;
}

TEST_P(Shortage, OfRoomToMeasureIsANoteAndNoDialog) {
  const std::unique_ptr<Device> limited = device_within(20 << 10);
  Session session(*limited, [] {});
  session.wants_measurements = true;
  session.open(write_step(0, 9));
  finish(session);
  EXPECT_FALSE(session.failure);
  EXPECT_THAT(session.finishing_problem(), HasSubstr("too few layers"));
}

TEST(Formats, ThatCannotHoldAMeshNameThoseThatCan) {
  Vertex vertex{};
  const Geometry geometry;
  const fs::path path = fs::temp_directory_path() / ("inkvis-" + std::to_string(getpid()) + ".glb");
  Progress progress;
  EXPECT_THAT(
      [&] { write_mesh({{&vertex, nullptr, {1, 400'000'000}}, geometry}, path, progress); },
      ::testing::ThrowsMessage<TooLarge>(::testing::AllOf(HasSubstr(path.string()), HasSubstr("write .ply or .vtp"))));
  EXPECT_FALSE(fs::exists(path));
}

INKVIS_ON_EACH_BACKEND(Shortage);

}  // namespace
}  // namespace inkvis::test
