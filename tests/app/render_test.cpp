#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "app/pictures.hpp"
#include "kernels/ration.hpp"
#include "render/view_renderer.hpp"
#include "scene/layers.hpp"
#include "session/requests.hpp"

namespace inkvis::test {
namespace {

using Interop = Pictures;

TEST_P(Interop, AndHostCopyGiveTheSamePictureInEveryMode) {
  GlInterop shared = make_interop();
  GlInterop copied = make_interop(true);
  ASSERT_TRUE(shared.is_direct()) << shared.copy_reason();
  ASSERT_FALSE(copied.is_direct());
  Presenter one(shared, raster()), other(copied, raster());
  for (const char* mode : {"mesh", "rays", "volume", "mip"}) {
    const Flags flags{{"mode", mode},          {"iso", "0.7,0.4"},
                      {"opacity", "1,0.4"},    {"with-surfaces", "true"},
                      {"transparent", "true"}, {"strategy", "ink-compact"}};
    const std::vector<uint32_t> picture = draw(one.renderer(), "builtin:gyroid:64", flags);
    EXPECT_GT(covered(picture), 2000) << mode;
    EXPECT_EQ(differing_pixels(picture, draw(other.renderer(), "builtin:gyroid:64", flags)), 0) << mode;
    EXPECT_EQ(differing_pixels(one.picture().read_colours(), other.picture().read_colours()), 0) << mode;
  }
  EXPECT_TRUE(shared.is_direct()) << shared.copy_reason();
}

TEST_P(Pictures, ReachTheWindowsTextureAtEachSize) {
  GlInterop interop = make_interop();
  Presenter presenter(interop, raster());
  for (const int width : {160, 33, 200}) {
    draw(presenter.renderer(), "builtin:sphere:16", {{"transparent", "true"}}, {width, 50, 1, 1});
    const std::vector<uint32_t> shown = presenter.picture().read_colours();
    EXPECT_GT(covered(shown), 100);
    EXPECT_EQ(shown, presenter.renderer().painter().read_colours());
  }
}

using BothPainters = Pictures;

TEST_P(BothPainters, GiveNearlyTheSamePictures) {
  GlInterop interop = make_interop();
  Presenter compute(interop, Raster::compute), opengl(interop, Raster::gl);
  for (Flags flags :
       std::vector<Flags>{{},
                          {{"iso", "0.7,0.4"}, {"opacity", "1,0.4"}},
                          {{"cap", "true"}, {"box", "3:30,:,5:"}, {"spacing", "1,1.5,0.7"}},
                          {{"clip", "true"}, {"solid-cut", "false"}, {"orthographic", "true"}, {"outline", "true"}},
                          {{"zoom", "6"}, {"outline", "true"}},
                          {{"zoom", "40"}},
                          {{"show-order", "true"}, {"strategy", "ink-compact"}},
                          {{"largest", "true"}, {"smooth", "5"}, {"iso", "0.3,0.8"}},
                          {{"mode", "volume"}, {"with-surfaces", "true"}, {"iso", "0.7"}},
                          {{"mode", "rays"}, {"outline", "true"}}}) {
    flags.emplace_back("transparent", "true");
    flags.emplace_back("background", "black");
    draw(compute.renderer(), "builtin:gyroid:40", flags, {320, 240, 1, 1});
    draw(opengl.renderer(), "builtin:gyroid:40", flags, {320, 240, 1, 1});
    const std::vector<uint32_t> ours = compute.picture().read_colours(), theirs = opengl.picture().read_colours();
    double sum = 0;
    int far_apart = 0;
    for (size_t i = 0; i < ours.size(); ++i) {
      int most = 0;
      for (int c = 0; c < 4; ++c)
        most =
            std::max(most, std::abs(static_cast<int>(channel(ours[i], c)) - static_cast<int>(channel(theirs[i], c))));
      sum += most;
      far_apart += most > 70 ? 1 : 0;
    }
    // Drivers place their samples differently, which moves the pixels on an edge by a sample's share.
    EXPECT_GT(covered(ours), 8000) << ::testing::PrintToString(flags);
    EXPECT_LT(sum / static_cast<double>(ours.size()), 1) << ::testing::PrintToString(flags);
    EXPECT_LT(far_apart, 40) << ::testing::PrintToString(flags);
  }
}

TEST_P(Pictures, OfMeshesAndRaysAgreeOnShapeAndLight) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  Flags flags{{"spacing", "1,1.5,0.7"}, {"box", "0:45,:,10:"}, {"cap", "true"},
              {"transparent", "true"},  {"azimuth", "50"},     {"occlusion", "false"}};
  const std::vector<uint32_t> mesh = draw(renderer, "builtin:sphere:64", flags, {400, 300, 1, 1});
  flags.emplace_back("mode", "rays");
  EXPECT_GT(covered(mesh), 15000);
  EXPECT_LT(differing_pixels(mesh, draw(renderer, "builtin:sphere:64", flags, {400, 300, 1, 1})), covered(mesh) / 10);
}

TEST_P(Pictures, PickThePointOfTheSurfaceUnderAPixel) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  Progress progress;
  Scene scene = scene_of({"builtin:sphere:48"});
  const SharedVolume volume = load_to_show(interop.device(), open_input(scene.first().input, progress), progress);
  resolve_defaults(scene, interop.device(), *volume);
  const Geometry& geometry = volume->info.geometry;
  const Double3 centre = *scene.view.camera.focus;
  const Vertex vertex =
      extract(backend(), volume->view(), {.level = scene.first().surfaces[0].level.amount}).vertices[0];
  const double radius = length(geometry.to_world(vertex.position.as<double>()) - centre);
  for (const Mode mode : {Mode::mesh, Mode::rays}) {
    scene.first().look.mode = mode;
    renderer.draw(scene, volume, {200, 100});
    const Double3 picked = renderer.pick(108, 55).value();
    const Double3 seen = project(view_of(scene, *volume, 2), picked);
    EXPECT_NEAR(length(picked - centre) / radius, 1, 0.02);
    EXPECT_LT(seen.z, project(view_of(scene, *volume, 2), centre).z);
    EXPECT_NEAR(std::hypot(seen.x - 0.085, seen.y - 0.11), 0, 1e-6);
    EXPECT_FALSE(renderer.pick(2, 2).has_value());
  }
}

