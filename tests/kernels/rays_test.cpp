#include "inkvis/analysis/builtin.hpp"
#include "inkvis/film/compositor.hpp"
#include "inkvis/lab/rivals.hpp"
#include "inkvis/rays/renderer.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

struct Picture {
  std::vector<uint32_t> colours;
  std::vector<float> depths;
  RayReport report;
};

Picture expose(Device& device, RayRenderer& renderer, const VolumeView& volume, const BrickIndex& index,
               const Geometry& geometry, RayRequest request, int samples = 1) {
  FilmBuffer buffer(device);
  Film film = buffer.reserve(request.width, request.height, {});
  film.exposures = samples;
  RayReport report;
  for (; request.sample < samples; ++request.sample) report = renderer.render(volume, index, geometry, request, film);
  return {develop(device, film), device.download(film.depths, film.pixels()), report};
}

class Rays : public OnEachBackend {
 protected:
  Picture render(const VolumeView& volume, const Geometry& geometry, const RayRequest& request, int samples = 1) {
    RayRenderer renderer(device(), lab::make_ray_lister);
    return expose(device(), renderer, volume, BrickIndex(backend(), volume), geometry, request, samples);
  }

  void expect_brute_force(const TestVolume& volume, const Geometry& geometry, const RayCamera& camera, double level);
};

RayCamera looking(Double3 from, Double3 at, double half_width, bool orthographic = false) {
  const Double3 forward = normalized(at - from);
  const Double3 right = normalized(cross(forward, std::abs(forward.z) > 0.9 ? Double3{0, 1, 0} : Double3{0, 0, 1}));
  return {from, forward, right * half_width, cross(right, forward) * half_width, orthographic};
}

/// NaN outside the volume, and in cells with a corner that is not finite.
double trilinear(const TestVolume& volume, Double3 index) {
  const Double3 last = (volume.view.extent - Int3{1, 1, 1}).as<double>();
  if (!(lesser(index, Double3{}) == Double3{}) || !(greater(index, last) == last)) return std::nan("");
  const Int3 cell = lesser(index, last - Double3{1, 1, 1}).as<int>();
  const Double3 f = index - cell.as<double>();
  double sum = 0;
  for (int c = 0; c < 8; ++c) {
    const Int3 step{c & 1, c >> 1 & 1, c >> 2};
    sum += volume.at(cell + step) * (step.x != 0 ? f.x : 1 - f.x) * (step.y != 0 ? f.y : 1 - f.y) *
           (step.z != 0 ? f.z : 1 - f.z);
  }
  return sum;
}

/// Steps along each ray in double precision, 250 times per voxel, and bisects the first change of side.
void Rays::expect_brute_force(const TestVolume& volume, const Geometry& geometry, const RayCamera& camera,
                              double level) {
  constexpr int kSide = 17;
  RayRequest request{.width = kSide, .height = kSide, .camera = camera, .surfaces = {{level}}};
  const Picture single = render(volume.view, geometry, request);
  request.strategy = kDefaultStrategy;
  const Picture chained = render(volume.view, geometry, request);
  const Double3 far_corner = geometry.to_world(volume.view.extent.as<double>());
  const double farthest = length(camera.position - geometry.origin) + 1.5 * length(far_corner - geometry.origin);
  int hits = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    const Double3 aside =
        camera.right * ((2 * (i % kSide) + 1.0) / kSide - 1) + camera.up * ((2 * row + 1.0) / kSide - 1);
    const Double3 origin = camera.orthographic ? camera.position + aside : camera.position;
    const Double3 direction = camera.orthographic ? camera.forward : camera.forward + aside;
    const auto field = [&](double t) { return trilinear(volume, geometry.to_index(origin + direction * t)) - level; };
    const double voxel = 1 / length(geometry.axes.inverse() * direction);
    double expected = INFINITY;
    double before = field(0);
    for (int step = 1; step * voxel / 250 < farthest && std::isinf(expected); ++step) {
      const double t = step * voxel / 250;
      const double here = field(t);
      if ((before < 0 && here >= 0) || (before >= 0 && here < 0)) expected = t - voxel / 250 * here / (here - before);
      before = here;
    }
    hits += std::isfinite(expected) ? 1 : 0;
    for (const float got : {single.depths[i], chained.depths[i]}) {
      EXPECT_TRUE(got == expected || std::abs(got - expected) < 0.01 * voxel)
          << "pixel " << i << ": " << got << ", not " << expected;
    }
  }
  EXPECT_GT(hits, 20);
}

