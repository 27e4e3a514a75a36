// The engine by itself, with no scene.
#include "app/with_files.hpp"
#include "engine/plan.hpp"
#include "inkvis/analysis/builtin.hpp"

namespace inkvis::test {
namespace {

using Engine = WithFiles;

const Extraction kCube{.surfaces = {{Level::of(50)}}};

TEST_P(Engine, ExtractsFinishesAndMeasuresAStridedArrayThatHasNoName) {
  // A ball of radius 10 in every other sample of an array whose z runs fastest.
  constexpr int64_t kSide = 30;
  std::vector<float> stored(2 * kSide * kSide * kSide, NAN);
  for (size_t i = 0; i < stored.size(); i += 2) {
    const Int3 zyx = position_of(i / 2, {kSide, kSide, kSide});
    stored[i] = static_cast<float>(10 - length(zyx.as<double>() - Double3{12, 14, 16}));
  }
  const Array array{stored.data(), SampleType::float32, {kSide, kSide, kSide}, {8 * kSide * kSide, 8 * kSide, 8}};
  const SharedVolume volume = volume_of(device(), array);
  Progress progress;
  SurfaceExtractor extractor(device());
  Mesh mesh = extract(extractor, *volume, {}, Ordering::within_block).mesh;
  mesh = smooth(device(), keep_pieces(device(), std::move(mesh), {.largest = true}), 2, progress);
  const Piece ball = measure(device(), mesh).pieces.at(0);
  EXPECT_NEAR(ball.volume, 4188.8, 42);
  EXPECT_LT(length(ball.centre - Double3{16, 14, 12}), 0.01);
  EXPECT_EQ(make_surfaces(device(), volume, {{{Level::of(0)}}}, {}, progress).size(), mesh.span().size);
}

TEST_P(Engine, SharesAPackedArrayAndKeepsItAlive) {
  Array array = Array::owning(generate_field(device(), Field::sphere, {9, 9, 9}, SampleType::uint8), SampleType::uint8,
                              {9, 9, 9}, device().info().ordinal);
  const SharedVolume volume = volume_of(device(), array);
  EXPECT_EQ(volume->view().samples, array.data);
  array = {};
  EXPECT_GT(volume->statistics(device()).maximum, 200);
  EXPECT_THROW(volume_of(device(), array), Error);
}

TEST_P(Engine, MakesNoIndexOrStatisticsUntilALevelNeedsThem) {
  Progress progress;
  const SharedVolume volume = load_volume(device(), open_input({write_step(0, 9)}, progress), progress);
  EXPECT_EQ(make_surfaces(device(), volume, kCube, {}, progress).size().vertices, 6 * 81);
  EXPECT_FALSE(volume->has_statistics() || volume->index_if_made() != nullptr);
  EXPECT_EQ(make_surfaces(device(), volume, {}, {}, progress).extraction, kCube);
  EXPECT_TRUE(volume->has_statistics() && volume->index_if_made() == nullptr);
}

TEST_P(Engine, NamesTheFileAndTheKindOfShortageButNoFlag) {
  Progress progress;
  const std::string path = write_step(0, 9);
  try {
    make_surfaces(*device_within(20 << 10), open_input({path}, progress), kCube, {}, progress);
    ADD_FAILURE() << "it fitted";
  } catch (const TooLarge& error) {
    const std::string_view message = error.what();
    EXPECT_TRUE(message.starts_with(path) && message.find("--") == std::string_view::npos) << message;
    EXPECT_EQ(error.shortage().kind, Shortage::Kind::budget);
    EXPECT_TRUE(make_surfaces(*device_within(3 * error.shortage().needed / 2), open_input({path}, progress), kCube, {},
                              progress)
                    .streamed);
  }
}

TEST_P(Engine, ShowsABuiltInFieldThatDoesNotFitOnACoarserGridOfTheSameSize) {
  Progress progress;
  const SharedVolume shown =
      load_to_show(*device_within(1 << 20), open_input({"builtin:sphere:101"}, progress), progress);
  EXPECT_EQ(shown->info.extent, (Extent{50, 50, 50}));
  EXPECT_LT(length(shown->info.geometry.to_world({49, 49, 49}) - Double3{100, 100, 100}), 1e-9);
}

TEST(Plans, AreTheFinestThatFit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto side = [&] { return 1 + static_cast<int>(random() % 3000); };
    const VolumeInfo info{.extent = {side(), side(), side()}, .type = static_cast<SampleType>(random() % 8)};
    const Input input{.denoise = static_cast<double>(random() % 2)};
    const uint64_t room = (uint64_t{1} << (8 + random() % 32)) + random() % 200;
    const auto bytes_at = [&](int bin) {
      return working_bytes({.extent = greater(info.extent / bin, Int3{1, 1, 1}), .type = info.type}, input);
    };
    const Plan shown = plan_volume(info, input, Purpose::show, room);
    ASSERT_EQ(shown.kind, shown.coarseness == 1 ? Plan::Kind::whole : Plan::Kind::overview);
    ASSERT_LE(3 * bytes_at(shown.coarseness), 2 * room);
    ASSERT_TRUE(shown.coarseness == 1 || 3 * bytes_at(shown.coarseness - 1) + 6 > 2 * room);
    ASSERT_EQ(plan_volume(info, input, Purpose::show, room, shown.coarseness + 1).coarseness, shown.coarseness + 1);
    const Plan::Kind computed = plan_volume(info, input, Purpose::compute, room).kind;
    ASSERT_TRUE(computed == Plan::Kind::whole ? bytes_at(1) < room
                                              : computed == Plan::Kind::streamed && shown.coarseness > 1);
  }
  EXPECT_EQ(plan_volume({.extent = {9, 9, 9}}, {}, Purpose::show, 0).kind, Plan::Kind::no_room);
}

INKVIS_ON_EACH_BACKEND(Engine);

}  // namespace
}  // namespace inkvis::test
