// The step from films to a picture.
#include "inkvis/film/compositor.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

class Films : public OnEachBackend {
 protected:
  template <class T>
  T* resident(const std::vector<T>& items) {
    return held_.emplace_back(device().upload(items)).template as<T>();
  }

  /// The picture starts as all ones.
  std::vector<uint32_t> compose(const Composition& composition) {
    const size_t pixels = static_cast<size_t>(composition.width) * composition.height;
    uint32_t* picture = resident(std::vector(pixels, ~0U));
    Compositor compositor(device());
    compositor.compose(composition, picture);
    return device().download(picture, pixels);
  }

 private:
  std::vector<Buffer> held_;
};

TEST_P(Films, KeepEveryByteOfAColourThatAScreenCanShow) {
  std::vector<Colour> colours(256);
  for (int i = 0; i < 256; ++i) colours[i] = {to_linear(Int3{i, 255 - i, i / 2}.as<float>() / 255), 1};
  const std::vector<uint32_t> picture = develop(device(), {256, 1, resident(colours)});
  for (uint32_t i = 0; i < 256; ++i) EXPECT_EQ(picture[i], i | (255 - i) << 8 | i / 2 << 16 | 0xff000000);
}

TEST_P(Films, AreAveragedAsLightAndOnlyThenToneMapped) {
  // The sums of four exposures. The second pixel had one of four times white, and three of black.
  const std::vector<Colour> sums{{{2, 2, 2}, 4}, {{4, 4, 4}, 4}, {{8, 0, 0}, 4}};
  const std::vector<uint32_t> picture =
      develop(device(), {.width = 3, .height = 1, .colours = resident(sums), .exposures = 4});
  EXPECT_EQ(picture, (std::vector<uint32_t>{0xffb4b4b4, 0xffffffff, 0xffb4b4ff}));
}

TEST_P(Films, OfMeshesAndRaysAreComposedAsIfEachSampleWere) {
  // One sample in four has an opaque red triangle, and the others a green one of half opacity.
  const Colour red{{1, 0, 0}, 1}, green{{0, 0.5F, 0}, 0.5F}, fog{{0, 0, 0.4F}, 0.4F}, grey{{0.2F, 0.2F, 0.2F}, 1};
  const Film meshes{1, 1, resident<Colour>({red * 0.25F}), resident<Colour>({green * 0.75F})};
  const Colour light = fog.over(red) * 0.25F + green.over(fog) * 0.75F;
  EXPECT_EQ(compose({1, 1, grey, meshes, {1, 1, resident<Colour>({fog})}})[0],
            tone_mapped(light).over(grey).to_bytes());
}

TEST_P(Films, ThatAreSpoiledLeaveThePictureAsItWas) {
  Film film{1, 1, resident<Colour>({{{}, 1}})};
  for (const uint32_t is_spoiled : {0, 1}) {
    film.is_spoiled = resident<uint32_t>({is_spoiled});
    EXPECT_EQ(compose({1, 1, {}, film})[0], is_spoiled == 1 ? ~0U : 0xff000000);
  }
}

TEST_P(Films, GetSilhouettesAtAStepAndBetweenSurfacesButNotOnASteepSlope) {
  // Columns 0 to 9 slope at 5 to 1. Then come a step back, and from column 20 another surface at the same depth.
  constexpr int kWidth = 30;
  std::vector<float> depths(kWidth, 200);
  std::vector<uint32_t> normals(kWidth, pack_direction({0, 0, 1}));
  std::vector<uint8_t> ids(kWidth);
  for (int x = 0; x < 10; ++x) std::tie(depths[x], normals[x]) = std::pair(100 + 5 * x, pack_direction({5, 0, 1}));
  std::fill(ids.begin() + 20, ids.end(), 1);
  const Film film{kWidth,
                  1,
                  resident(std::vector<Colour>(kWidth, {{1, 1, 1}, 1})),
                  nullptr,
                  resident(depths),
                  resident(normals),
                  resident(ids)};
  const std::vector<uint32_t> picture = compose({.width = kWidth, .height = 1, .meshes = film, .silhouettes = {1, 1}});
  for (int x = 0; x < kWidth; ++x)
    EXPECT_NEAR(picture[x] & 255, x == 9 || x == 10 || x == 19 || x == 20 ? 25.5 : 255, 0.6) << x;
}

INKVIS_ON_EACH_BACKEND(Films);

}  // namespace
}  // namespace inkvis::test