TestVolume specks(Backend& backend, SampleType type, bool with_nan = false) {
  std::mt19937 random(3);
  return {backend, {41, 26, 19}, type, [&](Int3 p) -> double {
            if (with_nan && ((p.x > 15 && p.x < 25) || random() % 50 == 0)) return std::nan("");
            return p.z > 7 && p.z < 17 && p.x > 30 ? 0 : random() % 12 == 0 ? 100 : random() % 30;
          }};
}

TEST_P(Rays, HitTheTrilinearSurfaceFromOutsideAndInside) {
  const TestVolume volume = specks(backend(), SampleType::uint8);
  expect_brute_force(volume, {}, looking({60, -31, 40}, {20, 12, 9}, 0.3), 55);
  expect_brute_force(volume, {}, looking({34.2, 12.1, 12.3}, {0, 3, 2}, 1), 55);
}

TEST_P(Rays, HitWhenParallelToAnAxisAndInThePlanesOfBricks) {
  const TestVolume volume = specks(backend(), SampleType::int32);
  expect_brute_force(volume, {}, looking({16, 16, 30}, {16, 16, 0}, 8.5, true), 55);
  expect_brute_force(volume, {}, looking({-5, 12, 9}, {0, 12, 9}, 8.5, true), 55);
}

TEST_P(Rays, PassThroughCellsWithNan) {
  expect_brute_force(specks(backend(), SampleType::float32, true), {}, looking({-20, -11, 30}, {20, 12, 9}, 0.3), 55);
}

TEST_P(Rays, HitOnShearedMirroredAndUnevenGrids) {
  Geometry geometry{{1000, -500, 30}, {{{-1, 0.1, 0}, {0.2, 1.5, 0}, {0, 0.6, 1}}}};
  const TestVolume volume = specks(backend(), SampleType::float64);
  expect_brute_force(volume, geometry, looking({1020, -520, 70}, geometry.to_world({20, 12, 9}), 0.3), 55);
  for (int k = 0; k < 19; ++k) geometry.tables[2].push_back(7 + 0.5 * k + 0.05 * k * k);
  expect_brute_force(volume, geometry, looking({1020, -520, 80}, geometry.to_world({20, 12, 9}), 0.3), 55);
}

TEST_P(Rays, GiveOnePictureAtAnyScaleAndShowNothingInHiddenCells) {
  const TestVolume ball = ball_volume(backend(), {20, 20, 20}, {9.5, 9.5, 9.5}, 7);
  const Buffer all_hidden = backend().upload(std::vector<uint32_t>(400, ~0U));
  for (const RayMode mode : {RayMode::surfaces, RayMode::volume, RayMode::mip}) {
    const auto picture = [&](double scale, BitGridView hidden = {}) {
      RayRequest request{mode, 24, 24, looking(Double3{50, -30, 40} * scale, Double3{9, 9, 9} * scale, 0.15)};
      request.surfaces = {{}};
      request.transfer = {-1, 1, {{{}, 0}, {{1, 1, 1}, 0.2F}}};
      request.hidden = hidden;
      return render(ball.view, {.axes = {{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}}}, request);
    };
    const Picture plain = picture(1);
    EXPECT_LT(std::ranges::count(plain.colours, 0), 400);
    for (const double scale : {1e-30, 1e30}) {
      const Picture scaled = picture(scale);
      EXPECT_LE(differing_pixels(scaled.colours, plain.colours), 3) << scale;
      if (mode != RayMode::surfaces) continue;
      EXPECT_NEAR(scaled.depths[300] / scale, plain.depths[300], 1e-2);
    }
    EXPECT_EQ(std::ranges::count(picture(1, {all_hidden.as<uint32_t>(), ball.view.extent}).colours, 0), 24 * 24);
  }
}

