#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "inkvis/analysis/builtin.hpp"
#include "inkvis/analysis/filters.hpp"
#include "inkvis/analysis/neighbours.hpp"
#include "inkvis/analysis/statistics.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "inkvis/mesh/depth_sort.hpp"
#include "inkvis/mesh/enclosure.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

using Analysis = OnEachBackend;

TEST_P(Analysis, MeasuresRescaledValuesAndLeavesOutTheNonFinite) {
  TestVolume volume(backend(), {102, 1, 1}, SampleType::float32, [](Int3 p) {
    return p.x < 100 ? p.x + 1e6 : p.x == 100 ? std::nan("") : INFINITY;
  });
  volume.view.rescale = {-2, 2e6};
  const Statistics statistics = measure_values(backend(), volume.view);
  EXPECT_EQ(statistics.finite, 100);
  EXPECT_EQ(statistics.minimum, -198);
  EXPECT_EQ(statistics.maximum, 0);
  EXPECT_DOUBLE_EQ(statistics.mean, -99);
  EXPECT_NEAR(statistics.deviation, 2 * std::sqrt((100 * 100 - 1) / 12.0), 1e-9);
  const Histogram& histogram = statistics.histogram;
  EXPECT_EQ(std::reduce(histogram.counts.begin(), histogram.counts.end()), 100);
  EXPECT_NEAR(histogram.low, -198, 1e-6);
  EXPECT_NEAR(histogram.high(), 0, 1e-6);
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 0.1), -180);
}

TEST_P(Analysis, MeasuresEveryTypeAtAnyOffsetAndScaleAsLongDoublesDo) {
  struct Spread {
    SampleType type;
    double low, high;
  };
  using enum SampleType;
  std::mt19937 random(5);
  for (const Spread spread : {Spread{uint8, 0, 255},
                              {int8, -128, 127},
                              {uint16, 0, 65535},
                              {int16, -32768, 32767},
                              {uint32, 0, 4294967295},
                              {uint32, 4294967000, 4294967295},
                              {int32, -0x1p31, 0x1p31 - 1},
                              {int32, -2000000100, -2000000000},
                              {float32, -3e38, 3e38},
                              {float32, 1e-43, 1e-41},
                              {float32, 1e-20, 2e-20},
                              {float32, 1e6, 1e6 + 1},
                              {float64, 1e12, 1e12 + 1}}) {
    SCOPED_TRACE(testing::Message() << name_of(spread.type) << " from " << spread.low);
    std::uniform_real_distribution value(spread.low, spread.high);
    TestVolume volume(backend(), {67, 31, 3}, spread.type, [&](Int3 p) {
      return p.x > 1 ? value(random) : p.x == 0 ? spread.low : spread.high;
    });
    std::vector<double>& values = volume.values;
    std::ranges::sort(values);
    long double sum = 0, squares = 0;
    for (const double sample : values) sum += sample - values[0];
    const long double mean = sum / values.size();
    for (const double sample : values) squares += std::pow(sample - values[0] - mean, 2);
    const auto deviation = static_cast<double>(std::sqrt(squares / values.size()));

    const Statistics statistics = measure_values(backend(), volume.view);
    EXPECT_EQ(statistics.minimum, values.front());
    EXPECT_EQ(statistics.maximum, values.back());
    const double tolerance = deviation * (size_of(spread.type) == 4 ? 1e-6 : 1e-12);
    EXPECT_NEAR(statistics.mean, static_cast<double>(values[0] + mean), tolerance + 1e-15 * std::abs(values[0]));
    EXPECT_NEAR(statistics.deviation, deviation, tolerance);
    const Histogram& histogram = statistics.histogram;
    uint64_t below = 0;
    for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
      below += histogram.counts[bin];
      const auto count_below = [&](double edge) -> uint64_t {
        return std::ranges::upper_bound(values, histogram.value_at(static_cast<double>(bin) + edge)) - values.begin();
      };
      const double slack = spread.type == float64 ? 0.2 : spread.type == float32 ? 1e-3 : 0;
      ASSERT_TRUE(below >= count_below(1 - slack) && below <= count_below(1 + slack)) << bin;
    }
    for (const size_t rank : {1, 777, 6000})
      EXPECT_EQ(value_at_share(backend(), volume.view, statistics,
                               static_cast<double>(rank) / static_cast<double>(values.size())),
                values[rank - 1]);
  }
}