TEST_P(Pictures, AreTheSameInPiecesAndChangeOnlyWithTheLast) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  Progress progress;
  Scene scene = scene_of({"builtin:gyroid:32"});
  const SharedVolume volume = load_to_show(interop.device(), open_input(scene.first().input, progress), progress);
  find_setting("with-surfaces")->set(scene, "true");
  for (const Mode mode : {Mode::rays, Mode::volume, Mode::mip}) {
    scene.first().look.mode = mode;
    resolve_defaults(scene, interop.device(), *volume);
    renderer.draw(scene, volume, {.width = 90, .height = 70, .coarseness = 2.8});
    std::vector<std::vector<uint32_t>> pictures{painter->read_colours()};
    const std::optional<Double3> picked = renderer.pick(45, 50);
    for (int sample = 0; sample < 2; ++sample) {
      for (const RayRows piece : {RayRows{0, 4}, {4, 40}, {44, 26}}) {
        EXPECT_EQ(painter->read_colours(), pictures.back());
        EXPECT_TRUE(sample > 0 || renderer.pick(45, 50) == picked);
        renderer.draw(scene, volume, {.width = 90, .height = 70, .sample = sample, .piece = piece});
      }
      pictures.push_back(painter->read_colours());
    }
    EXPECT_GT(differing_pixels(pictures[0], pictures[1]), 50);
    for (int sample = 0; sample < 2; ++sample) {
      renderer.draw(scene, volume, {.width = 90, .height = 70, .sample = sample});
      EXPECT_EQ(painter->read_colours(), pictures[sample + 1]) << static_cast<int>(mode);
    }
  }
}

TEST_P(Pictures, OfAWindowComeToRestAtFullResolution) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  ViewRenderer view(renderer);
  Progress progress;
  Scene scene = scene_of({"builtin:sphere:24"});
  const SharedVolume volume = load_to_show(interop.device(), open_input(scene.first().input, progress), progress);
  for (const Mode mode : {Mode::mesh, Mode::rays}) {
    scene.view.shadows = scene.view.occlusion = mode == Mode::mesh;
    scene.first().look.mode = mode;
    resolve_defaults(scene, interop.device(), *volume);
    EXPECT_EQ(view.refresh(scene, volume, {601, 401, 1, true}), ViewRenderer::State::drew);
    const Double3 picked_at_once = view.pick(320, 190).value();
    while (view.refresh(scene, volume, {601, 401, 1, false}) != ViewRenderer::State::at_rest) {
    }
    EXPECT_FALSE(view.is_preview() || renderer.lacks_light());
    EXPECT_LT(length(view.pick(320, 190).value() - picked_at_once), 0.03 * scene.view.camera.radius);
    const std::vector<uint32_t> at_rest = painter->read_colours();
    for (int sample = 0; sample < view.samples(); ++sample)
      renderer.draw(scene, volume, {.width = 601, .height = 401, .sample = sample});
    EXPECT_EQ(painter->read_colours(), at_rest);
  }
}