TEST_P(Rays, HitTheSamePlacesWithBrickPlanesAndWithout) {
  constexpr int kSide = 48;
  RayRenderer renderer(device());
  std::mt19937 random(11);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto point = [&](double low, double high) {
    return Double3{between(low, high), between(low, high), between(low, high)};
  };
  int hits = 0;
  for (int trial = 0; trial < 48; ++trial) {
    const auto type = static_cast<SampleType>(trial % 8);
    const double offset = size_of(type) <= 2 || type == SampleType::float32 ? 0 : trial < 24 ? 1e5 + 0.1 : 1e9;
    const Double3 wave = point(-0.15, 0.15), speck = point(0, 33);
    // Smooth, but for one speck that a plane must not pass over, and in floats a hole.
    TestVolume volume(backend(), {41, 33, 36}, type, [&](Int3 p) {
      if (!is_integer(type) && p == Int3{20, 20, 20}) return std::nan("");
      return offset +
             (p == speck.as<int>() ? 125 : 60 + 25 * std::sin(dot(p.as<double>(), wave)) + 25 * std::cos(p.x * wave.z));
    });
    volume.view.rescale = {trial % 3 == 0 ? -2.0 : 1.0, 7};
    const auto level = [&](double low) { return volume.view.rescale.to_value(offset + between(low, low + 25)); };
    RayRequest request{.width = kSide, .height = kSide, .camera = looking(point(-30, 70), point(10, 25), 0.5)};
    if (trial % 5 == 0) request.camera = looking({16, 16, 50}, {16, 16, 0}, 24, true);
    if (trial % 7 == 0) request.crop = Box{{3, 5, 2}, {37, 30, 29}};
    request.surfaces = {{level(50), Inside::above, {1, 0, 0}, 0.4F}, {level(75)}};
    if (trial % 2 == 0) request.strategy = kDefaultStrategy;
    const BrickIndex index(backend(), volume.view);
    Picture pictures[2];
    for (const int fitted : {0, 1}) {
      pictures[fitted] = expose(device(), renderer, volume.view, index, {}, request);
      ASSERT_EQ(pictures[fitted].report.used_copy, fitted == 1);
    }
    EXPECT_EQ(differing_pixels(pictures[0].colours, pictures[1].colours), 0) << trial;
    for (int i = 0; i < kSide * kSide; ++i) {
      const float plain = pictures[0].depths[i], quick = pictures[1].depths[i];
      ASSERT_TRUE(plain == quick || std::abs(plain - quick) < 1e-3) << trial << ": " << quick << ", not " << plain;
      hits += std::isfinite(plain) ? 1 : 0;
    }
  }
  EXPECT_GT(hits, 10000);
}

TEST_P(Rays, LeaveNoSeamsInASheetOnABlockBorder) {
  const TestVolume volume(backend(), {130, 130, 130}, SampleType::uint8, [](Int3 p) { return p.z; });
  const RayRequest request{
      .width = 200, .height = 200, .camera = looking({50, 40, 160}, {64, 64, 64}, 0.3), .surfaces = {{64}}};
  for (const float depth : render(volume.view, {}, request).depths) ASSERT_LT(depth, 150);
}

TEST_P(Rays, GiveOnePictureFromOneKernelAndUnderEveryStrategy) {
  constexpr Extent kExtent{70, 66, 61};
  const Buffer samples = generate_field(backend(), Field::gyroid, kExtent, SampleType::uint16, 2);
  const VolumeView volume{samples.data(), SampleType::uint16, kExtent, {}};
  RayRequest request{.width = 101,
                     .height = 75,
                     .camera = looking({150, -60, 110}, {35, 33, 30}, 0.35),
                     .crop = Box{{3, 0, 5}, {60, 65, 60}},
                     .clip = ClipPlane{{50, 20, 50}, {1, -1, 1}},
                     .surfaces = {{50000, Inside::above, {1, 0, 0}}, {30000, Inside::above, {0, 1, 1}, 0.3F}},
                     .cap = true,
                     .solid_cut = true,
                     .shadows = true,
                     .occlusion = true};
  const Picture single = render(volume, {}, request, 2);
  for (const StrategyInfo& strategy : backend().strategies()) {
    request.strategy = strategy.name;
    const Picture chained = render(volume, {}, request, 2);
    EXPECT_LE(differing_pixels(single.colours, chained.colours), 3) << strategy.name;
    EXPECT_EQ(chained.report.passes.empty(), strategy.name == "none");
  }
  request.shadows = request.occlusion = false;
  EXPECT_GT(differing_pixels(single.colours, render(volume, {}, request, 2).colours), 500);
}

RayRequest through_slab(RayMode mode, float opacity) {
  RayRequest request{
      .mode = mode, .width = 8, .height = 8, .camera = looking({20.5, 3.2, 200}, {20.5, 3.2, 0}, 1, true)};
  request.transfer = {0, 256, {}};
  for (int i = 0; i < 256; ++i) request.transfer.bins.push_back({Float3{1, 1, 1} * (i / 255.0F), i > 50 ? opacity : 0});
  request.lit = false;
  return request;
}