TEST_P(Analysis, LosesNoNarrowRangeFarFromZeroInWideIntegers) {
  const auto ramp = [&](SampleType type, double offset) {
    return TestVolume(backend(), {9, 5, 4}, type, [=](Int3 p) { return offset + 3 * p.x + p.y * p.z; });
  };
  const TestVolume near_zero = ramp(SampleType::uint8, 0);
  const auto vorticity = [&](const TestVolume& volume) {
    const Buffer derived = derive(backend(), Derived::vorticity, {volume.view, volume.view, volume.view}, {});
    return backend().download(derived.as<float>(), volume.values.size());
  };
  const TestMesh expected = extract(backend(), near_zero.view, {.level = 12.3, .strategy = "ink-compact"});
  for (const auto& [type, offset] : {std::pair(SampleType::uint32, 4294967000.0), {SampleType::int32, -2147483648.0}}) {
    const TestVolume far = ramp(type, offset);
    EXPECT_EQ(vorticity(far), vorticity(near_zero));
    const TestMesh mesh = extract(backend(), far.view, {.level = offset + 12.3, .strategy = "ink-compact"});
    ASSERT_EQ(mesh.indices, expected.indices);
    for (size_t i = 0; i < mesh.vertices.size(); ++i) {
      ASSERT_LT(length(mesh.vertices[i].position - expected.vertices[i].position), 1e-5);
      ASSERT_GT(dot(normalized(unpack_normal(mesh.vertices[i].normal)),
                    normalized(unpack_normal(expected.vertices[i].normal))),
                0.9999);
    }
  }
}

TEST_P(Analysis, CountsOnlyTheValuesThatAreAskedFor) {
  TestVolume volume(backend(), {10, 1, 1}, SampleType::int16, [](Int3 p) { return p.x; });
  volume.view.rescale = {-2, 0};
  VolumeParts parts(volume.view);
  parts.within = {-15, -1};
  parts.without = {-9, -5};
  const Statistics statistics = measure_values(backend(), parts);
  EXPECT_EQ(std::tuple(statistics.finite, statistics.left_out, statistics.minimum, statistics.maximum),
            std::tuple(5, 5, -14, -2));
  EXPECT_DOUBLE_EQ(statistics.mean, -(2 + 4 + 10 + 12 + 14) / 5.0);
  EXPECT_EQ(std::reduce(statistics.histogram.counts.begin(), statistics.histogram.counts.end()), 5);
  EXPECT_EQ(value_at_share(backend(), parts, statistics, 0.7), -4);
}

TEST_P(Analysis, LeavesOutValuesFromTheMiddleOfLongRunsAndFlatOnes) {
  std::mt19937 random(3);
  for (const SampleType type : {SampleType::uint8, SampleType::int16, SampleType::float32}) {
    // Rows are flat, or spread over a range that may hold, straddle or miss each end of the filter.
    const TestVolume volume(backend(), {150, 40, 3}, type, [&](Int3 p) { return 3 * p.y + random() % (1 + 9 * p.z); });
    VolumeParts parts(volume.view);
    parts.within = {10, 110};
    parts.without = {50, 52};
    std::vector<double> counted;
    std::ranges::copy_if(volume.values, std::back_inserter(counted),
                         [&](double value) { return parts.within.holds(value) && !parts.without.holds(value); });
    const Statistics statistics = measure_values(backend(), parts);
    EXPECT_EQ(std::tuple(statistics.finite, statistics.left_out, statistics.minimum, statistics.maximum),
              std::tuple(counted.size(), volume.values.size() - counted.size(), 10, 110));
    EXPECT_NEAR(statistics.mean, std::reduce(counted.begin(), counted.end()) / static_cast<double>(counted.size()),
                1e-9);
    EXPECT_EQ(std::reduce(statistics.histogram.counts.begin(), statistics.histogram.counts.end()), counted.size());
    std::ranges::sort(counted);
    EXPECT_EQ(value_at_share(backend(), parts, statistics, 0.5), counted[(counted.size() - 1) / 2]);
  }
}

