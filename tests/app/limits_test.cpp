// Volumes and meshes that are too large for the memory that is really free, or for a format.
#include <gmock/gmock.h>

#include "app/with_files.hpp"
#include "kernels/ration.hpp"
#include "mesh/writers.hpp"
#include "scene/lab.hpp"
#include "scene/requests.hpp"

namespace inkvis::test {
namespace {

using ::testing::HasSubstr;

class Shortage : public WithFiles {
 protected:
  /// 512 x 512 x `layers` zeros, with a 9 in the last corner.
  Scene write_large(int layers) const {
    std::ofstream out(path_of("large.raw"), std::ios::binary);
    out.seekp(int64_t{512} * 512 * layers - 1).put(9);
    Scene scene{{path_of("large.raw"), {.dims = Extent{512, 512, layers}, .type = "uint8"}}};
    scene.shape = {.surfaces = {{Level::of(4.5)}}, .cap = true};
    return scene;
  }

  void SetUp() override {
    WithFiles::SetUp();
    if (small_run()) GTEST_SKIP() << "too large for this run";
  }
};

TEST_P(Shortage, MakesAVolumeStream) {
  const Scene scene = write_large(4096);
  const Ration ration(backend(), 700 << 20);
  Progress progress;
  const Product product = make_product(backend(), scene, nullptr, {}, progress);
  EXPECT_TRUE(product.streamed);
  EXPECT_EQ(product.mesh.size, (MeshSize{4, 4}));
  EXPECT_EQ(product.world().bounds().high, (Double3{511, 511, 4095}));
}

TEST_P(Shortage, MakesAMeshStreamButRefusesToCleanItOnlyIfTheHostIsShort) {
  Scene scene{{"builtin:noise:224", {.type = "uint8"}}};
  Progress progress;
  const Ration ration(backend(), 600 << 20);
  const Product product = make_product(backend(), scene, nullptr, {Measuring::none}, progress);
  EXPECT_TRUE(product.streamed);
  EXPECT_GT(product.mesh.size.bytes(), 600 << 20);
  if (backend().on_gpu()) return;
  scene.shape.pieces.largest = true;
  EXPECT_THAT(
      [&] { make_product(backend(), scene, nullptr, {Measuring::none}, progress); },
      ::testing::ThrowsMessage<TooLarge>(::testing::AllOf(HasSubstr("builtin:noise"), HasSubstr("--crop or --bin"))));
}

TEST_P(Shortage, ThatTheLastVolumeCausedEndsWithIt) {
  const Scene scene = write_large(2048);
  Session session(backend(), kNoLimit, [] {});
  const Ration ration(backend(), 1400ULL << 20);
  session.open(scene);
  finish(session);
  ASSERT_EQ(session.dataset()->overview_bin, 1);
  int coarsest = 1;
  session.open(scene);
  run_until(session,
            [&] { return (coarsest = std::max(coarsest, session.dataset()->overview_bin)), !session.activity(); });
  EXPECT_EQ(coarsest, 2);
  EXPECT_EQ(session.dataset()->overview_bin, 1);
  EXPECT_FALSE(session.failure);
}

TEST_P(Shortage, DuringPlaybackKeepsTheCameraAndTheBoxAndNeverGoesBackToFullSize) {
  Scene scene = write_large(2048);
  for (const char* name : {"s0.raw", "s1.raw", "s2.raw"}) fs::create_symlink(scene.source.file, path_of(name));
  scene.source.file = path_of("s0.raw");
  scene.source.load.sequence = true;
  Session session(backend(), kNoLimit, [] {});
  const Ration ration(backend(), 1400ULL << 20);
  session.open(scene);
  finish(session);
  ASSERT_EQ(session.dataset()->overview_bin, 1);
  session.scene.camera.azimuth = 77;
  session.scene.shape.box = Box{{}, {9, 9, 9}};
  session.playing = true;
  for (const int step : {1, 2, 0}) {
    run_until(session, [&] { return session.dataset()->source.load.time == step || session.failure; });
    EXPECT_EQ(session.dataset()->overview_bin, 2) << step;
  }
  EXPECT_TRUE(session.scene.camera.azimuth == 77 && session.scene.shape.box);
}

TEST_P(Shortage, InTheLabIsReportedAndTheNextVolumeIsRacedAllTheSame) {
  Progress progress;
  Lab lab(backend(), [] {});
  const auto race_on = [&](const SharedDataset& dataset) {
    Scene scene{dataset->source};
    settle(scene, backend(), *dataset);
    lab.follow(scene, dataset, Workload::cells);
    for (int i = 0; i < 60000 && lab.snapshot().provisional && lab.snapshot().error.empty(); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return lab.snapshot();
  };
  const SharedDataset small = load_dataset(backend(), {"builtin:sphere:16"}, progress);
  ASSERT_EQ(race_on(small).error, "");
  {
    const SharedDataset large = load_dataset(backend(), {"builtin:noise:320", {.type = "uint8"}}, progress);
    const Ration ration(backend(), 16 << 20);
    EXPECT_THAT(race_on(large).error, HasSubstr("memory"));
  }
  const Lab::Snapshot after = race_on(small);
  EXPECT_TRUE(after.error.empty() && !after.provisional && !after.results.heat.laps.empty()) << after.error;
}

TEST_P(Shortage, OfRoomToMeasureIsANoteAndNoDialog) {
  Session session(backend(), 20 << 10, [] {});
  session.wants_measurements = true;
  session.open(write_step(0, 9));
  finish(session);
  EXPECT_FALSE(session.failure);
  EXPECT_THAT(session.product_problem(), HasSubstr("too few layers"));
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