TEST_P(Pictures, AreWholeAfterTheBuffersGrowUnderSeveralSurfaces) {
  GlInterop interop = make_interop();
  const auto one = make_painter(interop), other = make_painter(interop);
  Renderer grown(*one), fresh(*other);
  const Flags flags{{"iso", "0.8,0.5,0.3"}};
  draw(grown, "builtin:sphere:12", {});
  const std::vector<uint32_t> picture = draw(grown, "builtin:gyroid:60", flags);
  draw(fresh, "builtin:noise:32", flags);
  EXPECT_LE(differing_pixels(picture, draw(fresh, "builtin:gyroid:60", flags)), 2);
}

TEST_P(Pictures, ShowRaysWhereThereAreTooManyTriangles) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop, 1000);
  Renderer renderer(*painter);
  EXPECT_GT(covered(draw(renderer, "builtin:noise:24", {{"transparent", "true"}})), 2000);
  EXPECT_TRUE(renderer.status().rays.has_value());
  EXPECT_NE(renderer.status().too_large.find("triangles"), std::string::npos);
}

TEST_P(Pictures, ShowRaysWhereMemoryRunsOutAndMeshesAgainAfterwards) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  draw(renderer, "builtin:sphere:16", {{"mode", "rays"}});
  const Ration ration(interop.device(), 500 << 20);
  EXPECT_GT(covered(draw(renderer, "builtin:noise:256", {{"type", "uint8"}, {"transparent", "true"}})), 2000);
  EXPECT_TRUE(renderer.status().rays && !renderer.status().too_large.empty());
  EXPECT_GT(covered(draw(renderer, "builtin:sphere:16", {{"transparent", "true"}})), 2000);
  EXPECT_TRUE(renderer.status().mesh && renderer.status().too_large.empty());
}

TEST_P(Pictures, NeedRoomToSortTranslucentTrianglesOnlyWithOpenGl) {
  GlInterop interop({.backend = backend_name(), .memory_limit = 2 << 20});
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  Scene scene = scene_of({"builtin:noise:27"});
  Progress progress;
  const SharedVolume volume = load_to_show(interop.device(), open_input(scene.first().input, progress), progress);
  resolve_defaults(scene, interop.device(), *volume);
  for (const float opacity : {1.0F, 0.8F, 0.8F, 1.0F}) {
    scene.first().surfaces[0].opacity = opacity;
    renderer.draw(scene, volume, {64, 48});
    const bool is_traced = opacity != 1 && raster() == Raster::gl;
    EXPECT_EQ(renderer.status().mesh.has_value(), !is_traced);
    EXPECT_EQ(renderer.status().rays.has_value(), is_traced);
    EXPECT_EQ(renderer.status().too_large.find("sort") != std::string::npos, is_traced);
  }
}

TEST_P(Pictures, HaveNoSeamsBetweenTiles) {
  GlInterop interop = make_interop();
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  for (const char* mode : {"mesh", "rays"}) {
    const Flags flags{{"transparent", "true"}, {"mode", mode}, {"zoom", "1.5"}};
    const auto tiled = static_cast<double>(covered(draw(renderer, "builtin:sphere:32", flags, {300, 60, 8, 1})));
    EXPECT_NEAR(tiled, static_cast<double>(covered(draw(renderer, "builtin:sphere:32", flags, {300, 60, 4, 1}))), 12);
  }
}