TEST_P(Analysis, IndexesEachBrickAsAPlainLoopDoes) {
  std::mt19937 random(4);
  for (const Extent extent : {Extent{1, 1, 1}, Extent{9, 8, 17}, Extent{512, 3, 2}, Extent{1043, 10, 9}}) {
    for (const SampleType type : {SampleType::int8, SampleType::uint16, SampleType::float32}) {
      const TestVolume volume(backend(), extent, type, [&](Int3 p) {
        return type == SampleType::float32 && random() % 3000 == 0 ? NAN : p.x % 97 + static_cast<int>(random() % 30);
      });
      const BrickIndex index(backend(), volume.view);
      const Extent bricks = index.bricks().extent;
      const std::vector<ValueRange> ranges = backend().download(index.bricks().ranges, sample_count(bricks));
      for (size_t brick = 0; brick < ranges.size(); ++brick) {
        float low = INFINITY, high = -INFINITY;
        constexpr Extent kCorners{kBrickSide + 1, kBrickSide + 1, kBrickSide + 1};
        for (uint64_t corner = 0; corner < sample_count(kCorners); ++corner) {
          const Int3 at =
              lesser(position_of(brick, bricks) * kBrickSide + position_of(corner, kCorners), extent - Int3{1, 1, 1});
          const auto value = static_cast<float>(volume.values[(at.z * extent.y + at.y) * extent.x + at.x]);
          low = std::isnan(value) ? -INFINITY : std::min(low, value);
          high = std::isnan(value) ? INFINITY : std::max(high, value);
        }
        ASSERT_EQ(std::pair(ranges[brick].low, ranges[brick].high), std::pair(low, high)) << extent.x << " " << brick;
      }
    }
  }
}

TEST_P(Analysis, TellsPlateausFromSpecksAndCleanStepsFromOthers) {
  for (const double slope : {1.0, -1.0}) {
    TestVolume volume(backend(), {40, 6, 2}, SampleType::int16, [&](Int3 p) {
      return slope * (p == Int3{30, 2, 1} ? 900 : p.x >= 20 ? 8 : p.x >= 16 ? 7 : 0);
    });
    volume.view.rescale = {slope / 2, 10};
    const NeighbourSurvey survey = survey_neighbours(backend(), VolumeParts(volume.view), 10);
    EXPECT_EQ(std::tuple(survey.plateaus.low, survey.plateaus.high, survey.above_floor), std::tuple(10, 14, 13.5));
    EXPECT_EQ(std::tuple(survey.steps, survey.clean_steps, survey.unit_steps), std::tuple(26, 24, 12));
    EXPECT_EQ(std::tuple(survey.floor_steps, survey.floor_jumps), std::tuple(12, 12));
  }
}

TEST_P(Analysis, SamplesAnotherArrayAtVerticesWithItsShiftAndRescale) {
  TestVolume ramp(backend(), {5, 4, 3}, SampleType::uint8, [](Int3 p) { return p.x + 10 * p.y + 50 * p.z; });
  ramp.view.rescale = {2, -1};
  const Buffer vertices = backend().upload(std::vector<Vertex>{{{1.5F, 1, 0.5F}}, {{4.5F, 3.25F, 2}}});
  const Buffer values(2 * sizeof(float), backend().memory());
  sample_at_vertices(backend(), {vertices.as<Vertex>(), nullptr, {2, 0}}, ramp.view, {-0.5F, -0.5F, -0.5F}, 0,
                     values.as<float>());
  EXPECT_EQ(backend().download(values.as<float>(), 2), (std::vector<float>{2 * 6 - 1, 2 * (4 + 27.5F + 75) - 1}));
}

TEST_P(Analysis, GivesEachSmallIntegerABinOfItsOwn) {
  const TestVolume volume = noise_volume(backend(), {50, 40, 30}, SampleType::int8, 1);
  std::vector<uint64_t> expected(100);
  for (const double value : volume.values) ++expected[static_cast<size_t>(value)];
  EXPECT_EQ(measure_values(backend(), volume.view).histogram.counts, expected);
}

