#include <cstring>
#include <numbers>
#include <thread>

#include "inkvis/labels/wall_simplifying.hpp"
#include "inkvis/streaming/slab_feed.hpp"
#include "kernels/label_maps.hpp"

namespace inkvis::test {
namespace {

class Labels : public OnEachBackend {
 protected:
  /// Checks that each label's shell is sound and holds its voxels' volume, and returns the shells.
  std::vector<TestMesh> expect_sound(const TestVolume& map, const WallRequest& request, const Walls& walls) {
    const Geometry& geometry = request.geometry;
    std::vector<double> voxels(request.highest + 1), volumes(voxels);
    for (uint64_t i = 0; i < sample_count(request.box.extent()); ++i) {
      const Int3 at = request.box.low + position_of(i, request.box.extent());
      double volume = std::abs(geometry.axes.determinant());
      for (int axis = 0; axis < 3; ++axis)
        volume *= geometry.coordinate(axis, at[axis] + 0.5) - geometry.coordinate(axis, at[axis] - 0.5);
      ++voxels[static_cast<size_t>(map.at(at))];
      volumes[static_cast<size_t>(map.at(at))] += volume;
    }
    const Shells shells = shells_of(device(), walls.span(), request.highest);
    const std::vector<LabelMeasures> measures = measure(device(), shells, geometry);
    std::vector<TestMesh> meshes = meshes_of(device(), shells);
    for (uint32_t label = 1; label <= request.highest; ++label) {
      const double share = request.smoothing == 0 ? 1e-9 : voxels[label] < 27 ? 0.15 : 0.02;
      EXPECT_TRUE(is_manifold(meshes[label])) << label;
      EXPECT_NEAR(measures[label].volume, volumes[label], share * volumes[label]) << label;
      if (!geometry.is_even()) continue;
      EXPECT_NEAR(meshes[label].volume(), voxels[label], share * voxels[label]) << label;
    }
    return meshes;
  }
  std::vector<TestMesh> expect_sound(const TestVolume& map, const WallRequest& request) {
    return expect_sound(map, request, walls_of(device(), map, request));
  }

  /// To the limits that restoring itself keeps, which are tighter than those of `expect_sound`.
  static void expect_restored(const TestVolume& map, const std::vector<TestMesh>& meshes) {
    for (uint32_t label = 1; label < meshes.size(); ++label) {
      const auto voxels = static_cast<double>(std::ranges::count(map.values, label));
      EXPECT_NEAR(meshes[label].volume(), voxels, (voxels < 27 ? 0.051 : 0.0105) * voxels) << label;
    }
  }

  /// Each triangle is on the outside of the box, or is also a neighbour's, turned over.
  static void expect_shared_walls(const std::vector<TestMesh>& meshes, Extent extent) {
    using Corners = std::array<std::array<float, 3>, 3>;
    std::map<Corners, int> balance;
    for (const TestMesh& mesh : meshes) {
      for (size_t first = 0; first < mesh.indices.size(); first += 3) {
        Corners corners;
        for (size_t i = 0; i < 3; ++i)
          corners[i] = reinterpret_bits<std::array<float, 3>>(mesh.corner(first + i).as<float>());
        std::ranges::rotate(corners, std::ranges::min_element(corners));
        const int side = corners[1] < corners[2] ? 1 : -1;
        std::ranges::sort(corners);
        balance[corners] += side;
      }
    }
    const auto is_skin = [&](const Corners& corners, int axis) {
      const float at = corners[0][axis];
      return corners[1][axis] == at && corners[2][axis] == at &&
             (at == -0.5F || at == static_cast<float>(extent[axis]) - 0.5F);
    };
    for (const auto& [corners, sum] : balance)
      ASSERT_EQ(sum != 0, is_skin(corners, 0) || is_skin(corners, 1) || is_skin(corners, 2));
  }

