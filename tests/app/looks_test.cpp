// Light, cuts and silhouettes on meshes, beside the same from rays.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numbers>

#include "app/pictures.hpp"

namespace inkvis::test {
namespace {

Flags operator+(Flags flags, const Flags& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

/// Of the green channel, over the pixels that the first has covered.
double mean_difference(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += std::abs(static_cast<double>(channel(a[i], 1)) - channel(b[i], 1));
  return sum / static_cast<double>(covered(a));
}

class Looks : public Pictures {
 protected:
  void SetUp() override {
    Pictures::SetUp();
    if (IsSkipped() || HasFailure()) return;
    painter_ = make_painter(interop_.emplace(MachineOptions{backend_name()}));
    renderer_.emplace(*painter_);
  }

  void TearDown() override { std::filesystem::remove(file_); }

  std::vector<uint32_t> picture(const std::string& file, const Flags& flags,
                                const FigureOptions& options = {160, 120, 1, 1}) {
    return draw(*renderer_, file, Flags{{"transparent", "true"}} + flags, options);
  }

  /// `field` is given the distance from each of two points, which lie 24 samples apart in a volume of 64 by 40 by 40.
  template <class Field>
  std::string write(Field field) {
    std::ofstream out(file_, std::ios::binary);
    for (uint64_t i = 0; i < sample_count({64, 40, 40}); ++i) {
      const Double3 p = position_of(i, {64, 40, 40}).as<double>();
      const auto value = static_cast<float>(field(length(p - Double3{20, 20, 20}), length(p - Double3{44, 20, 20})));
      out.write(reinterpret_cast<const char*>(&value), sizeof value);
    }
    return file_;
  }

 private:
  std::string file_ =
      std::filesystem::temp_directory_path() / ("looks" + std::to_string(getpid()) + "_64x40x40_float32.raw");
  std::optional<GlInterop> interop_;
  std::unique_ptr<Painter> painter_;
  std::optional<Renderer> renderer_;
};

const Flags kUnshadowed{{"shadows", "false"}, {"occlusion", "false"}};

TEST_P(Looks, OfOcclusionAndShadowsAreNearlyThoseOfRays) {
  const char* file = "builtin:gyroid:64";
  const Flags capped{{"cap", "true"}, {"zoom", "1.3"}};
  const std::vector<uint32_t> flat = picture(file, capped + kUnshadowed);
  for (const char* without : {"shadows", "occlusion"}) {
    const Flags flags = capped + Flags{{without, "false"}};
    const std::vector<uint32_t> traced = picture(file, flags + Flags{{"mode", "rays"}}, {160, 120, 1, 64});
    EXPECT_LT(mean_difference(picture(file, flags), traced), 0.6 * mean_difference(flat, traced)) << without;
  }
}

TEST_P(Looks, HaveNoShadowOfAPieceThatIsLeftOut) {
  const Flags from_behind_the_light{{"iso", "0"}, {"azimuth", "-55"}, {"elevation", "-40"}, {"largest", "true"}};
  const std::vector<uint32_t> alone = picture(write([](double, double b) { return 12 - b; }), from_behind_the_light);
  const std::string both = write([](double a, double b) { return std::max(9 - a, 12 - b); });
  EXPECT_EQ(differing_pixels(picture(both, from_behind_the_light), alone), 0);
}

TEST_P(Looks, OfACutAreThoseOfRaysForNestedTranslucentAndFinishedSurfaces) {
  const char* file = "builtin:gyroid:48";
  for (const Flags& own : std::vector<Flags>{{},
                                             {{"iso", "0.4,0.7"}},
                                             {{"iso", "0.4,0.7"}, {"opacity", "0.3,1"}},
                                             {{"iso", "0.3,0.7"}, {"inside", "below,above"}, {"spacing", "1,1.4,0.8"}},
                                             {{"smooth", "3"}},
                                             {{"largest", "true"}}}) {
    SCOPED_TRACE(::testing::PrintToString(own));
    const Flags flags =
        own + kUnshadowed + Flags{{"clip", "true"}, {"cap", "true"}, {"azimuth", "15"}, {"zoom", "1.3"}};
    const std::vector<uint32_t> traced = picture(file, flags + Flags{{"mode", "rays"}}, {160, 120, 1, 16});
    const double solid = mean_difference(picture(file, flags), traced);
    EXPECT_LT(solid, mean_difference(picture(file, flags + Flags{{"solid-cut", "false"}}), traced) / 2.5);
  }
}

TEST_P(Looks, OfACutFollowThePiecesThatAreShown) {
  const Flags cut = kUnshadowed + Flags{{"iso", "0"}, {"clip", "true"}, {"largest", "true"}};
  // A ball that is left out leaves no cut, and a bubble that is left out leaves no hole.
  const std::vector<uint32_t> alone = picture(write([](double, double b) { return 12 - b; }), cut);
  EXPECT_EQ(differing_pixels(picture(write([](double a, double b) { return std::max(9 - a, 12 - b); }), cut), alone),
            0);
  EXPECT_EQ(differing_pixels(picture(write([](double, double b) { return std::min(12 - b, b - 5); }), cut), alone), 0);
  const Flags hollow = cut + Flags{{"solid-cut", "false"}};
  EXPECT_GT(differing_pixels(picture(write([](double, double b) { return 12 - b; }), hollow), alone), 500);
  // A cavity alone has no inside to fill.
  const std::string cavity = write([](double, double b) { return b - 12; });
  EXPECT_LT(mean_difference(picture(cavity, cut), picture(cavity, hollow)), 1);
}

TEST_P(Looks, HaveSilhouettesOnlyAtEdgesAndNoSeamsBetweenTiles) {
  for (const char* mode : {"mesh", "rays"}) {
    const Flags plain = kUnshadowed + Flags{{"mode", mode}, {"zoom", "1.5"}},
                lined = plain + Flags{{"silhouettes", "true"}};
    // Both are two tiles wide, and the ball lies across the seam.
    for (const int supersample : {1, 2}) {
      const FigureOptions options{4096 / supersample, 80, supersample, 1};
      const std::vector<uint32_t> without = picture("builtin:sphere:32", plain, options);
      const std::vector<uint32_t> with = picture("builtin:sphere:32", lined, options);
      const double radius = std::sqrt(static_cast<double>(covered(without)) / std::numbers::pi);
      int on_rim = 0;
      for (int i = 0; i < std::ssize(with); ++i) {
        if (channel(with[i], 3) < 128 || channel(with[i], 1) + 20 > channel(without[i], 1)) continue;
        const auto [y, x] = std::div(i, options.width);
        ASSERT_NEAR(std::hypot(x + 0.5 - options.width / 2.0, y + 0.5 - 40), radius, 3) << mode;
        ++on_rim;
      }
      EXPECT_GT(on_rim, 5 * radius) << mode;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Compute, Looks,
                         ::testing::Combine(::testing::Values(Raster::compute), ::testing::Values("cpu", "cuda")),
                         kNamedByBackend);
INSTANTIATE_TEST_SUITE_P(OpenGl, Looks,
                         ::testing::Combine(::testing::Values(Raster::gl), ::testing::Values("cpu", "cuda")),
                         kNamedByBackend);

}  // namespace
}  // namespace inkvis::test