TEST_P(Analysis, FindsExactPercentilesDespiteOutliers) {
  std::mt19937 random(1);
  const TestVolume volume(backend(), {100, 10, 10}, SampleType::float32,
                          [&](Int3 p) { return p == Int3{} ? 1e30 : std::normal_distribution<>()(random); });
  std::vector<double> sorted = volume.values;
  std::sort(sorted.begin(), sorted.end());
  const Statistics statistics = measure_values(backend(), volume.view);
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 0), sorted.front());
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 0.99), sorted[9899]);
  EXPECT_EQ(value_at_share(backend(), volume.view, statistics, 1), sorted.back());
}

TEST_P(Analysis, SplitsTwoPopulationsHalfway) {
  const TestVolume volume(backend(), {64, 8, 8}, SampleType::uint8, [](Int3 p) { return (p.x < 50 ? 20 : 200) + p.y; });
  EXPECT_NEAR(otsu_level(measure_values(backend(), volume.view).histogram), (27 + 200) / 2.0, 1);
}

TEST_P(Analysis, MakesTheGyroidOfTheBenchmark) {
  constexpr int kSide = 24;
  const Buffer samples = generate_field(backend(), Field::gyroid, {kSide, kSide, kSide}, SampleType::uint16, 4);
  const std::vector<uint16_t> got = backend().download(samples.as<uint16_t>(), kSide * kSide * kSide);
  for (size_t i = 0; i < got.size(); ++i) {
    const auto [x, y, z] = position_of(i, {kSide, kSide, kSide}).as<double>() * (2 * std::numbers::pi * 4 / kSide);
    const double value = (std::sin(x) * std::cos(y) + std::sin(y) * std::cos(z) + std::sin(z) * std::cos(x) + 1.5) / 3;
    ASSERT_NEAR(got[i], value * 65535 - 0.5, 0.5001) << i;
  }
}

TEST_P(Analysis, MakesEachTypeOfAFieldAsIfFromItsFloat64Samples) {
  // Whole shares of a turn put samples of the gyroid exactly on a type's steps: a few of them, and then a great many.
  constexpr Extent kExtent{48, 24, 12};
  const uint64_t count = sample_count(kExtent);
  for (const FieldInfo& info : builtin_fields()) {
    for (const double periods : {1.0, 1.37, 6.0}) {
      if (periods != 1 && info.field != Field::gyroid) continue;
      const Buffer wide = generate_field(backend(), info.field, kExtent, SampleType::float64, periods);
      const std::vector<double> values = backend().download(wide.as<double>(), count);
      for (int number = 0; number < static_cast<int>(SampleType::float64); ++number) {
        const auto type = static_cast<SampleType>(number);
        const Buffer samples = generate_field(backend(), info.field, kExtent, type, periods);
        visit_type(type, [&, scale = full_scale(type)]<class T>(T) {
          const auto is_rounded = [&](T sample, double value) { return sample == static_cast<T>(value * scale); };
          EXPECT_TRUE(std::ranges::equal(backend().download(samples.as<T>(), count), values, is_rounded))
              << info.name << ' ' << name_of(type) << ' ' << periods;
        });
      }
    }
  }
}

/// The field at every sample of a velocity that is linear in world position.
std::vector<float> derived_from(Backend& backend, Derived field, const Matrix3<double>& jacobian) {
  constexpr Extent kExtent{7, 6, 5};
  Geometry geometry{{3, -2, 1}, {{{0.5, 0.1, 0}, {0, -2, 0}, {0, 0.3, 1.25}}}};
  geometry.tables[2] = {0, 1, 1.5, 4, 4.25};
  const auto component = [&](int axis) {
    return TestVolume(backend, kExtent, SampleType::float64,
                      [&](Int3 p) { return (jacobian * geometry.to_world(p.as<double>()))[axis]; });
  };
  const TestVolume u = component(0), v = component(1), w = component(2);
  return backend.download(derive(backend, field, {u.view, v.view, w.view}, geometry).as<float>(),
                          sample_count(kExtent));
}

