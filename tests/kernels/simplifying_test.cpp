#include "inkvis/mesh/simplifying.hpp"

#include "inkvis/mesh/smoothing.hpp"
#include "inkvis/mesh/subset.hpp"
#include "inkvis/mesh/triangle.hpp"
#include "kernels/shapes.hpp"

namespace inkvis::test {
namespace {

class Simplifying : public OnEachBackend {
 public:
  struct Result {
    TestMesh mesh;
    double deviation;

    uint64_t triangles() const { return mesh.indices.size() / 3; }
  };

  static Result simplified(Device& on, const Specimen& shape, SimplifyGoal goal, const Geometry& geometry = {}) {
    const Uploaded there(on, shape.mesh);
    Progress progress;
    const auto results = simplify_meshes(on, std::array{there.span()}, geometry, shape.box, goal, progress);
    return {downloaded(on, results[0].buffers.span(results[0].size)), results[0].deviation};
  }

 protected:
  Specimen ball(double radius) {
    return shape_of(backend(), "ball", {44, 44, 44}, false,
                    [=](Int3 p) { return radius - length(p.as<double>() - kCentre); });
  }

  static constexpr Double3 kCentre{21.3, 21.6, 21.1};
};
INKVIS_ON_EACH_BACKEND(Simplifying);

/// From random points of `from`, against every triangle of `to`.
double greatest_distance(const TestMesh& from, const TestMesh& to, const Geometry& geometry) {
  const auto triangles_of = [&](const TestMesh& mesh) {
    const auto at = [&](size_t i) { return (geometry.to_world(mesh.corner(i)) - geometry.to_world({})).as<float>(); };
    std::vector<Triangle> triangles;
    for (size_t i = 0; i < mesh.indices.size(); i += 3) triangles.push_back({at(i), at(i + 1), at(i + 2)});
    return triangles;
  };
  const std::vector<Triangle> sources = triangles_of(from), targets = triangles_of(to);
  std::mt19937 random(3);
  std::uniform_real_distribution<float> share;
  float greatest = 0;
  for (size_t i = 0; i < std::max<size_t>(sources.size(), 3000); ++i) {
    const auto& [a, b, c] = sources[i % sources.size()];
    const Float3 on_side = a + (b - a) * share(random),
                 point = i % 4 == 0 ? a : on_side + (c - on_side) * share(random);
    float least = INFINITY;
    for (size_t j = 0; j < targets.size() && least > greatest; ++j)
      least = std::min(least, targets[j].square_to(point));
    greatest = std::max(greatest, least);
  }
  return std::sqrt(greatest);
}

TEST(Triangles, AreAsFarAsTheirNearestFaceSideOrCorner) {
  const Triangle triangle{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};
  EXPECT_FLOAT_EQ(triangle.square_to({1, 1, -3}), 9);
  EXPECT_FLOAT_EQ(triangle.square_to({3, 3, 1}), 3);
  EXPECT_FLOAT_EQ(triangle.square_to({-3, -4, 0}), 25);
  EXPECT_FLOAT_EQ((Triangle{{1, 0, 0}, {1, 0, 0}, {3, 0, 0}}.square_to({2, 2, 0})), 4);
}

TEST_P(Simplifying, KeepsEveryPieceHandleBorderCapAndVolumeHoweverSmallTheBudget) {
  for (const bool cap : {true, false}) {
    for (const Specimen& shape : hard_shapes(backend(), cap)) {
      const uint64_t all = shape.mesh.indices.size() / 3;
      for (const auto& [budget, geometry] : {std::pair(all / 5, awkward_geometry(shape.box)), {1, {}}}) {
        SCOPED_TRACE(shape.name + (cap ? ", capped, " : ", open, ") + std::to_string(budget));
        const TestMesh mesh = simplified(device(), shape, {budget}, geometry).mesh;
        EXPECT_LT(mesh.indices.size() / 3, all * 2 / 3);
        EXPECT_EQ(euler_number(mesh), euler_number(shape.mesh));
        for (const auto& [from, to] : border_of(mesh))
          ASSERT_NE(faces_at(mesh.vertices[from].position, shape.box) & faces_at(mesh.vertices[to].position, shape.box),
                    0);
        for (size_t i = 0; i < mesh.indices.size(); i += 3) ASSERT_GT(length(mesh.doubled_area(i)), 0);
        EXPECT_EQ(area_of_caps(mesh, shape.box) > 0, cap);

        const auto before = pieces_of(device(), shape.mesh, shape.box, geometry);
        const auto after = pieces_of(device(), mesh, shape.box, geometry);
        ASSERT_EQ(after.size(), before.size());
        for (size_t i = 0; i < before.size(); ++i) {
          ASSERT_EQ(after[i].is_open(), before[i].is_open());
          if (before[i].is_open()) continue;
          ASSERT_NEAR(after[i].volume, before[i].volume, 0.002 * std::abs(before[i].volume) + 1e-6);
        }
      }
    }
  }
}

TEST_P(Simplifying, MeetsTheBudgetWithNoTriangleFacingInward) {
  const Specimen shape = ball(14);
  for (const uint64_t budget : {3000, 301, 40}) {
    const Result result = simplified(device(), shape, {budget});
    EXPECT_EQ(result.triangles(), budget / 2 * 2);
    for (size_t i = 0; i < result.mesh.indices.size(); i += 3)
      ASSERT_GT(dot(normalized(result.mesh.doubled_area(i)), normalized(result.mesh.corner(i) - kCentre)), 0.5);
  }
  EXPECT_EQ(simplified(device(), ball(4), {1}).triangles(), 4);
  const Result untouched = simplified(device(), shape, {1000000});
  EXPECT_EQ(untouched.mesh.indices.size(), shape.mesh.indices.size());
  EXPECT_EQ(untouched.deviation, 0);
}

TEST_P(Simplifying, AndSmoothingGiveACapsRimTheNormalsOfTheSurfaceAlone) {
  const Specimen dome =
      shape_of(backend(), "dome", {44, 44, 28}, true, [](Int3 p) { return 14 - length(p.as<double>() - kCentre); });
  const Uploaded there(device(), dome.mesh);
  Progress progress;
  smooth_in_place(device(), there.span(), {}, dome.box, 5, progress);
  for (const TestMesh& mesh : {downloaded(device(), there.span()), simplified(device(), dome, {800}).mesh}) {
    int on_rim = 0;
    for (const Vertex& vertex : mesh.vertices) {
      const Double3 way = vertex.position.as<double>() - kCentre;
      if (vertex.position.z != 27 || length(way) < 13.8) continue;
      const Double3 normal = normalized(unpack_normal(vertex.normal)).as<double>();
      if (normal.z > 0.999) continue;  // Just within the rim.
      ++on_rim;
      ASSERT_GT(dot(normal, normalized(way)), 0.98);
    }
    EXPECT_GT(on_rim, 20);
  }
}

TEST_F(OnGpu, FinishesAMeshToTheSameBytesAsTheHost) {
  if (INKVIS_WITH_CPU == 0) GTEST_SKIP() << "this build has no CPU back end";
  const std::unique_ptr<Device> cpu = make_cpu_device();
  const Geometry sheared{{3, -2, 1}, {{{0.7, 0.1, 0}, {0, -1.3, 0}, {0, 0.3, 1.25}}}};
  for (const bool cap : {false, true}) {
    for (const Specimen& shape : hard_shapes(backend(), cap)) {
      const auto finished = [&](Device& on, SimplifyGoal goal) {
        const Uploaded there(on, shape.mesh);
        const Geometry geometry = cap ? sheared : Geometry{};
        Progress progress;
        smooth_in_place(on, there.span(), geometry, shape.box, 3, progress);
        return Simplifying::simplified(on, {"", shape.box, downloaded(on, there.span())}, goal, geometry).mesh;
      };
      for (const SimplifyGoal goal : {SimplifyGoal{shape.mesh.indices.size() / 15}, {.tolerance = 0.3}})
        EXPECT_TRUE(have_same_bytes(finished(backend(), goal), finished(*cpu, goal))) << shape.name << ' ' << cap;
    }
  }
}

TEST_P(Simplifying, TurnsAFullBoxIntoItsCorners) {
  const Specimen box = voxels_of(backend(), "box", {9, 12, 7}, true, [](Int3) { return true; });
  const Result result = simplified(device(), box, {.tolerance = 0.01});
  EXPECT_EQ(result.triangles(), 12);
  EXPECT_EQ(result.mesh.volume(), 8 * 11 * 6);
}

TEST_P(Simplifying, TakesAToleranceOfAnySize) {
  const Specimen shape = ball(4);
  EXPECT_EQ(simplified(device(), shape, {.tolerance = 1e300}).triangles(), 4);
  EXPECT_EQ(simplified(device(), shape, {.tolerance = 1e-300}).mesh.indices.size(), shape.mesh.indices.size());
}

TEST_P(Simplifying, ReportsItsDeviationAndKeepsToATolerance) {
  const Specimen shape = shape_of(backend(), "knots", {15, 14, 13}, true, [](Int3 p) {
    return std::sin(0.9 * p.x) * std::cos(0.7 * p.y) + std::sin(0.5 * p.z + 0.1 * p.x * p.y) - 0.9;
  });
  for (const Geometry& geometry : {Geometry{}, awkward_geometry(shape.box)}) {
    uint64_t last = shape.mesh.indices.size() / 3;
    for (const SimplifyGoal goal : {SimplifyGoal{.tolerance = 0.2}, {.tolerance = 0.8}, {1, 2}, {100}}) {
      const Result result = simplified(device(), shape, goal, geometry);
      const double distance = std::max(greatest_distance(shape.mesh, result.mesh, geometry),
                                       greatest_distance(result.mesh, shape.mesh, geometry));
      EXPECT_NEAR(result.deviation / distance, 1.15, 0.2);
      if (goal.tolerance == 0) continue;
      EXPECT_LE(std::max(distance, result.deviation), goal.tolerance);
      EXPECT_GT(distance, 0.3 * goal.tolerance);
      EXPECT_LT(result.triangles(), std::exchange(last, result.triangles()));
    }
  }
}

TEST_P(Simplifying, SharesOneBudgetAmongMeshesByError) {
  const Specimen large = ball(19), small = ball(2.5);
  const Uploaded first(device(), large.mesh), second(device(), small.mesh);
  Progress progress;
  const auto results =
      simplify_meshes(device(), std::array{first.span(), MeshSpan{}, second.span()}, {}, large.box, {400}, progress);
  EXPECT_EQ(results[0].size.triangles + results[2].size.triangles, 400);
  EXPECT_GT(results[0].size.triangles, 5 * results[2].size.triangles);
  EXPECT_EQ(results[1].size, MeshSize{});
}

TEST_P(Simplifying, LeavesAVertexWhereTwoFansMeet) {
  Specimen shape = ball(9);
  const auto last = static_cast<uint32_t>(shape.mesh.vertices.size() - 1);
  std::ranges::replace(shape.mesh.indices, last, 0U);
  shape.mesh.vertices.pop_back();
  const TestMesh mesh = simplified(device(), shape, {200}).mesh;
  EXPECT_EQ(mesh.indices.size(), 600);
  EXPECT_TRUE(mesh.is_closed());
  EXPECT_EQ(euler_number(mesh), 1);
}

TEST_P(Simplifying, AfterSmoothingLeavesTheBordersOfHiddenCellsInTheirFaces) {
  Specimen shape = ball(14);
  for (size_t i = 0; i < shape.mesh.indices.size(); i += 3) {
    const Int3 block = ((shape.mesh.corner(i) + shape.mesh.corner(i + 1) + shape.mesh.corner(i + 2)) / 9).as<int>();
    if (scramble(block.x + 20 * block.y + 400 * block.z) % 5 == 0) shape.mesh.indices[i + 1] = shape.mesh.indices[i];
  }
  const Uploaded there(device(), shape.mesh);
  MeshSpan holed = there.span();
  holed.size = drop_collapsed(device(), holed);
  Progress progress;
  smooth_in_place(device(), holed, {}, shape.box, 10, progress);
  shape.mesh = downloaded(device(), holed);
  const TestMesh mesh = simplified(device(), shape, {holed.size.triangles / 4}).mesh;
  EXPECT_LE(mesh.indices.size() / 3, holed.size.triangles / 4);
  EXPECT_EQ(euler_number(mesh), euler_number(shape.mesh));
  EXPECT_NEAR(mesh.area() / shape.mesh.area(), 1, 0.01);
  ASSERT_GT(border_of(mesh).size(), 100);
  for (const auto& [from, to] : border_of(mesh)) {
    const Float3 a = mesh.vertices[from].position, b = mesh.vertices[to].position;
    const auto in_face = [&](int axis) { return a[axis] == b[axis] && std::fmod(a[axis], 3) == 0; };
    ASSERT_TRUE(in_face(0) || in_face(1) || in_face(2));
  }
}

TEST_P(Simplifying, GivesTheSameBytesWhateverTheOrderOfTrianglesWithinSixTimesTheMeshsMemory) {
  Specimen shape = hard_shapes(backend(), true)[0];
  for (const SimplifyGoal goal : {SimplifyGoal{1000}, {.tolerance = 0.3}}) {
    const std::unique_ptr<Device> counting = device_within(kNoLimit);
    const Result first = simplified(*counting, shape, goal);
    // A GPU's sort has scratch of a fixed size.
    EXPECT_LE(counting->budget().peak(), 6 * shape.mesh.report.size.bytes() + (device().on_gpu() ? 1 << 20 : 0));
    std::rotate(shape.mesh.indices.begin(), shape.mesh.indices.begin() + 999, shape.mesh.indices.end());
    EXPECT_TRUE(have_same_bytes(first.mesh, simplified(device(), shape, goal).mesh));
  }
}

}  // namespace
}  // namespace inkvis::test
