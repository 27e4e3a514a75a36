// Baked light against closed forms: a ball that hangs over a floor.
#include "inkvis/raster/light_baker.hpp"
#include "inkvis/raster/vertex_light.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

using raster::VertexLight;

class BakedLight : public OnEachBackend {
 protected:
  static constexpr double kFloor = 10.25;

  /// Lengths are in hundredths of the volume's side, which has `side` cells.
  void build(int side, double height, double radius) {
    unit_ = side / 100.0;
    const Extent extent{side + 1, side + 1, side / 2};
    box_ = Box::whole(extent);
    const Double3 centre = Double3{50, 50, kFloor + height} * unit_;
    const TestVolume volume(backend(), extent, SampleType::float32, [&](Int3 p) {
      return std::max(kFloor * unit_ - p.z, radius * unit_ - length(p.as<double>() - centre));
    });
    const auto mesh = extract(backend(), volume.view, {.strategy = kOrderedStrategy});
    vertices_ = mesh.vertices;
    held_.clear();
    request_.surfaces = {
        {.mesh = {held_.emplace_back(device().upload(mesh.vertices)).as<Vertex>(),
                  held_.emplace_back(device().upload(mesh.indices)).as<uint32_t>(),
                  {mesh.vertices.size(), mesh.indices.size() / 3}},
         .light = held_.emplace_back(device().upload(std::vector(vertices_.size(), ~0U))).as<uint32_t>()}};
    request_.lighting.key.towards = {0, 0, 1};
  }

  /// Returns the number of pieces.
  int bake(LightBaker& baker, double milliseconds = INFINITY) {
    int pieces = 0;
    for (; baker.ready(request_, box_, {true, true}) != LightBaker::Parts{true, true}; ++pieces)
      baker.advance({}, request_, box_, {true, true}, milliseconds);
    words_ = device().download(request_.surfaces[0].light, vertices_.size());
    return pieces;
  }

  void bake() {
    LightBaker baker(device());
    bake(baker);
  }

  /// The mean over the floor's vertices within 1.5 of a point.
  double on_floor(double x, double y, VertexLight::Part part) const {
    double sum = 0, count = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      if (length(vertices_[i].position.as<double>() / unit_ - Double3{x, y, kFloor}) > 1.5) continue;
      sum += VertexLight{words_[i]}[part];
      ++count;
    }
    return sum / count;
  }

  RasterRequest request_;
  std::vector<uint32_t> words_;

 private:
  double unit_ = 1;
  Box box_;
  std::vector<Vertex> vertices_;
  std::vector<Buffer> held_;
};

TEST_P(BakedLight, LosesTheShareOfSkyThatABallCoversAndHasItsShadow) {
  // The triangles of the first are large in the light's map, and those of the second are small.
  for (const int side : {50, small_run() ? 50 : 140}) {
    SCOPED_TRACE(side);
    build(side, 14, 8);
    bake();
    // Weighted by the cosine, a ball overhead covers the square of its radius over its distance. A texel is about 0.9:
    // vertices look from 1.5 texels up, and the ball covers every texel that it touches.
    EXPECT_NEAR(on_floor(50, 50, VertexLight::outer_sky), std::pow((8 + 0.45) / (14 - 1.35), 2), 0.07);
    EXPECT_EQ(on_floor(50, 50, VertexLight::inner_sky), 0);
    EXPECT_EQ(on_floor(15, 20, VertexLight::outer_sky), 0);
    EXPECT_GT(on_floor(50, 50, VertexLight::sun), 0.97);
    EXPECT_NEAR(on_floor(58, 50, VertexLight::sun), 0.5, 0.25);
    EXPECT_EQ(on_floor(64, 50, VertexLight::sun), 0);
  }
}

TEST_P(BakedLight, TakesNoSkyForWhatIsOutOfReachAndNoLightForWhatIsCutAway) {
  build(50, 30, 6);
  bake();
  EXPECT_EQ(on_floor(50, 50, VertexLight::outer_sky), 0);
  EXPECT_GT(on_floor(50, 50, VertexLight::sun), 0.97);
  request_.clip = {{0, 0, 10}, {0, 0, 1}};
  bake();
  EXPECT_EQ(on_floor(50, 50, VertexLight::sun), 0);
}

TEST_P(BakedLight, IsTheSameInPiecesAndKeepsItsOcclusionWhenTheCameraTurns) {
  build(50, 14, 8);
  const RayCamera straight = request_.camera, turned{{}, {-0.6, 0, -0.8}, {0.8, 0, -0.6}};
  request_.camera = turned;
  bake();
  const std::vector<uint32_t> at_once = words_;
  EXPECT_GT(on_floor(39.5, 50, VertexLight::sun), 0.97);

  request_.camera = straight;
  LightBaker baker(device());
  const int all_pieces = bake(baker, 0);
  EXPECT_GT(all_pieces, 100);
  EXPECT_NE(words_, at_once);
  request_.camera = turned;
  EXPECT_LT(bake(baker, 0), all_pieces / 3);
  EXPECT_EQ(words_, at_once);
}

INKVIS_ON_EACH_BACKEND(BakedLight);

}  // namespace
}  // namespace inkvis::test
