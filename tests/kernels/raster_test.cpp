// The rasteriser against rays that are cast one by one in float64.
#include "inkvis/raster/rasteriser.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

/// Within a pixel, as OpenGL and Direct3D have them.
constexpr double kSamplePlaces[4][2] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};

struct Shape {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
  float opacity = 1;
  Float3 colour{1, 1, 1};

  void add(Float3 a, Float3 b, Float3 c) {
    for (const Float3 corner : {a, b, c}) {
      indices.push_back(vertices.size());
      vertices.push_back({corner, pack_normal({0, 0, 1})});
    }
  }

  /// Two triangles for each of `cells` by `cells` quads, whose corners are `place(i, j)`.
  template <class Place>
  void add_sheet(int cells, Place place) {
    for (int j = 0; j < cells; ++j) {
      for (int i = 0; i < cells; ++i) {
        add(place(i, j), place(i + 1, j), place(i + 1, j + 1));
        add(place(i, j), place(i + 1, j + 1), place(i, j + 1));
      }
    }
  }
};

struct Exposed {
  std::vector<Colour> front, back;
  std::vector<float> depths;
  RasterReport report;
};

/// One unit for each pixel, from the lower left corner, with z from -100 to 100.
RasterRequest flat_view(int width, int height) {
  return {width,
          height,
          {{width / 2.0, height / 2.0, 100}, {0, 0, -1}, {width / 2.0, 0, 0}, {0, height / 2.0, 0}, true, 0, 200}};
}

/// The depths at which the ray through a point of the picture meets the shape, in rising order.
std::vector<double> hits(const Shape& shape, const RasterRequest& request, double x, double y) {
  const RayCamera& camera = request.camera;
  const Double3 aside = camera.right * (2 * x / request.width - 1) + camera.up * (2 * y / request.height - 1);
  const Double3 origin = camera.orthographic ? camera.position + aside : camera.position;
  const Double3 way = camera.orthographic ? camera.forward : camera.forward + aside;
  std::vector<double> depths;
  for (size_t i = 0; i < shape.indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return shape.vertices[shape.indices[i + k]].position.as<double>(); };
    const Double3 found =
        Matrix3<double>{{corner(1) - corner(0), corner(2) - corner(0), -way}}.inverse() * (origin - corner(0));
    const bool is_cut = request.clip && dot(origin + way * found.z - request.clip->point, request.clip->normal) > 0;
    if (found.x >= 0 && found.y >= 0 && found.x + found.y <= 1 && found.z >= camera.near && found.z < camera.far &&
        !is_cut)
      depths.push_back(found.z);
  }
  std::sort(depths.begin(), depths.end());
  return depths;
}

class Raster : public OnEachBackend {
 protected:
  Exposed draw(const std::vector<Shape>& shapes, RasterRequest request, Rasteriser& rasteriser, Device& on) {
    std::vector<Buffer> held;
    for (const Shape& shape : shapes) {
      auto* vertices = held.emplace_back(device().upload(shape.vertices)).as<Vertex>();
      auto* indices = held.emplace_back(device().upload(shape.indices)).as<uint32_t>();
      request.surfaces.push_back(
          {{vertices, indices, {shape.vertices.size(), shape.indices.size() / 3}}, shape.colour, shape.opacity});
    }
    const RasterReport report = rasteriser.draw({}, request);
    const size_t pixels = static_cast<size_t>(request.width) * request.height;
    return {report.film.front != nullptr ? on.download(report.film.front, pixels) : std::vector<Colour>(pixels),
            on.download(report.film.colours, pixels), on.download(report.film.depths, pixels), report};
  }

  Exposed draw(const std::vector<Shape>& shapes, const RasterRequest& request) {
    Rasteriser rasteriser(device());
    return draw(shapes, request, rasteriser, device());
  }

  float between(float low, float high) { return std::uniform_real_distribution(low, high)(random_); }
  Float3 within(float reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }

  /// Round the origin, of sizes from a hundredth to `largest`.
  Shape scatter(int triangles, float largest, float opacity) {
    Shape shape{.opacity = opacity};
    for (int i = 0; i < triangles; ++i) {
      const Float3 centre = within(1);
      const float size = std::exp(between(std::log(0.01F), std::log(largest)));
      shape.add(centre + within(size), centre + within(size), centre + within(size));
    }
    return shape;
  }

  /// From anywhere among what `scatter` makes.
  RasterRequest any_view(int width, int height, bool orthographic) {
    const Double3 forward = normalized(within(1).as<double>());
    const Double3 right = normalized(cross(forward, within(1).as<double>()));
    return {
        width,
        height,
        {within(1).as<double>() - forward, forward, right * 0.7, cross(right, forward) * 0.5, orthographic, 0.01, 40}};
  }

