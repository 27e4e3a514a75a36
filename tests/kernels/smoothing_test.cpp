#include "inkvis/mesh/smoothing.hpp"

#include <numbers>

#include "kernels/shapes.hpp"

namespace inkvis::test {
namespace {

class Smoothing : public OnEachBackend {
 protected:
  TestMesh smoothed(const Specimen& shape, int passes = 20, const Geometry& geometry = {}) {
    const Uploaded there(device(), shape.mesh);
    Progress progress;
    smooth_in_place(device(), there.span(), geometry, shape.box, passes, progress);
    return downloaded(device(), there.span());
  }
};
INKVIS_ON_EACH_BACKEND(Smoothing);

TEST_P(Smoothing, BringsAVoxelisedBallNearItsTrueAreaAndNormals) {
  constexpr Double3 kCentre{19.3, 19.6, 19.1};
  const Specimen ball =
      voxels_of(backend(), "ball", {40, 40, 40}, false, [&](Int3 p) { return length(p.as<double>() - kCentre) < 16; });
  const double area = 4 * std::numbers::pi * 16 * 16;
  ASSERT_GT(ball.mesh.area() / area, 1.07);
  const TestMesh mesh = smoothed(ball);
  EXPECT_NEAR(mesh.area() / area, 1, 0.015);
  for (const Vertex& vertex : mesh.vertices) {
    const Double3 outward = normalized(vertex.position.as<double>() - kCentre);
    ASSERT_GT(dot(normalized(unpack_normal(vertex.normal)).as<double>(), outward), 0.9);
  }
}

TEST_P(Smoothing, KeepsTheVolumeOfEveryClosedPieceAndTheCapsOnTheirPlanes) {
  for (const Specimen& shape : hard_shapes(backend(), true)) {
    for (const auto& [passes, geometry] : {std::pair(1, Geometry{}), {20, awkward_geometry(shape.box)}, {200, {}}}) {
      SCOPED_TRACE(shape.name + ", " + std::to_string(passes));
      const TestMesh mesh = smoothed(shape, passes, geometry);
      const auto before = pieces_of(device(), shape.mesh, shape.box, geometry);
      const auto after = pieces_of(device(), mesh, shape.box, geometry);
      for (size_t i = 0; i < before.size(); ++i)
        ASSERT_NEAR(after[i].volume / before[i].volume, 1, 0.01) << before[i].volume;
      size_t moved = 0;
      for (size_t i = 0; i < mesh.vertices.size(); ++i) {
        const Float3 from = shape.mesh.vertices[i].position, to = mesh.vertices[i].position;
        ASSERT_EQ(faces_at(to, shape.box), faces_at(from, shape.box));
        moved += from == to ? 0 : 1;
      }
      EXPECT_GT(moved, mesh.vertices.size() / 2);
      area_of_caps(mesh, shape.box);
    }
  }
}

TEST_P(Smoothing, LeavesAThinVesselOnALargeBodyItsGirth) {
  for (const int width : {1, 2}) {
    const Specimen shape = voxels_of(backend(), "dumb-bell", {60, 24, 24}, false, [&](Int3 p) {
      const bool in_vessel = p.x > 10 && p.x < 50 && std::min(p.y, p.z) >= 12 && std::max(p.y, p.z) < 12 + width;
      return in_vessel || length((Int3{std::abs(p.x - 30) - 19, p.y - 12, p.z - 12}).as<double>()) < 8.5;
    });
    const TestMesh mesh = smoothed(shape);
    const auto radius_of = [&](Vertex v) {
      return std::hypot(v.position.y - 11.5 - width / 2.0, v.position.z - 11.5 - width / 2.0);
    };
    for (size_t i = 0; i < mesh.vertices.size(); ++i) {
      const Vertex before = shape.mesh.vertices[i];
      const float from_middle = std::abs(before.position.x - 30);
      if (from_middle > 10.2) continue;
      EXPECT_GT(radius_of(mesh.vertices[i]) / radius_of(before), from_middle < 5 ? 0.93 : 0.6)
          << width << " " << from_middle;
    }
  }
}

TEST_P(Smoothing, KeepsAWallOneVoxelThickAndOpenBordersOnTheirPlanes) {
  const auto in_shell = [](Int3 p) { return std::abs(length(p.as<double>() - Double3{14.2, 14.4, 14.7}) - 11) < 0.9; };
  const Specimen shell = voxels_of(backend(), "shell", {30, 30, 30}, false, in_shell);
  EXPECT_NEAR(smoothed(shell).volume() / shell.mesh.volume(), 1, 0.01);

  // Hidden cells leave borders that are not on the box.
  Specimen cut = voxels_of(backend(), "cut shell", {30, 20, 30}, false, in_shell);
  cut.box.high.y = 40;
  const TestMesh mesh = smoothed(cut);
  ASSERT_GT(border_of(mesh).size(), 100);
  for (const auto& [from, to] : border_of(mesh)) ASSERT_EQ(mesh.vertices[from].position.y, 19);
  EXPECT_LT(mesh.area(), 0.96 * cut.mesh.area());
}

TEST_P(Smoothing, GivesTheSameBytesEachTimeAndChangesNothingIfCancelled) {
  const Specimen shape = hard_shapes(backend(), true)[2];
  EXPECT_TRUE(have_same_bytes(smoothed(shape), smoothed(shape)));
  const Uploaded there(device(), shape.mesh);
  Progress progress;
  progress.cancel();
  EXPECT_THROW(smooth_in_place(device(), there.span(), {}, shape.box, 20, progress), Cancelled);
  EXPECT_TRUE(have_same_bytes(downloaded(device(), there.span()), shape.mesh));
}

}  // namespace
}  // namespace inkvis::test