TEST_P(Analysis, DerivesQAndVorticityWithTrueSpacing) {
  const Matrix3<double> rotation{{{0, 3, 0}, {-3, 0, 0}, {}}};
  const Matrix3<double> shear{{{}, {}, {5, 0, 0}}};
  for (const float q : derived_from(backend(), Derived::q_criterion, rotation)) ASSERT_NEAR(q, 9, 1e-5);
  for (const float curl : derived_from(backend(), Derived::vorticity, rotation)) ASSERT_NEAR(curl, 6, 1e-5);
  for (const float q : derived_from(backend(), Derived::q_criterion, shear)) ASSERT_NEAR(q, 0, 1e-5);
  for (const float curl : derived_from(backend(), Derived::vorticity, shear)) ASSERT_NEAR(curl, 5, 1e-5);
  EXPECT_NEAR(derived_from(backend(), Derived::speed, rotation)[0], 3 * std::sqrt(13), 1e-5);
}

TEST_P(Analysis, BlursAPointIntoAGaussian) {
  constexpr Extent kExtent{31, 21, 17};
  TestVolume point(backend(), kExtent, SampleType::uint8, [](Int3 p) { return p == Int3{15, 10, 8} ? 100 : 0; });
  point.view.rescale = {2, 0};
  const Double3 sigma{2, 1.2, 1};
  const auto got = backend().download(blur(backend(), point.view, sigma).as<float>(), sample_count(kExtent));
  for (size_t i = 0; i < got.size(); ++i) {
    const Double3 away =
        (position_of(i, kExtent) - Int3{15, 10, 8}).as<double>() * Double3{1 / sigma.x, 1 / sigma.y, 1};
    ASSERT_NEAR(got[i], 200 * std::exp(-dot(away, away) / 2) / (std::pow(2 * std::numbers::pi, 1.5) * 2.4), 0.003);
  }
}

TEST_P(Analysis, BlursNarrowRangesFarFromZeroAsFloat64Does) {
  struct Case {
    SampleType type;
    double offset;
    Rescale rescale;
  };
  using enum SampleType;
  constexpr Extent kExtent{13, 9, 7};
  for (const Case far :
       {Case{uint32, 4294967000, {}}, {int32, -0x1p31, {-3, 7}}, {int16, -50, {0.5, 1e12}}, {float32, 0, {-2, -1e9}}}) {
    SCOPED_TRACE(name_of(far.type));
    std::mt19937 random(3);
    TestVolume narrow(backend(), kExtent, far.type, [&](Int3 p) -> double {
      if (far.type == float32 && p.x == 5 && p.y == 4) return p.z == 2 ? NAN : p.z == 3 ? INFINITY : -INFINITY;
      return far.offset + static_cast<double>(random() % 100);
    });
    narrow.view.rescale = far.rescale;
    const TestVolume wide(backend(), kExtent, float64, [&](Int3 p) { return narrow.at(p); });
    ASSERT_EQ(blurred_type(far.type, far.rescale), float64);
    const auto blurred = [&](const TestVolume& volume) {
      return backend().download(blur(backend(), volume.view, {1.5, 0.6, 1}).as<double>(), sample_count(kExtent));
    };
    EXPECT_THAT(blurred(narrow), testing::Pointwise(testing::NanSensitiveDoubleNear(1e-3), blurred(wide)));
  }
}