 private:
  std::mt19937 random_{7};
};

TEST_P(Raster, CoversWhatRaysHitFromAnyCameraAndWithAClipPlane) {
  for (int round = 0; round < (small_run() ? 4 : 24); ++round) {
    const Shape solid = scatter(30, 1.5F, 1), glass = scatter(30, 6, 0.25F);
    RasterRequest request = any_view(61, 37, round % 2 == 0);
    if (round % 4 >= 2) request.clip = {within(0.5F).as<double>(), normalized(within(1).as<double>())};
    const Exposed picture = draw({solid, glass}, request);
    const RayCamera& camera = request.camera;
    int wrong = 0;
    for (int pixel = 0; pixel < 61 * 37; ++pixel) {
      const auto [row, column] = std::div(pixel, 61);
      double front = 0, back = 0, first = 0;
      for (const auto& [x, y] : kSamplePlaces) {
        const std::vector<double> opaque = hits(solid, request, column + x, row + y);
        const double limit = opaque.empty() ? camera.far : opaque[0];
        const auto layers =
            std::ranges::count_if(hits(glass, request, column + x, row + y), [&](double z) { return z < limit; });
        front += (1 - std::pow(0.75, layers)) / 4;
        back += opaque.empty() ? 0 : std::pow(0.75, layers) / 4;
        if (y == kSamplePlaces[0][1]) first = limit;
      }
      const double depth = std::min<double>(picture.depths[pixel], camera.far);
      wrong += std::abs(picture.front[pixel].alpha - front) > 1e-3 ||
               std::abs(picture.back[pixel].alpha - back) > 1e-3 || std::abs(depth - first) > 0.01 * first + 0.001;
    }
    // Vertices snap to 1/256 of a pixel, which takes an edge across a few samples.
    EXPECT_LE(wrong, 12) << "round " << round;
  }
}

TEST_P(Raster, GivesASampleOnAnEdgeOrAVertexToExactlyOneTriangle) {
  // Vertices lie on samples or between two, so many edges pass exactly through samples.
  for (const float cell : {0.25F, 0.5F, 3.0F, 16.0F, 64.0F}) {
    Shape sheet{.opacity = 0.5F};
    sheet.add_sheet(static_cast<int>(66 / cell) + 1, [&](int i, int j) {
      return Float3{static_cast<float>(i) * cell - 0.625F, static_cast<float>(j) * cell - 0.875F, 0};
    });
    for (size_t i = 0; i < sheet.indices.size(); i += 9) std::swap(sheet.indices[i], sheet.indices[i + 1]);
    const Exposed picture = draw({sheet}, flat_view(64, 64));
    EXPECT_EQ(picture.report.fragments, 4 * 64 * 64) << cell;
    EXPECT_EQ(std::ranges::count(picture.front, 0.5F, &Colour::alpha), 64 * 64) << cell;
    EXPECT_TRUE(cell > 10 ? picture.report.bands > 0 : cell > 1 || picture.report.bands == 0) << cell;
  }
}

TEST_P(Raster, LeavesNoCrackInAClosedMeshRoundTheCamera) {
  for (const int cells : {1, 3, 40}) {
    Shape box{.opacity = 0.5F};
    for (int face = 0; face < 6; ++face) {
      box.add_sheet(cells, [&](int i, int j) {
        Float3 point;
        point[face / 2] = face % 2 == 0 ? -3 : 3;
        point[(face / 2 + 1) % 3] = 6.0F * static_cast<float>(i) / static_cast<float>(cells) - 3;
        point[(face / 2 + 2) % 3] = 6.0F * static_cast<float>(j) / static_cast<float>(cells) - 3;
        return point;
      });
    }
    for (int round = 0; round < (small_run() ? 3 : 30); ++round) {
      RasterRequest request = any_view(200, 120, false);
      // So narrow a view takes most corners beyond the guard band.
      if (round % 3 == 0) request.camera.part_size[0] = request.camera.part_size[1] = 0.001;
      const Exposed picture = draw({box}, request);
      EXPECT_EQ(std::ranges::count(picture.front, 0.5F, &Colour::alpha), 200 * 120) << cells << " " << round;
    }
  }
}