  Progress progress;
};

TEST_P(Labels, HaveTwoTrianglesForEachPairOfUnequalVoxels) {
  for (const SampleType type : {SampleType::uint8, SampleType::uint16, SampleType::uint32}) {
    for (const Extent extent : {Extent{1, 1, 1}, Extent{31, 2, 1}, Extent{32, 17, 3}, Extent{67, 5, 18}}) {
      const TestVolume map = speckle_map(device(), extent, 3, 1, type);
      const auto at = [&](Int3 p) { return greater(lesser(p, extent - Int3{1, 1, 1}), Int3{}) == p ? map.at(p) : 0; };
      uint64_t pairs = 0;
      for (uint64_t i = 0; i < sample_count(extent + Int3{1, 1, 1}); ++i) {
        const Int3 p = position_of(i, extent + Int3{1, 1, 1});
        for (const Int3 step : {Int3{1, 0, 0}, Int3{0, 1, 0}, Int3{0, 0, 1}}) pairs += at(p) != at(p - step) ? 1 : 0;
      }
      EXPECT_EQ(walls_of(device(), map, request_for(map, 0)).size.triangles, 2 * pairs) << text(extent);
      expect_sound(map, request_for(map, 0));
    }
  }
}

TEST_P(Labels, AreManifoldWhereTheyTouchThemselves) {
  // All 4096 ways to fill two cells that share a face, side by side, along each axis.
  for (int axis = 0; axis < 3; ++axis) {
    Extent extent{3 * 64, 3 * 64, 3 * 64};
    extent[axis] = 3;
    const TestVolume map(device(), extent, SampleType::uint8, [&](Int3 p) {
      const int u = p[(axis + 1) % 3], v = p[(axis + 2) % 3];
      return u % 3 == 2 || v % 3 == 2 ? 0 : (u / 3 + v / 3 * 64) >> (4 * p[axis] + 2 * (v % 3) + u % 3) & 1;
    });
    expect_sound(map, request_for(map, 0));
  }
}

TEST_P(Labels, KeepTheirVolumesInNoise) {
  for (const uint32_t highest : {1, 2, 5, 200}) {
    const TestVolume map = speckle_map(device(), {19, 14, 11}, highest, highest);
    expect_sound(map, request_for(map));
  }
}

TEST_P(Labels, KeepTheirVolumesWhenEachIsOneVoxel) {
  int count = 0;
  const TestVolume map(device(), {12, 11, 10}, SampleType::uint16, [&](Int3) { return ++count; });
  expect_shared_walls(expect_sound(map, request_for(map)), map.view.extent);
}

TEST_P(Labels, ShareTheirWalls) {
  const TestVolume map = grain_map(device(), {40, 33, 29}, 60, 2);
  expect_shared_walls(expect_sound(map, request_for(map)), map.view.extent);
}

TEST_P(Labels, KeepTheirVolumesWhereMostAreSmall) {
  for (const uint32_t seed : {1, 2}) {
    const TestVolume map = grain_map(device(), {41, 37, 30}, 150, seed);
    expect_restored(map,
                    meshes_of(device(), shells_of(device(), walls_of(device(), map, request_for(map)).span(), 150)));
  }
}

TEST_P(Labels, KeepTheirVolumesWhereLargeOnesTouchTinyOnes) {
  constexpr uint32_t kGrains = 40, kHighest = 100;
  for (const uint32_t seed : {1, 2, 3}) {
    const TestVolume grains = grain_map(device(), {36, 33, 30}, kGrains, seed);
    // Every third grain is cut into small cubes, which other labels share out.
    const TestVolume map(device(), grains.view.extent, SampleType::uint16, [&](Int3 at) -> double {
      const auto grain = static_cast<uint32_t>(grains.at(at));
      const uint64_t cube = scramble(at.x / 3 + 20 * (at.y / 3 + 20 * (at.z / 3 + 20 * seed)));
      return grain % 3 != 0 ? grain : kGrains + 1 + static_cast<uint32_t>(cube % (kHighest - kGrains));
    });
    expect_restored(map, expect_sound(map, request_for(map)));
  }
}

TEST_P(Labels, KeepTheirVolumesAfterAnyNumberOfSteps) {
  const TestVolume map = grain_map(device(), {30, 27, 25}, 30, 4);
  for (const int steps : {1, 2, 3, 4, 40}) expect_restored(map, expect_sound(map, request_for(map, steps)));
}

/// Moves a voxel up by 0 to 4 on each axis, in waves of so many radians a voxel.
Int3 waved(Int3 at, double rate) {
  const auto wave = [&](int along) { return static_cast<int>(std::lround(2 + 2 * std::sin(rate * along))); };
  return at + Int3{wave(at.y), wave(at.z), wave(at.x)};
}

TEST_P(Labels, SeldomNeedRestoringWhenSmall) {
  constexpr uint32_t kGrains = 120;
  const TestVolume grains = grain_map(device(), {52, 52, 52}, kGrains, 6);
  // Waves make most of them gain or lose over 1%. The second time, half are joined into one large label.
  for (const uint32_t highest : {kGrains, kGrains / 2}) {
    const TestVolume map(device(), {48, 48, 48}, SampleType::uint8,
                         [&](Int3 at) { return std::min<double>(grains.at(waved(at, 0.75)), highest); });
    WallExtractor extractor(device());
    Walls walls(device().memory());
    extractor.extract(map.view, request_for(map), walls, progress);
    expect_restored(map, expect_sound(map, request_for(map), walls));
    EXPECT_LT(extractor.restored_labels(), highest / 5);
  }
}

TEST_P(Labels, AreRestoredAsOnTheCpuWhenManyAreOff) {
  const TestVolume grains = grain_map(device(), {52, 52, 52}, 600, 6);
  const auto map_on = [&](Device& on) {
    return TestVolume(on, {48, 48, 48}, SampleType::uint16, [&](Int3 at) { return grains.at(waved(at, 1.1)); });
  };
  const TestVolume map = map_on(device());
  WallExtractor extractor(device());
  Walls walls(device().memory());
  extractor.extract(map.view, request_for(map), walls, progress);
  // So many that the list of their nodes is made anew as it shrinks.
  EXPECT_GT(extractor.restored_labels(), 128U);
  expect_restored(map, expect_sound(map, request_for(map), walls));
  const std::unique_ptr<Device> cpu = make_cpu_device(1);
  EXPECT_TRUE(bytes_of(device(), walls) == bytes_of(*cpu, walls_of(*cpu, map_on(*cpu), request_for(map))));
}

TEST_P(Labels, KeepTheirCentroidsWhereAThinPartCollapses) {
  // The first is a block, and far from it a thread that winds along the wall between the other two.
  const TestVolume map(device(), {60, 14, 14}, SampleType::uint8, [](Int3 at) {
    const bool is_block = at.x >= 2 && at.x < 8 && std::abs(at.y - 7) < 3 && std::abs(at.z - 7) < 3;
    const bool is_thread = at.x >= 38 && at.x < 58 && at.y == 7 && at.z == 7 + at.x % 2;
    return is_block || is_thread ? 1 : at.y < 7 ? 2 : 3;
  });
  const auto centroid_after = [&](int steps) {
    const Walls walls = walls_of(device(), map, request_for(map, steps));
    return measure(device(), shells_of(device(), walls.span(), 3), {})[1].centroid;
  };
  EXPECT_LT(length(centroid_after(kLabelSmoothing) - centroid_after(0)), 0.8);
}

TEST_P(Labels, AreTheSameFromAnExtractorThatHadOtherMaps) {
  WallExtractor extractor(device());
  Walls walls(device().memory());
  for (const uint32_t highest : {30, 300, 2, 30}) {
    const TestVolume map = grain_map(device(), {37, 35, 30}, highest, 8);
    extractor.extract(map.view, request_for(map), walls, progress);
    EXPECT_TRUE(bytes_of(device(), walls) == bytes_of(device(), walls_of(device(), map, request_for(map)))) << highest;
  }
}

TEST_P(Labels, AreTheSameFromAnExtractorThatWasCancelledLate) {
  const TestVolume noise = speckle_map(device(), {50, 50, 50}, 9000, 1, SampleType::uint16);
  const TestVolume map = grain_map(device(), {37, 35, 30}, 100, 8);
  WallExtractor extractor(device());
  Walls walls(device().memory());
  {
    // The last step of smoothing reports this share, and restoring follows.
    Progress late;
    const std::jthread canceller([&](const std::stop_token& stop) {
      while (late.share() < 0.85 && !stop.stop_requested()) std::this_thread::yield();
      late.cancel();
    });
    try {
      extractor.extract(noise.view, request_for(noise), walls, late);
    } catch (const Cancelled&) {
      EXPECT_GT(late.share(), 0.85);
    }
  }
  extractor.extract(map.view, request_for(map), walls, progress);
  EXPECT_TRUE(bytes_of(device(), walls) == bytes_of(device(), walls_of(device(), map, request_for(map))));
}

TEST_P(Labels, KeepTheirVolumesWhereAllTheirNodesAreJunctions) {
  // Specks lie on the walls between blocks, and at their edges and corners.
  for (const uint32_t seed : {1, 2, 3}) {
    std::mt19937 random(seed);
    uint32_t highest = 64;
    const TestVolume map(device(), {32, 32, 32}, SampleType::uint16, [&](Int3 at) -> uint32_t {
      if (at.z % 8 == 0 && random() % 12 == 0) return ++highest;
      return 1 + at.x / 8 + at.y / 8 * 4 + at.z / 8 * 16;
    });
    expect_restored(map, expect_sound(map, request_for(map)));
  }
}

TEST_P(Labels, KeepTheirVolumesInABoxOnAnUnevenGrid) {
  const TestVolume map = grain_map(device(), {40, 23, 19}, 90, 3);
  WallRequest request = request_for(map);
  request.box = {{3, 0, 2}, {37, 20, 18}};
  request.geometry.axes.column[0] = {-0.5, 0.1, 0};
  for (int z = 0; z < 19; ++z) request.geometry.tables[2].push_back(z < 9 ? z : 5 * z - 33);
  expect_sound(map, request);
}

TEST_P(Labels, StaySmoothAndKeepTheirVolumesAtTheEndOfAVeryLongRow) {
  // Halfway along these two rods, restoring's coordinates outgrow 32 bits. A float's are good to a sixteenth of a
  // voxel.
  constexpr int kStart = 699'020;
  const TestVolume map(device(), {kStart + 60, 5, 5}, SampleType::uint8,
                       [&](Int3 at) { return at.x < kStart ? 0 : (at.y + at.z < 4 ? 1 : 2); });
  const auto measures_in = [&](Box box) {
    WallRequest request = request_for(map);
    request.box = box;
    const Walls walls = walls_of(device(), map, request);
    return measure(device(), shells_of(device(), walls.span(), request.highest), {});
  };
  const Box whole = Box::whole(map.view.extent);
  const std::vector<LabelMeasures> far = measures_in(whole), near = measures_in({{kStart - 2, 0, 0}, whole.high});
  for (const int label : {1, 2}) {
    const auto voxels = static_cast<double>(std::ranges::count(map.values, label));
    EXPECT_NEAR(far[label].volume, voxels, 0.02 * voxels) << label;
    // A label whose weight came out wrong would go back to its voxels' steps, which have more area.
    EXPECT_NEAR(far[label].area, near[label].area, 0.01 * near[label].area) << label;
  }
}

TEST_P(Labels, MakeABallRound) {
  const Double3 centre{23.2, 24.1, 22.7};
  constexpr double kRadius = 20;
  const TestVolume map(device(), {48, 48, 48}, SampleType::uint8,
                       [&](Int3 p) { return length(p.as<double>() - centre) <= kRadius; });
  const TestMesh ball = expect_sound(map, request_for(map))[1];
  EXPECT_NEAR(ball.area() / (4 * std::numbers::pi * kRadius * kRadius), 1, 0.01);
  for (const Vertex& vertex : ball.vertices) {
    const Double3 outward = vertex.position.as<double>() - centre;
    ASSERT_NEAR(length(outward), kRadius, 0.4);
    ASSERT_GT(dot(normalized(unpack_normal(vertex.normal).as<double>()), normalized(outward)), 0.95);
  }
  const Shells shells = shells_of(device(), walls_of(device(), map, request_for(map)).span(), 1);
  EXPECT_LT(length(measure(device(), shells, {})[1].centroid - centre), 0.03);
}

TEST_P(Labels, KeepTheWidthOfAThinBranchOfALargeLabel) {
  const TestVolume map(device(), {64, 25, 25}, SampleType::uint8, [](Int3 p) {
    return length((p - Int3{12, 12, 12}).as<double>()) < 11 || (p.y == 12 && p.z == 12 && p.x < 60);
  });
  const std::vector<TestMesh> meshes = expect_sound(map, request_for(map));
  for (const Vertex& vertex : meshes[1].vertices) {
    if (vertex.position.x < 35 || vertex.position.x > 50) continue;
    ASSERT_NEAR(std::abs(vertex.position.y - 12), 0.5, 0.05);
  }
}

TEST_P(Labels, AreTheSameStreamed) {
  const TestVolume map = speckle_map(device(), {37, 21, 60}, 2, 4);
  const std::vector<uint8_t> host(map.values.begin(), map.values.end());
  for (const Box box : {Box::whole(map.view.extent), Box{{2, 3, 7}, {30, 20, 48}}, Box{{0, 0, 5}, {36, 20, 5}}}) {
    WallRequest request = request_for(map);
    request.box = box;
    for (const uint64_t budget : {40 << 10, 1 << 20}) {
      SlabFeed feed(device(), {{host.data(), SampleType::uint8, map.view.extent, {}}}, budget);
      Walls walls(device().memory());
      WallExtractor(device()).extract(WallExtractor::gather(feed, request, progress), request, walls, progress);
      EXPECT_TRUE(bytes_of(device(), walls) == bytes_of(device(), walls_of(device(), map, request))) << budget;
    }
  }
}

TEST_P(Labels, AreSoundInRowsOfAnyLength) {
  for (const int width : {1, 31, 32, 511, 512, 513, 1024, 1030}) {
    const TestVolume map = speckle_map(device(), {width, 2, 3}, 2, width);
    expect_sound(map, request_for(map, 0));
  }
}

TEST_P(Labels, NeedUnderAByteOfScratchForEachVoxel) {
  const TestVolume map = grain_map(device(), {64, 40, 40}, 20, 5);
  WallExtractor extractor(device());
  Walls walls(device().memory());
  const uint64_t before = device().budget().used();
  extractor.extract(map.view, request_for(map), walls, progress);
  const uint64_t mesh = walls.size.bytes() + walls.sides.size();
  EXPECT_LT(device().budget().peak() - before, mesh + extractor.adjacency_bytes() + sample_count(map.view.extent));
}

TEST_P(Labels, StillShareTheirWallsWhenSimplified) {
  const TestVolume map = grain_map(device(), {40, 33, 29}, 30, 6);
  const WallRequest request = request_for(map);
  Walls walls = walls_of(device(), map, request);
  EXPECT_LT(simplify_walls(device(), walls, {}, request.box, {.triangles = 5000}, progress), 1.5);
  const std::vector<TestMesh> meshes = expect_sound(map, request, walls);
  expect_shared_walls(meshes, map.view.extent);
  size_t triangles = 0;
  for (const TestMesh& mesh : meshes) triangles += mesh.indices.size() / 3;
  EXPECT_LE(triangles, 5000);
  EXPECT_GT(triangles, 4990);
}

TEST_P(Labels, StaySoundWhenSimplifiedAsFarAsTheyGo) {
  for (const uint32_t highest : {1, 2, 4}) {
    const TestVolume map = speckle_map(device(), {11, 10, 9}, highest, 7);
    const WallRequest request = request_for(map);
    Walls walls = walls_of(device(), map, request);
    const MeshSize before = walls.size;
    simplify_walls(device(), walls, {}, request.box, {.triangles = 1}, progress);
    EXPECT_LT(walls.size.triangles, before.triangles);
    expect_sound(map, request, walls);
  }
}

TEST_P(Labels, AreSimplifiedWithinATolerance) {
  const TestVolume map = grain_map(device(), {30, 30, 30}, 8, 8);
  const WallRequest request = request_for(map);
  Walls walls = walls_of(device(), map, request);
  const MeshSize before = walls.size;
  EXPECT_LE(simplify_walls(device(), walls, {}, request.box, {.tolerance = 0.25}, progress), 0.25);
  EXPECT_LT(walls.size.triangles, before.triangles / 3);
  expect_sound(map, request, walls);
}

TEST_P(Labels, ShowTheWallsThatAHiddenNeighbourBares) {
  const TestVolume map(device(), {2, 1, 1}, SampleType::uint8, [](Int3 p) { return p.x + 1; });
  const Shells shells = shells_of(device(), walls_of(device(), map, request_for(map)).span(), 2);
  EXPECT_EQ(visible_triangles(device(), shells, {0, 1, 1}, false, nullptr), 20);
  EXPECT_EQ(visible_triangles(device(), shells, {0, 1, 1}, true, nullptr), 22);
  EXPECT_EQ(visible_triangles(device(), shells, {0, 1, 0}, false, nullptr), 12);
}

INKVIS_ON_EACH_BACKEND(Labels);

TEST_F(OnGpu, LabelsHaveTheSameBytesAsOnTheCpu) {
  const auto bytes_on = [](Device& on, uint32_t highest) {
    const TestVolume map = highest > 100 ? speckle_map(on, {35, 20, 9}, highest, 9, SampleType::uint32)
                                         : grain_map(on, {70, 33, 29}, highest, 9);
    Walls walls = walls_of(on, map, request_for(map));
    const std::vector<std::byte> smoothed = bytes_of(on, walls);
    Progress progress;
    simplify_walls(on, walls, {}, Box::whole(map.view.extent), {.triangles = 9000}, progress);
    return std::pair(smoothed, bytes_of(on, walls));
  };
  // Large grains, which are not steered; small ones; and noise.
  for (const uint32_t highest : {2, 40, 300}) {
    const auto [smoothed, simplified] = bytes_on(device(), highest);
    const auto [smoothed_on_cpu, simplified_on_cpu] = bytes_on(*make_cpu_device(), highest);
    EXPECT_TRUE(smoothed == smoothed_on_cpu);
    EXPECT_TRUE(simplified == simplified_on_cpu);
  }
}

}  // namespace
}  // namespace inkvis::test
