// Frames that are only enqueued, and figures that are drawn in pieces.
#include "app/pictures.hpp"

namespace inkvis::test {
namespace {

using Frames = Pictures;

FrameOptions live_frame(bool is_live = true) { return {.width = 160, .height = 120, .is_live = is_live}; }

TEST_P(Frames, AreEnqueuedWithoutAWaitAndCountedAfterwards) {
  GlInterop interop = make_interop();
  Device& own = interop.device();
  ComputePainter painter(own), other(own);
  Renderer renderer(painter), waiting(other);
  for (const Flags& flags : std::vector<Flags>{{},
                                               {{"iso", "0.4,0.7"}, {"opacity", "0.5,1"}, {"cap", "true"}},
                                               {{"clip", "true"}, {"silhouettes", "true"}},
                                               {{"show-order", "true"}},
                                               {{"mode", "rays"}, {"tracer", "multi"}},
                                               {{"mode", "volume"}, {"with-surfaces", "true"}}}) {
    SCOPED_TRACE(::testing::PrintToString(flags));
    auto [scene, volume] = load(own, "builtin:gyroid:48", flags);
    scene.view.strategy = kOrderedStrategy;
    for (int frame = 0; frame < 4; ++frame) {
      scene.first().surfaces[0].level.amount += 0.01;
      const int waits = own.host_waits();
      renderer.draw(scene, volume, live_frame(frame > 0));
      EXPECT_TRUE(frame == 0 || own.host_waits() == waits);
      ASSERT_TRUE(renderer.finish());
      waiting.draw(scene, volume, live_frame(false));
      EXPECT_EQ(painter.read_colours(), other.read_colours());
      EXPECT_EQ(renderer.status().mesh.value_or(SurfaceReport{}).size,
                waiting.status().mesh.value_or(SurfaceReport{}).size);
    }
  }
}

TEST_P(Frames, ThatRunOutOfRoomShowThePictureBeforeAndNeverPartOfAMesh) {
  GlInterop interop = make_interop();
  ComputePainter painter(interop.device()), other(interop.device());
  Renderer renderer(painter), waiting(other);
  auto [scene, volume] =
      load(interop.device(), "builtin:gyroid:64", {{"iso", "0.97,0.03"}, {"strategy", "ink-compact"}});
  renderer.draw(scene, volume, live_frame(false));
  std::mt19937 random(5);
  int spoiled = 0;
  for (int frame = 0; frame < 40; ++frame) {
    const std::vector<uint32_t> before = painter.read_colours();
    Surface& surface = scene.first().surfaces[random() % 2];
    surface.level.amount = std::uniform_real_distribution(-0.1, 1.1)(random);
    surface.opacity = random() % 3 == 0 ? 0.3F : 1;
    renderer.draw(scene, volume, live_frame());
    if (!renderer.finish()) {
      ++spoiled;
      EXPECT_EQ(painter.read_colours(), before);
      renderer.draw(scene, volume, live_frame());
      ASSERT_TRUE(renderer.finish());
    }
    waiting.draw(scene, volume, live_frame(false));
    ASSERT_EQ(painter.read_colours(), other.read_colours()) << frame;
  }
  EXPECT_EQ(spoiled > 0, interop.device().on_gpu());
}

TEST_P(Frames, ListCellsOnlyWhileStrategiesAreComparedOrTheirOrderIsShown) {
  GlInterop interop = make_interop();
  ComputePainter painter(interop.device());
  Renderer renderer(painter);
  auto [scene, volume] = load(interop.device(), interop.device().on_gpu() ? "builtin:gyroid:640" : "builtin:gyroid:16",
                              {{"type", "uint8"}});
  std::optional<MeshSize> size;
  for (const int reason : {0, 1, 0, 2, 0}) {
    FrameOptions options = live_frame();
    options.compares_strategies = reason == 1;
    scene.first().look.show_order = reason == 2;
    do renderer.draw(scene, volume, options);
    while (!renderer.finish());
    const SurfaceReport report = painter.store().total();
    EXPECT_EQ(report.used_bars, reason == 0 && interop.device().on_gpu());
    EXPECT_EQ(report.size, size.value_or(report.size));
    size = report.size;
  }
}

TEST_P(Frames, TakeAtMost128BytesAPixel) {
  // The budget counts only what passes its free overhead, so two sizes that both do are compared.
  constexpr int kWidth = 2048, kRows = 1280, kMoreRows = 256;
  const auto bytes_used = [](const Flags& flags, int rows) {
    GlInterop interop = make_interop();
    ComputePainter painter(interop.device());
    Renderer renderer(painter);
    const auto [scene, volume] = load(interop.device(), "builtin:sphere:16", flags);
    renderer.draw(scene, volume, {.width = kWidth, .height = rows});
    return static_cast<double>(interop.device().budget().used());
  };
  // A GPU's lists of translucent fragments are no part of the film: they grow with the layers, and shrink to strips.
  const char* opacities = backend_name() == "cpu" ? "0.5,1" : "1,1";
  for (const char* mode : {"mesh", "rays", "volume"}) {
    const Flags flags{{"mode", mode},         {"with-surfaces", "true"}, {"iso", "0.4,0.7"},
                      {"opacity", opacities}, {"clip", "true"},          {"silhouettes", "true"}};
    const double per_pixel = (bytes_used(flags, kRows + kMoreRows) - bytes_used(flags, kRows)) / (kWidth * kMoreRows);
    EXPECT_GT(per_pixel, 16) << mode;
    EXPECT_LE(per_pixel, 128) << mode;
  }
}

TEST_P(Frames, OfAFigureAreTheSameWhenItIsPaced) {
  GlInterop interop = make_interop();
  ComputePainter painter(interop.device());
  Renderer renderer(painter);
  for (const char* mode : {"mesh", "rays", "mip"}) {
    const Flags flags{{"mode", mode}, {"with-surfaces", "true"}, {"silhouettes", "true"}, {"strategy", "ink-compact"}};
    EXPECT_EQ(differing_pixels(draw(renderer, "builtin:gyroid:32", flags, {2100, 130, 1, 2, true}),
                               draw(renderer, "builtin:gyroid:32", flags, {2100, 130, 1, 2})),
              0)
        << mode;
  }
}

INSTANTIATE_TEST_SUITE_P(Compute, Frames,
                         ::testing::Combine(::testing::Values(Raster::compute), ::testing::Values("cpu", "cuda")),
                         kNamedByBackend);

}  // namespace
}  // namespace inkvis::test