TEST_P(Raster, BlendsManyLayersOfSeveralSurfacesInTheirOrder) {
  const auto add_layer = [](Shape& shape, float z) { shape.add({-20, -20, z}, {90, -20, z}, {-20, 90, z}); };
  std::vector<Shape> shapes{{.opacity = 0.1F, .colour = {1, 0, 0}}, {.opacity = 0.05F, .colour = {0, 0, 1}}};
  Colour alone[2];
  for (int i = 0; i < 2; ++i) {
    Shape one = shapes[i];
    add_layer(one, 0);
    alone[i] = draw({one}, flat_view(8, 8)).front[9];
  }
  constexpr int kLayers = 50;
  const auto owner = [](int z) { return z % 7 < 3 ? 0 : 1; };
  Colour expected;
  for (int z = 0; z < kLayers; ++z) {
    const int shuffled = z * 17 % kLayers;
    add_layer(shapes[owner(shuffled)], static_cast<float>(shuffled));
    expected = alone[owner(z)].over(expected);
  }
  const Colour found = draw(shapes, flat_view(8, 8)).front[9];
  EXPECT_LT(length(found.rgb - expected.rgb) + std::abs(found.alpha - expected.alpha), 1e-5);
}

TEST_P(Raster, GivesTheSameLightWhetherOrNotItsFrontIsKeptApart) {
  const std::vector<Shape> shapes{scatter(300, 0.5F, 1), scatter(300, 3, 0.3F)};
  RasterRequest request = any_view(150, 101, false);
  const Exposed apart = draw(shapes, request);
  request.wants_front = false;
  const Exposed merged = draw(shapes, request);
  EXPECT_GT(apart.report.fragments, 1000);
  EXPECT_EQ(merged.depths, apart.depths);
  for (size_t i = 0; i < apart.back.size(); ++i) {
    const Colour a = apart.front[i] + apart.back[i], b = merged.front[i] + merged.back[i];
    ASSERT_LT(length(a.rgb - b.rgb) + std::abs(a.alpha - b.alpha), 1e-5) << i;
  }
}

TEST_P(Raster, GivesTheSameFilmInStripsWhereMemoryIsShort) {
  const std::vector<Shape> shapes{scatter(300, 0.5F, 1), scatter(300, 3, 0.1F)};
  const RasterRequest request = any_view(150, 101, false);
  const Exposed whole = draw(shapes, request);
  const std::unique_ptr<Device> limited = device_within(1);
  Rasteriser rasteriser(*limited, 1 << 20);
  const Exposed parts = draw(shapes, request, rasteriser, *limited);
  EXPECT_EQ(whole.report.strips == 1, device().on_gpu());
  EXPECT_GT(parts.report.strips, 3);
  EXPECT_EQ(parts.report.fragments, whole.report.fragments);
  for (size_t i = 0; i < whole.back.size(); ++i) {
    ASSERT_EQ(parts.back[i].to_bytes(), whole.back[i].to_bytes()) << i;
    ASSERT_EQ(parts.front[i].to_bytes(), whole.front[i].to_bytes()) << i;
  }
  Rasteriser starved(*limited, 1000);
  if (!device().on_gpu()) return;
  EXPECT_THROW(draw(shapes, request, starved, *limited), TooLarge);
}

TEST_P(Raster, LeavesAnEmptyFilmForNoTrianglesAndForThoseWithoutArea) {
  Shape flat;
  flat.add({0.375F, 0.125F, 0}, {0.375F, 0.125F, 0}, {0.375F, 0.125F, 0});
  flat.add({0.375F, 0.125F, 0}, {300.375F, 300.125F, 0}, {2.375F, 2.125F, 0});
  for (const Exposed& picture : {draw({}, flat_view(5, 3)), draw({Shape{}, flat}, flat_view(5, 3))}) {
    EXPECT_EQ(std::ranges::count(picture.back, 0.0F, &Colour::alpha), 15);
    EXPECT_EQ(std::ranges::count(picture.depths, INFINITY), 15);
  }
}

TEST_P(Raster, SaysAfterwardsThatAFilmWithoutRoomIsSpoiled) {
  if (!device().on_gpu()) GTEST_SKIP() << "only a GPU works ahead";
  Shape layers{.opacity = 0.01F};
  for (int z = 0; z < 40; ++z) layers.add({-20, -20, 1.0F * z}, {90, -20, 1.0F * z}, {-20, 90, 1.0F * z});
  const Buffer vertices = device().upload(layers.vertices), indices = device().upload(layers.indices);
  RasterRequest request = flat_view(32, 32);
  request.surfaces = {{{vertices.as<Vertex>(), indices.as<uint32_t>(), {120, 40}}, {1, 1, 1}, layers.opacity}};
  Rasteriser rasteriser(device());
  for (const bool has_room : {false, true}) {
    const int waits = device().host_waits();
    const Film film = rasteriser.start({}, request);
    EXPECT_EQ(device().host_waits(), waits);
    EXPECT_EQ(device().download(film.is_spoiled, 1)[0] == 0, has_room);
    EXPECT_EQ(rasteriser.finish().has_value(), has_room);
    EXPECT_EQ(rasteriser.draw({}, request).fragments, 40 * 4 * 32 * 32);
  }
}

INKVIS_ON_EACH_BACKEND(Raster);

}  // namespace
}  // namespace inkvis::test