uint64_t resident_bytes() {
  uint64_t total = 0, pages = 0;
  std::ifstream("/proc/self/statm") >> total >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST_P(Pictures, SurviveASoakOfRandomActionsWithFlatMemory) {
  GlInterop interop = make_interop();
  Device& soaked = interop.device();
  const int actions = soaked.on_gpu() && !small_run() ? 10000 : 400;
  const auto painter = make_painter(interop);
  Renderer renderer(*painter);
  Session session(soaked, [] {});
  std::mt19937 random(1);
  const auto one_of = [&](const auto& all) { return all[random() % std::size(all)]; };
  const char* files[] = {"builtin:gyroid:40", "builtin:noise:17x30x9", "builtin:sphere:33", "builtin:vortex:1x8x8",
                         "missing.vti"};
  FrameOptions frame{64, 48};
  uint64_t host_halfway = 0, device_halfway = 0;
  int with_layers = 0, with_labels = 0;
  // Memory is compared with the same scene open.
  const auto start_over = [&] {
    for (session.open(files[0]); session.update(false), session.activity();) std::this_thread::yield();
    const auto [shown, contents] = session.shown_layers();
    renderer.draw(shown, contents, {64, 48});
    malloc_trim(0);
    return std::pair(resident_bytes(), soaked.available_bytes());
  };
  start_over();
  for (int action = 0; action < actions; ++action) {
    Scene& scene = session.scene;
    session.select(random() % scene.layers.size());
    Layer& layer = session.layer();
    switch (random() % 16) {
      case 0: session.open(one_of(files)); break;
      case 1: scene.view.strategy = one_of(strategies_on(soaked)).name; break;
      case 2: layer.look.mode = static_cast<Mode>(random() % 4); break;
      case 3: frame = {1 + static_cast<int>(random() % 160), 1 + static_cast<int>(random() % 120)}; break;
      case 4: layer.surfaces[0].opacity = random() % 2 == 0 ? 1 : 0.5F; break;
      case 5: scene.view.tracer = static_cast<Tracer>(random() % 2); break;
      case 6:
        find_setting(one_of(std::array{"cap", "largest", "clip", "with-surfaces", "show-order", "silhouettes"}))
            ->set(scene, to_text(random() % 2 == 0), session.current());
        break;
      case 7:
      case 8: {
        Input input{one_of(files)};
        input.load.type = "uint8";
        Scene added = scene_of(input);
        if (random() % 2 == 0) added.first().set_labels("all");
        if (scene.layers.size() < 4) session.add(added);
        break;
      }
      case 9: layer.visible = !layer.visible; break;
      case 10: layer.look.hidden_labels = one_of(std::array{"", "0", "127", "64,255"}); break;
      case 11:
        if (session.current() > 0 && session.of_layer(0).volume()) remove_layer(scene, session.current(), {});
        break;
      default: layer.surfaces[0].level = Level::of(static_cast<double>(random() % 120) / 100 - 0.1);
    }
    session.update(false);
    // Otherwise most loads would be overtaken by the next action.
    while (action % 4 == 0 && session.activity()) session.update(false);
    const auto [shown, contents] = session.shown_layers();
    with_layers += contents.size() > 1 ? 1 : 0;
    with_labels +=
        std::ranges::any_of(contents, [](const LayerContents& own) { return own.labels != nullptr; }) ? 1 : 0;
    frame.is_live = random() % 4 != 0;
    if (random() % 8 == 0) {
      ASSERT_NO_THROW(renderer.light_meshes(shown, contents, frame, 0.2)) << "action " << action;
    }
    ASSERT_NO_THROW(renderer.draw(shown, contents, frame)) << "action " << action;
    if (action == actions / 2) std::tie(host_halfway, device_halfway) = start_over();
  }
  EXPECT_GT(with_layers, actions / 8);
  EXPECT_GT(with_labels, actions / 20);
  const auto [host_at_end, device_at_end] = start_over();
  EXPECT_LT(host_at_end, host_halfway + (64 << 20));
  if (soaked.on_gpu()) {
    EXPECT_GT(device_at_end + (64 << 20), device_halfway);
  }
}

using ::testing::Combine;
using ::testing::Values;
INSTANTIATE_TEST_SUITE_P(Compute, Pictures, Combine(Values(Raster::compute), Values("cpu", "cuda")), kNamedByBackend);
INSTANTIATE_TEST_SUITE_P(OpenGl, Pictures, Combine(Values(Raster::gl), Values("cpu", "cuda")), kNamedByBackend);
INSTANTIATE_TEST_SUITE_P(Each, BothPainters, Combine(Values(Raster::automatic), Values("cpu", "cuda")),
                         kNamedByBackend);
INSTANTIATE_TEST_SUITE_P(Compute, Interop, Combine(Values(Raster::compute), Values("cuda")), kNamedByBackend);
INSTANTIATE_TEST_SUITE_P(OpenGl, Interop, Combine(Values(Raster::gl), Values("cuda")), kNamedByBackend);

}  // namespace
}  // namespace inkvis::test