TEST_P(Rays, AbsorbAsTheClosedFormSaysAtAnyStepSize) {
  const TestVolume slab(backend(), {160, 8, 101}, SampleType::uint8, [](Int3) { return 255; });
  for (const float step : {0.1F, 0.5F, 1.7F}) {
    RayRequest request = through_slab(RayMode::volume, 0.01F);
    request.step = step;
    for (const uint32_t colour : render(slab.view, {}, request).colours) {
      ASSERT_NEAR(colour >> 24, 255 * (1 - std::pow(0.99, 100)), 0.6) << step;
    }
    request.camera = looking({0, 3.2, 120}, {100, 3.2, 20}, 1, true);
    EXPECT_NEAR(render(slab.view, {}, request).colours[0] >> 24, 255 * (1 - std::pow(0.99, 100 * std::sqrt(2))), 0.6);
  }
}

TEST_P(Rays, SkipEmptySpaceWithoutLosingOpacity) {
  // Above 51 for 41.6 voxels, between clear bricks and blocks.
  const TestVolume slab(backend(), {40, 8, 190}, SampleType::uint8,
                        [](Int3 p) { return p.z >= 72 && p.z <= 112 ? 255 : 0; });
  for (const uint32_t colour : render(slab.view, {}, through_slab(RayMode::volume, 0.02F)).colours) {
    ASSERT_NEAR(colour >> 24, 255 * (1 - std::pow(0.98, 41.6)), 1);
  }
}

TEST_P(Rays, GiveNearlyOnePictureOfAVolumeWithItsTexturesAndWithout) {
  if (!device().on_gpu()) GTEST_SKIP() << "only a GPU has textures";
  constexpr int kSide = 96;
  const Geometry geometry{{}, {{{-1, 0.1, 0}, {0.2, 1.5, 0}, {0, 0.6, 1}}}};
  RayRenderer renderer(device());
  struct Stored {
    SampleType type;
    double offset, scale;
  };
  using enum SampleType;
  int turn = 0;
  for (const auto& [type, offset, scale] : {Stored{uint8, 0, 2},
                                            {int16, -9000, 200},
                                            {int32, 2e9, 5},
                                            {float32, 0, 1e-25},
                                            {float32, 0, 1e25},
                                            {float64, 1e12, 1}}) {
    SCOPED_TRACE(testing::Message() << name_of(type) << " times " << scale);
    // Each volume is another of the same size, which may well lie at the same address.
    const Double3 centre{15.0 + 2 * turn++, 17, 12};
    const TestVolume volume(backend(), {41, 35, 27}, type, [&](Int3 p) {
      if (!is_integer(type) && p.x < 3) return std::nan("");
      return offset + scale * (120 - 3 * length(p.as<double>() - centre));
    });
    const BrickIndex index(backend(), volume.view);
    RayRequest request{RayMode::volume, kSide, kSide, looking({60, -50, 70}, geometry.to_world(centre), 0.15)};
    request.transfer = {offset, offset + 120 * scale, {}};
    for (int i = 0; i < 1024; ++i)
      request.transfer.bins.push_back({{static_cast<float>(i) / 1024, 0.8F, 0.3F}, i > 700 ? 0.1F : 0});
    std::vector<uint32_t> pictures[2];
    for (const int copied : {0, 1}) {
      const Picture picture = expose(device(), renderer, volume.view, index, geometry, request);
      ASSERT_EQ(picture.report.used_copy, copied == 1);
      pictures[copied] = picture.colours;
    }
    EXPECT_LT(std::ranges::count(pictures[0], 0), kSide * kSide * 3 / 4);
    EXPECT_LE(differing_pixels(pictures[0], pictures[1]), kSide * kSide / 100);
  }
}

TEST_P(Rays, GiveUpTheirTexturesWhenTheMemoryIsNeeded) {
  if (!device().on_gpu()) GTEST_SKIP() << "only a GPU has textures";
  const auto limited = make_cuda_device(0, 100 << 20);
  const TestVolume slab(*limited, {160, 128, 101}, SampleType::uint8, [](Int3) { return 255; });
  const BrickIndex index(*limited, slab.view);
  RayRenderer renderer(*limited);
  const auto uses_textures = [&] {
    const Picture picture = expose(*limited, renderer, slab.view, index, {}, through_slab(RayMode::volume, 0.01F));
    EXPECT_NEAR(picture.colours[0] >> 24, 255 * (1 - std::pow(0.99, 100)), 0.6);
    return picture.report.used_copy;
  };
  EXPECT_FALSE(uses_textures());
  EXPECT_TRUE(uses_textures());
  {
    const Buffer nearly_all(90 << 20, limited->memory());
    EXPECT_EQ(limited->budget().lent(), 0);
    EXPECT_FALSE(uses_textures());
  }
  EXPECT_TRUE(uses_textures());
}