TEST_P(Analysis, MeasuresEachPieceOfAMeshInWorldUnits) {
  // A ball of radius 32 with a cavity of radius 8, and half a ball of radius 10 on the volume's face.
  const TestVolume volume(backend(), {100, 70, 70}, SampleType::float32, [](Int3 p) {
    const double from_centre = length(p.as<double>() - Double3{34.2, 34.5, 34.7});
    return std::max(std::min(32 - from_centre, from_centre - 8), 10 - length(p.as<double>() - Double3{85, 30, 0}));
  });
  const Geometry geometry{{1e6, 0, 0}, {{{-2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}};
  constexpr double kPi = std::numbers::pi;
  MeshBuffers buffers(backend().memory());
  PieceFinder finder(backend());
  const auto find = [&](bool cap) {
    const MeshSize size = backend().extract(volume.view, {.cap = cap}, buffers).size;
    return finder.find(buffers.span(size), geometry, Box::whole(volume.view.extent), true);
  };
  EXPECT_GT(find(false).pieces[2].open_edges, 60);
  const FoundPieces found = find(true);
  const std::vector<Piece>& pieces = found.pieces;
  ASSERT_EQ(pieces.size(), 3);
  EXPECT_NEAR(pieces[0].area / (4 * kPi * 64 * 64), 1, 0.005);
  EXPECT_NEAR(pieces[0].volume / (4 * kPi * 64 * 64 * 64 / 3), 1, 0.005);
  EXPECT_LT(length(pieces[0].centre - geometry.to_world({34.2, 34.5, 34.7})), 0.01);
  EXPECT_NEAR(pieces[1].cap_area / (kPi * 20 * 20), 1, 0.01);
  EXPECT_NEAR(pieces[2].volume / (4 * kPi * 16 * 16 * 16 / 3), -1, 0.02);
  for (const Piece& piece : pieces) EXPECT_EQ(piece.open_edges + piece.non_manifold_edges, 0);
  EXPECT_EQ(piece_at(backend(), found, geometry.to_world({85, 30, 12})), 1);

  finder.keep_only(found, {false, true, false});
  const uint64_t triangles = pieces[0].triangles + pieces[1].triangles + pieces[2].triangles;
  const auto indices = backend().download(buffers.span({}).indices, 3 * triangles);
  uint64_t kept = 0;
  for (size_t i = 0; i < indices.size(); i += 3) kept += indices[i] != indices[i + 1] ? 1 : 0;
  EXPECT_EQ(kept, pieces[1].triangles);
}

TEST_P(Analysis, CountsAnEdgeWithThreeTriangles) {
  const Buffer vertices = backend().upload(std::vector<Vertex>(5));
  const Buffer indices = backend().upload(std::vector<uint32_t>{0, 1, 2, 1, 0, 3, 0, 1, 4});
  const auto pieces =
      PieceFinder(backend()).find({vertices.as<Vertex>(), indices.as<uint32_t>(), {5, 3}}, {}, {}, true).pieces;
  ASSERT_EQ(pieces.size(), 1);
  EXPECT_EQ(pieces[0].non_manifold_edges, 1);
  EXPECT_EQ(pieces[0].open_edges, 6);
}

TEST_P(Analysis, SortsTheTrianglesOfSeveralMeshesFromFarToNear) {
  const TestVolume volume = ball_volume(backend(), {90, 90, 90}, {45, 45, 45}, 42);
  const TestMesh outer = extract(backend(), volume.view, {.level = 0});
  const TestMesh inner = extract(backend(), volume.view, {.level = 9});
  std::vector<Vertex> all = outer.vertices;
  all.insert(all.end(), inner.vertices.begin(), inner.vertices.end());
  const Buffer vertices = backend().upload(all);
  const Buffer outer_indices = backend().upload(outer.indices), inner_indices = backend().upload(inner.indices);
  const MeshSpan meshes[] = {
      {vertices.as<Vertex>(), outer_indices.as<uint32_t>(), outer.report.size},
      {vertices.as<Vertex>() + outer.vertices.size(), inner_indices.as<uint32_t>(), inner.report.size}};
  const Buffer sorted(outer_indices.size() + inner_indices.size(), backend().memory());
  const Double3 forward{0.6, 0, -0.8};
  DepthSorter(backend()).sort(meshes, vertices.as<Vertex>(), {}, forward, sorted.as<uint32_t>());
  const TestMesh both{all, backend().download(sorted.as<uint32_t>(), sorted.size() / sizeof(uint32_t))};
  EXPECT_TRUE(both.is_closed());
  const auto depth = [&](size_t i) { return dot(both.corner(i) + both.corner(i + 1) + both.corner(i + 2), forward); };
  for (size_t i = 3; i < both.indices.size(); i += 3) ASSERT_LE(depth(i), depth(i - 3) + 1e-3);
}

INKVIS_ON_EACH_BACKEND(Analysis);

}  // namespace
}  // namespace inkvis::test