TEST_P(Rays, AreEnqueuedWithoutAWaitAndReportedAfterwards) {
  const TestVolume slab(backend(), {40, 8, 101}, SampleType::uint8, [](Int3 p) { return 2 * p.z; });
  const BrickIndex index(backend(), slab.view);
  Geometry uneven;
  for (int k = 0; k < 101; ++k) uneven.tables[2].push_back(k + 0.001 * k * k);
  FilmBuffer buffer(device());
  const Film film = buffer.reserve(8, 8, {});
  RayRenderer renderer(device());
  for (const Geometry& geometry : {Geometry{}, uneven}) {
    for (const RayMode mode : {RayMode::surfaces, RayMode::volume, RayMode::mip}) {
      RayRequest request = through_slab(mode, 0.02F);
      request.surfaces = {{100}};
      request.strategy = kDefaultStrategy;
      const int waits = device().host_waits();
      renderer.start(slab.view, index, geometry, request, film);
      EXPECT_EQ(device().host_waits(), waits);
      const RayReport report = renderer.finish();
      EXPECT_GT(report.milliseconds, 0);
      EXPECT_EQ(report.passes.empty() ? 0 : report.passes.back().live_rays, mode == RayMode::surfaces ? 64 : 0);
      EXPECT_EQ(differing_pixels(develop(device(), film), render(slab.view, geometry, request).colours), 0);
    }
  }
}

TEST_P(Rays, LightADenseVolumeAsTheyDoItsSurface) {
  const TestVolume ball = ball_volume(backend(), {60, 60, 60}, {29.5, 29.5, 29.5}, 25);
  const Float3 colour{0.9F, 0.5F, 0.3F};
  RayRequest request{RayMode::surfaces, 40, 40, looking({150, -90, 80}, {29.5, 29.5, 29.5}, 14, true)};
  request.surfaces = {{0, Inside::above, colour}};
  request.transfer = {-8, 8, {}};
  for (int i = 0; i < 1024; ++i) request.transfer.bins.push_back({colour, i >= 512 ? 0.999F : 0});
  const std::vector<uint32_t> usual = render(ball.view, {}, request).colours;
  request.lighting.key = {normalized(Float3{0.6F, -0.3F, 0.7F}), 0.5F};
  request.material = {.gloss = 0.4F, .shininess = 20};
  const std::vector<uint32_t> surface = render(ball.view, {}, request).colours;
  request.mode = RayMode::volume;
  EXPECT_GT(differing_pixels(usual, surface), 1200);
  EXPECT_LT(differing_pixels(render(ball.view, {}, request).colours, surface), 40);
}

TEST_P(Rays, ProjectTheGreatestRescaledValue) {
  TestVolume volume(backend(), {40, 8, 100}, SampleType::int16, [](Int3 p) { return p.z / 3 == 20 ? -180 : -p.z; });
  volume.view.rescale = {-1, 0.5};
  EXPECT_EQ(render(volume.view, {}, through_slab(RayMode::mip, 0)).colours[0] & 255, 180);
}

TEST_P(Rays, ShowASliceWithItsContour) {
  const TestVolume ramp(backend(), {21, 21, 5}, SampleType::float32, [](Int3 p) { return 10 * p.x + p.z; });
  RayRequest request = through_slab(RayMode::slice, 0);
  request.width = request.height = 40;
  request.camera = looking({10, 10, 3}, {10, 10, 0}, 20, true);
  request.surfaces = {{158, Inside::above, {1, 0, 0}}};
  const std::vector<uint32_t> colours = render(ramp.view, {}, request).colours;
  EXPECT_EQ(colours[20 * 40 + 5], 0);
  EXPECT_NEAR(colours[20 * 40 + 12] & 255, 28, 1);
  EXPECT_EQ(colours[20 * 40 + 25], 0xff0000ff);
}

INKVIS_ON_EACH_BACKEND(Rays);

}  // namespace
}  // namespace inkvis::test
