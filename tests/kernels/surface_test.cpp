#include <cfloat>
#include <numbers>
#include <set>

#include "inkvis/analysis/builtin.hpp"
#include "inkvis/lab/verify.hpp"
#include "inkvis/mesh/hidden_cells.hpp"
#include "inkvis/surface/case_table.hpp"
#include "kernels/support.hpp"
#include "kernels/unlisted.hpp"

namespace inkvis::test {
namespace {

using Surface = OnEachBackend;
using BothBackends = OnGpu;

constexpr Extent kAwkward[] = {{1, 1, 1},  {1, 9, 9},  {9, 1, 9},    {9, 9, 1},   {2, 2, 2},    {31, 3, 2},  {32, 4, 3},
                               {33, 7, 5}, {64, 2, 9}, {65, 33, 31}, {2, 65, 33}, {1030, 3, 4}, {17, 9, 130}};

SurfaceRequest ordered(double level, bool cap = false, Inside inside = Inside::above) {
  return {.level = level, .inside = inside, .cap = cap, .strategy = kOrderedStrategy};
}

template <class Body>
void for_each_sample(Box box, Body body) {
  for (uint64_t i = 0; box.has_cells() && i < sample_count(box.extent()); ++i)
    body(box.low + position_of(i, box.extent()));
}

/// By central differences, and one-sided ones on the volume's faces.
Double3 gradient_at(const TestVolume& volume, Int3 p) {
  Double3 gradient;
  for (int axis = 0; axis < 3; ++axis) {
    Int3 before = p, after = p;
    before[axis] = std::max(p[axis] - 1, 0);
    after[axis] = std::min(p[axis] + 1, volume.view.extent[axis] - 1);
    gradient[axis] = (volume.at(after) - volume.at(before)) / (after[axis] - before[axis]);
  }
  return gradient;
}

/// Stands for a normal that is not checked, since its gradient is not finite or all but cancels.
constexpr uint32_t kAnyNormal = 0x80008000;

uint32_t normal_between(const TestVolume& volume, Int3 p, Int3 q, double t, Inside inside) {
  const Double3 a = gradient_at(volume, p), b = gradient_at(volume, q), gradient = a + (b - a) * t;
  const double size = std::abs(gradient.x) + std::abs(gradient.y) + std::abs(gradient.z);
  if (!(size > 1e-2 * (length(a) + length(b)) && size > 1e-30 && size < 1e30)) return kAnyNormal;
  return pack_normal((gradient / (inside == Inside::above ? -size : size)).as<float>());
}

/// The contract's mesh without caps, from plain loops in double precision.
TestMesh plain_loops(const TestVolume& volume, const SurfaceRequest& request) {
  const Box box = request.box(volume.view.extent);
  const auto inside = [&](Int3 p) {
    return request.inside == Inside::above ? volume.at(p) >= request.level : volume.at(p) < request.level;
  };
  TestMesh mesh;
  std::map<std::array<int, 4>, uint32_t> vertex_on;
  for_each_sample(box, [&](Int3 p) {
    for (const int axis : {1, 2, 0}) {
      Int3 q = p;
      if (++q[axis] > box.high[axis] || inside(p) == inside(q)) continue;
      const bool finite = std::isfinite(volume.at(p)) && std::isfinite(volume.at(q));
      const double t = finite ? (request.level - volume.at(p)) / (volume.at(q) - volume.at(p)) : 0.5;
      Double3 position = p.as<double>();
      const double along = std::clamp(t, 1.0 / 1024, 1023.0 / 1024);
      position[axis] += along;
      vertex_on[{p.x, p.y, p.z, axis}] = mesh.vertices.size();
      mesh.vertices.push_back({position.as<float>(), normal_between(volume, p, q, along, request.inside)});
    }
  });
  for_each_sample(box, [&](Int3 p) {
    if (p.x == box.high.x || p.y == box.high.y || p.z == box.high.z) return;
    uint32_t cell_case = 0;
    for (uint32_t c = 0; c < 8; ++c) cell_case |= static_cast<uint32_t>(inside(p + surface::corner_offset(c))) << c;
    const surface::CaseTriangles triangles = surface::case_table().cases[cell_case];
    mesh.report.active_cells += triangles.count() != 0 ? 1 : 0;
    for (uint32_t i = 0; i < 3 * triangles.count(); ++i) {
      const Int3 from = p + surface::corner_offset(surface::edge_corner(triangles.edge(i)));
      mesh.indices.push_back(
          vertex_on.at({from.x, from.y, from.z, static_cast<int>(surface::edge_axis(triangles.edge(i)))}));
    }
  });
  return mesh;
}

void expect_same_mesh(const TestMesh& got, const TestMesh& expected, float tolerance = 2e-4F) {
  EXPECT_EQ(got.report.active_cells, expected.report.active_cells);
  ASSERT_EQ(got.vertices.size(), expected.vertices.size());
  EXPECT_TRUE(got.indices == expected.indices);
  for (size_t i = 0; i < got.vertices.size(); ++i) {
    ASSERT_LE(length(got.vertices[i].position - expected.vertices[i].position), tolerance) << "vertex " << i;
    if (expected.vertices[i].normal == kAnyNormal) continue;
    const auto direction = [&](const TestMesh& mesh) { return normalized(unpack_normal(mesh.vertices[i].normal)); };
    ASSERT_LE(length(direction(got) - direction(expected)), 10 * tolerance) << "normal " << i;
  }
}

void expect_contract(Backend& backend, const TestVolume& volume, SurfaceRequest request) {
  const bool by_bars = backend.on_gpu() && request.box(volume.view.extent).has_cells();
  if (backend.on_gpu()) {
    EXPECT_EQ(expect_same_unlisted(backend, volume.view, request).used_bars, by_bars);
  }
  const TestMesh expected = plain_loops(volume, request);
  expect_same_mesh(extract(backend, volume.view, request), expected);
  const BrickIndex index(backend, volume.view);
  request.index = &index;
  request.always_use_index = true;
  const TestMesh indexed = extract(backend, volume.view, request);
  EXPECT_EQ(indexed.report.used_index, request.box(volume.view.extent).has_cells());
  expect_same_mesh(indexed, expected);
  if (backend.on_gpu()) {
    EXPECT_EQ(expect_same_unlisted(backend, volume.view, request).used_bars, by_bars);
  }
}

TEST_P(Surface, MatchesPlainLoopsOnAwkwardSizesAndEveryType) {
  uint32_t seed = 0;
  for (const Extent extent : kAwkward) {
    for (size_t type = 0; type < (sample_count(extent) > 10000 ? 3 : 8); ++type, ++seed) {
      SCOPED_TRACE(text(extent) + " " + std::string(name_of(type_number(seed))));
      const TestVolume volume = noise_volume(backend(), extent, type_number(seed), seed);
      expect_contract(backend(), volume,
                      ordered(seed % 3 == 0 ? 97 : 50, false, seed % 5 == 0 ? Inside::below : Inside::above));
    }
  }
}

TEST_P(Surface, GivesWideIntegersTheBytesOfTheirFloat64Copy) {
  std::mt19937 random(8);
  for (const auto& [type, low] : {std::pair(SampleType::uint32, 0.0), {SampleType::int32, -0x1p31}}) {
    // With few distinct values, many slopes are zero.
    for (const int shift : {0, 12, 31}) {
      const TestVolume whole(backend(), {37, 21, 19}, type, [&, low = low](Int3) { return low + (random() >> shift); });
      const TestVolume copy(backend(), whole.view.extent, SampleType::float64, [&](Int3 p) { return whole.at(p); });
      const auto request =
          ordered(low + 0.37 * (0xffffffff >> shift), true, shift == 12 ? Inside::below : Inside::above);
      expect_same_unlisted(backend(), whole.view, {.level = request.level});
      const auto made = extract(backend(), whole.view, request).vertices;
      const auto expected = extract(backend(), copy.view, request).vertices;
      ASSERT_GT(expected.size(), 10000);
      ASSERT_EQ(made.size(), expected.size());
      EXPECT_EQ(std::memcmp(made.data(), expected.data(), made.size() * sizeof(Vertex)), 0) << shift;
    }
  }
}

TEST_P(Surface, MatchesPlainLoopsWhereBricksAreInsideOutsideAndMixedUnderAnyCrop) {
  std::mt19937 random(11);
  for (uint32_t trial = 0; trial < (small_run() ? 3 : 24); ++trial) {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const Extent extent{2 + below(140), 2 + below(30), 2 + below(30)};
    const Int3 shift{below(9), below(9), below(9)};
    // Patches of all 0, all 99 or noise, which do not line up with the bricks.
    const TestVolume volume(backend(), extent, type_number(trial), [&](Int3 p) {
      const Int3 patch = (p + shift) / 19;
      const uint64_t kind = scramble(trial * 4096 + patch.x * 64 + patch.y * 8 + patch.z) % 5;
      return kind == 0 ? below(100) : kind % 2 * 99;
    });
    SurfaceRequest request = ordered(49.5, false, trial % 2 == 0 ? Inside::above : Inside::below);
    if (trial % 3 != 0)
      request.crop = Box{{below(extent.x / 2), below(extent.y / 2), below(extent.z / 2)}, extent - shift};
    SCOPED_TRACE(std::to_string(trial) + ": " + text(extent));
    expect_contract(backend(), volume, request);
  }
}

TEST_P(Surface, TakesAViewThatStartsAtAnySampleAndRefusesOneThatStartsWithinOne) {
  for (size_t type = 0; type < 8; ++type) {
    const TestVolume volume = noise_volume(backend(), {type % 2 == 0 ? 64 : 37, 23, 29}, type_number(type), type);
    const TestMesh expected = plain_loops(volume, ordered(50));
    const size_t size = size_of(volume.view.type);
    for (const size_t offset : {size, 16 - size}) {
      const Buffer larger(offset + volume.view.bytes(), backend().memory());
      backend().copy(larger.data() + offset, volume.view.samples, volume.view.bytes());
      VolumeView view = volume.view;
      view.samples = larger.data() + offset;
      expect_same_mesh(extract(backend(), view, ordered(50)), expected);
      view.samples = larger.data() + 1;
      if (size == 1) continue;
      EXPECT_THROW(extract(backend(), view, ordered(50)), Error);
    }
  }
}

TEST_P(Surface, LosesExactlyTheTrianglesOfHiddenCells) {
  const TestVolume volume = noise_volume(backend(), {40, 9, 8}, SampleType::uint8, 4);
  const Box box{{1, 0, 2}, {38, 8, 7}};
  for (const uint32_t one_in : {1, 3, 1000000}) {
    std::vector<uint32_t> words(2 * 9 * 8);
    const BitGridView hidden{words.data(), volume.view.extent};
    // Each visible cell is extracted alone, which is independent of how a triangle's cell is found.
    std::vector<Float3> expected;
    for_each_sample({box.low, box.high - Int3{1, 1, 1}}, [&](Int3 cell) {
      if (scramble(hidden.word_of(cell) * 32 + cell.x) % one_in == 0) words[hidden.word_of(cell)] |= 1U << cell.x % 32;
      const TestMesh own = plain_loops(volume, {.level = 50, .crop = Box{cell, cell + Int3{1, 1, 1}}});
      for (size_t i = 0; i < own.indices.size() && !hidden[cell]; ++i) expected.push_back(own.corner(i).as<float>());
    });
    MeshBuffers buffers(backend().memory());
    const MeshSize whole =
        backend().extract(volume.view, {.level = 50, .crop = box, .strategy = kOrderedStrategy}, buffers).size;
    const Buffer resident = backend().upload(words);
    const MeshSpan mesh =
        buffers.span(drop_hidden_cells(backend(), buffers.span(whole), {resident.as<uint32_t>(), hidden.extent}, box));
    const TestMesh got{backend().download(mesh.vertices, mesh.size.vertices),
                       backend().download(mesh.indices, 3 * mesh.size.triangles)};
    ASSERT_EQ(got.indices.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) ASSERT_LT(length(got.corner(i).as<float>() - expected[i]), 2e-4F);
    EXPECT_EQ(std::set(got.indices.begin(), got.indices.end()).size(), got.vertices.size());
  }
}

TEST_P(Surface, IsClosedAndOutwardUnderCaps) {
  for (const Extent extent : kAwkward) {
    for (const double level : {-1.0, 20.0, 50.0, 100.0}) {
      SCOPED_TRACE(text(extent) + " at " + std::to_string(level));
      const TestVolume volume = noise_volume(backend(), extent, SampleType::int16, 7);
      const TestMesh mesh = extract(backend(), volume.view, ordered(level, true));
      EXPECT_TRUE(mesh.is_closed());
      const auto cells = static_cast<double>(sample_count(extent - Int3{1, 1, 1}));
      if (level < 0) {
        EXPECT_NEAR(mesh.volume(), cells, 1e-6);
      } else if (level == 100 || cells == 0) {
        EXPECT_EQ(mesh.report.size, MeshSize{});
      } else {
        EXPECT_GT(mesh.volume(), 0);
      }
    }
  }
}

TEST_P(Surface, KeepsToTheCropBoxAndCapsIt) {
  const TestVolume volume = noise_volume(backend(), {100, 9, 8}, SampleType::uint8, 3);
  for (const Box box : {Box{{3, 1, 2}, {70, 6, 6}}, Box{{31, 0, 0}, {32, 8, 7}}, Box{{32, 4, 3}, {64, 5, 4}},
                        Box{{33, 0, 5}, {500, 500, 500}}, Box{{5, 5, 5}, {5, 8, 7}}, Box{{200, 0, 0}, {300, 8, 7}}}) {
    SCOPED_TRACE(text(box.low));
    SurfaceRequest request = ordered(50);
    request.crop = box;
    expect_contract(backend(), volume, request);
    request.cap = true;
    EXPECT_TRUE(extract(backend(), volume.view, request).is_closed());
  }
}

TEST_P(Surface, GivesASphereItsAreaVolumeAndNormals) {
  const Double3 centre{40.3, 37.1, 35.6};
  const TestVolume volume = ball_volume(backend(), {83, 76, 72}, centre, 32);
  const TestMesh mesh = extract(backend(), volume.view, {});
  EXPECT_TRUE(mesh.is_closed());
  EXPECT_NEAR(mesh.area() / (4 * std::numbers::pi * 32 * 32), 1, 0.001);
  EXPECT_NEAR(mesh.volume() / (4 * std::numbers::pi * 32 * 32 * 32 / 3), 1, 0.001);
  for (const Inside inside : {Inside::above, Inside::below}) {
    for (const Vertex& vertex : extract(backend(), volume.view, {.inside = inside}).vertices) {
      const double outward =
          dot(normalized(unpack_normal(vertex.normal).as<double>()), normalized(vertex.position.as<double>() - centre));
      ASSERT_GT(inside == Inside::above ? outward : -outward, 0.9999);
    }
  }
}

TEST_P(Surface, SkipsBricksWithoutChangingTheMesh) {
  for (size_t type = 0; type < 8; ++type) {
    const TestVolume volume(backend(), {type == 0 ? 1100 : 203, 27, 25}, type_number(type), [&](Int3 p) {
      if (!is_integer(type_number(type)) && p.x > 140 && p.y < 20) return std::nan("");
      return std::min(length((p - Int3{64, 8, 16}).as<double>()) * 8, 120.0);
    });
    const BrickIndex index(backend(), volume.view);
    for (const Inside inside : {Inside::above, Inside::below}) {
      SurfaceRequest request = ordered(64, false, inside);
      request.index = &index;
      const TestMesh mesh = extract(backend(), volume.view, request);
      EXPECT_TRUE(mesh.report.used_index);
      expect_same_mesh(mesh, plain_loops(volume, request));
    }
  }
}

TEST_P(Surface, TreatsValuesThatAreNotFiniteByTheContract) {
  const double special[] = {std::nan(""), INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 1e-42, 0, 1};
  for (const SampleType type : {SampleType::float32, SampleType::float64}) {
    std::mt19937 random(5);
    const TestVolume volume(backend(), {35, 6, 7}, type, [&](Int3) { return special[random() % std::size(special)]; });
    for (const double level : {0.5, -3e38, 1e300, -1e300}) {
      expect_contract(backend(), volume, ordered(level));
      expect_contract(backend(), volume, ordered(level, false, Inside::below));
    }
  }
}

TEST_P(Surface, DecidesTheLevelExactlyForEachType) {
  const auto triangles = [&](SampleType type, double low, double high, double level, Rescale rescale = {}) {
    TestVolume volume(backend(), {2, 2, 2}, type, [=](Int3 p) { return p == Int3{} ? high : low; });
    volume.view.rescale = rescale;
    expect_contract(backend(), volume, ordered(level));
    return extract(backend(), volume.view, ordered(level)).report.size.triangles;
  };
  EXPECT_EQ(triangles(SampleType::uint32, 4294967294.0, 4294967295.0, 4294967294.5), 1);
  EXPECT_EQ(triangles(SampleType::uint8, 0, 255, 255), 1);
  EXPECT_EQ(triangles(SampleType::uint8, 0, 255, 255.001), 0);
  EXPECT_EQ(triangles(SampleType::uint8, 0, 255, 0), 0);
  EXPECT_EQ(triangles(SampleType::int8, -128, -127, -127.5), 1);
  EXPECT_EQ(triangles(SampleType::float32, 0, 0.7, 0.7), 0);  // 0.7F is below 0.7.
  EXPECT_EQ(triangles(SampleType::float32, 1e8, 1e8 + 8, 1e8 + 2), 1);
  EXPECT_EQ(triangles(SampleType::float64, 1, 1 + 1e-12, 1 + 5e-13), 1);
  EXPECT_EQ(triangles(SampleType::int16, 10, 3, 94, {-2, 100}), 1);
  EXPECT_EQ(triangles(SampleType::int16, 10, 3, 94.001, {-2, 100}), 0);
}

TEST_P(Surface, KeepsTiedVerticesApartEvenFarAlongAnAxis) {
  const TestVolume volume(backend(), {70000, 2, 2}, SampleType::uint8, [](Int3 p) { return (p.x + p.y + p.z) % 2; });
  std::set<std::array<float, 3>> positions;
  const TestMesh mesh = extract(backend(), volume.view, ordered(1, true));
  for (const Vertex& v : mesh.vertices) positions.insert({v.position.x, v.position.y, v.position.z});
  EXPECT_EQ(positions.size(), mesh.vertices.size());
}

TEST_P(Surface, IsTheSameUnderEveryStrategy) {
  for (const Extent extent :
       {Extent{2, 2, 2}, Extent{33, 7, 5}, small_run() ? Extent{70, 50, 40} : Extent{130, 129, 97}}) {
    const TestVolume volume = noise_volume(backend(), extent, SampleType::uint8, 11);
    for (const double level : {50.0, 99.0, 200.0}) {
      SurfaceRequest request = ordered(level, true);
      const ReferenceCells reference(backend(), volume.view, request);
      const TestMesh canonical = extract(backend(), volume.view, request);
      std::set<uint64_t> fingerprints;
      for (const StrategyInfo& strategy : backend().strategies()) {
        SCOPED_TRACE(std::string(strategy.name) + " " + text(extent));
        request.strategy = strategy.name;
        MeshBuffers mesh(backend().memory());
        const SurfaceReport report = backend().extract(volume.view, request, mesh);
        EXPECT_TRUE(reference.matches(backend(), report, strategy.ordering));
        fingerprints.insert(fingerprint(backend(), mesh.span(report.size)));
        EXPECT_EQ(fingerprints.size(), 1);
        if (strategy.ordering == Ordering::kept)
          expect_same_mesh(extract(backend(), volume.view, request), canonical, 0);
      }
    }
  }
}

TEST_P(Surface, VerificationCatchesAWrongList) {
  const TestVolume volume = noise_volume(backend(), {20, 5, 5}, SampleType::uint8, 1);
  const ReferenceCells reference(backend(), volume.view, ordered(90));
  SurfaceReport report = extract(backend(), volume.view, ordered(90)).report;
  const std::vector<uint64_t> good = backend().download(report.cells, report.active_cells);
  const auto passes = [&](size_t from, size_t to, uint64_t replacement, Ordering ordering) {
    std::vector<uint64_t> cells = good;
    cells[to] = cells[from];
    cells[from] = replacement;
    const Buffer list = backend().upload(cells);
    report.cells = list.as<uint64_t>();
    return reference.matches(backend(), report, ordering);
  };
  EXPECT_TRUE(passes(0, 1, good[1], Ordering::none));
  EXPECT_FALSE(passes(0, 1, good[1], Ordering::kept));
  EXPECT_FALSE(passes(0, 1, good[0], Ordering::none));
  EXPECT_FALSE(passes(0, 0, 31, Ordering::none));
}

/// Grows to exactly what is asked, with a guard after each array.
class GuardedTarget final : public MeshTarget {
 public:
  explicit GuardedTarget(Backend& backend) : backend_(backend), buffers_(backend.memory()) { grow({}); }

  MeshSpan reserve(MeshSize size) override {
    if (!room_.holds(size)) grow(size);
    return buffers_.span(room_);
  }

  void expect_guards_intact() const {
    const MeshSpan mesh = buffers_.span(room_);
    EXPECT_EQ(backend_.download(mesh.vertices + room_.vertices, 1)[0].normal, 0xabababab);
    EXPECT_EQ(backend_.download(mesh.indices + room_.triangles * 3, 1)[0], 0xabababab);
  }

 private:
  void grow(MeshSize size) {
    if (size != MeshSize{}) expect_guards_intact();
    room_ = size;
    const MeshSpan mesh = buffers_.reserve(size + MeshSize{1, 1});
    backend_.fill(mesh.vertices, 0xab, mesh.size.vertices * sizeof(Vertex));
    backend_.fill(mesh.indices, 0xab, mesh.size.triangles * 3 * sizeof(uint32_t));
  }

  Backend& backend_;
  MeshBuffers buffers_;
  MeshSize room_;
};

TEST_P(Surface, GrowsItsBuffersWithoutTruncatingOrOverrunning) {
  const TestVolume volume = noise_volume(backend(), {40, 30, 20}, SampleType::uint8, 2);
  GuardedTarget target(backend());
  for (const double level : {99.0, 95.0, 50.0, 99.0}) {
    for (const auto& [cap, lists] : {std::pair(false, false), {false, true}, {true, true}}) {
      const SurfaceReport report = backend().extract(
          volume.view, {.level = level, .cap = cap, .lists_cells = lists, .always_use_bars = true}, target);
      target.expect_guards_intact();
      const MeshSpan room = target.room();
      MeshBuffers fresh(backend().memory());
      const SurfaceReport expected = backend().extract(volume.view, ordered(level, cap), fresh);
      EXPECT_EQ(fingerprint(backend(), {room.vertices, room.indices, report.size}),
                fingerprint(backend(), fresh.span(expected.size)));
    }
  }
}

TEST_P(Surface, TimesEveryStageWithinTheWhole) {
  const TestVolume volume = noise_volume(backend(), {64, 64, 64}, SampleType::uint8, 1);
  MeshBuffers mesh(backend().memory());
  for (const StrategyInfo& strategy : backend().strategies()) {
    StageTimes times;
    const double whole = backend().milliseconds(
        [&] { times = backend().extract(volume.view, {.level = 50, .strategy = strategy.name}, mesh).milliseconds; });
    EXPECT_GT(std::min({times.classify, times.select, times.emit}), 0) << strategy.name;
    EXPECT_LE(times.total(), whole) << strategy.name;
  }
}

TEST_P(Surface, IsTheSameForPiecesThatLieGigabytesApart) {
  if (small_run() || device().available_bytes() < uint64_t{5} << 30) GTEST_SKIP() << "too large for this run";
  const auto normals_at = [&](int depth) {
    constexpr int64_t kSide = 1024;
    const Extent extent{kSide, kSide, depth};
    // The host maps fresh pages for gigabytes. They hold zeros, and cost nothing until they are written.
    const Buffer samples(sample_count(extent) * sizeof(float), device().memory());
    if (device().on_gpu() || samples.size() < 1U << 30) device().fill(samples.data(), 0, samples.size());
    for (const int64_t z : {2, depth - 3}) {
      const float values[] = {z == 2 ? 3.0F : 2.0F, 0.5F, 4};
      device().copy(samples.as<float>() + (z * kSide + 5) * kSide + 5, values, sizeof values);
    }
    MeshBuffers mesh(device().memory());
    const MeshSize size =
        backend().extract({samples.data(), SampleType::float32, extent, {}}, ordered(1, false), mesh).size;
    std::vector<uint32_t> normals;
    for (const Vertex& vertex : backend().download(mesh.span(size).vertices, size.vertices))
      normals.push_back(vertex.normal);
    return normals;
  };
  const std::vector<uint32_t> close = normals_at(10);
  EXPECT_EQ(close.size(), 24);
  EXPECT_EQ(normals_at(530), close);
}

TEST_F(OnGpu, AFreshExtractorClassifiesOnlyOnce) {
  const TestVolume volume = noise_volume(backend(), {64, 64, 64}, SampleType::uint8, 1);
  for (const bool lists : {true, false}) {
    SurfaceExtractor fresh(device());
    MeshBuffers mesh(backend().memory());
    const int before = device().launches();
    const SurfaceReport report =
        fresh.extract(volume.view, {.level = 50, .lists_cells = lists, .always_use_bars = true}, mesh);
    EXPECT_GT(report.size.triangles, 1000);
    EXPECT_EQ(device().launches() - before, 2 * report.launches - 1);
  }
}

TEST_F(BothBackends, GiveTheSameMesh) {
  if (INKVIS_WITH_CPU == 0) GTEST_SKIP() << "this build has no CPU back end";
  const auto cpu = make_cpu_backend();
  uint32_t seed = 0;
  for (const Extent extent : kAwkward) {
    const SampleType type = type_number(++seed);
    const TestMesh ours = extract(backend(), noise_volume(backend(), extent, type, seed).view, ordered(41.5, true));
    const TestMesh theirs = extract(*cpu, noise_volume(*cpu, extent, type, seed).view, ordered(41.5, true));
    expect_same_mesh(ours, theirs);
  }
}

TEST_F(OnGpu, FindsAFeatureBeyondFourBillionSamples) {
  constexpr Extent kExtent{2048, 2048, 2048};
  if (small_run() || backend().available_bytes() < 2 * sample_count(kExtent)) GTEST_SKIP() << "too large for this run";
  const Buffer samples(sample_count(kExtent), backend().memory());
  backend().fill(samples.data(), 0, samples.size());
  backend().fill(samples.data() + samples.size() - 1, 2, 1);
  const VolumeView volume{samples.data(), SampleType::uint8, kExtent, {}};
  const BrickIndex index(backend(), volume);
  for (const BrickIndex* with : {&index, static_cast<const BrickIndex*>(nullptr)}) {
    EXPECT_TRUE(expect_same_unlisted(backend(), volume, {.level = 1, .index = with}).used_bars);
    const TestMesh mesh = extract(backend(), volume, {.level = 1, .cap = true, .index = with});
    ASSERT_EQ(mesh.report.size, (MeshSize{4, 4}));
    EXPECT_EQ(mesh.vertices[3].position, (Float3{2047, 2047, 2047}));
    EXPECT_NEAR(mesh.volume(), 0.125 / 6, 1e-6);
  }
}

TEST_F(OnGpu, RefusesAMeshThatIndicesCannotAddress) {
  constexpr Extent kExtent{2048, 1024, 1024};
  if (small_run() || backend().available_bytes() < 2 * sample_count(kExtent)) GTEST_SKIP() << "too large for this run";
  const Buffer samples = generate_field(backend(), Field::noise, kExtent, SampleType::uint8);
  std::set<std::string> messages;
  for (const auto& [strategy, lists] :
       {std::pair(kDefaultStrategy, false), {kDefaultStrategy, true}, {kOrderedStrategy, true}}) {
    try {
      extract(backend(), {samples.data(), SampleType::uint8, kExtent, {}},
              {.level = 128, .strategy = strategy, .lists_cells = lists, .always_use_bars = true});
      ADD_FAILURE() << strategy;
    } catch (const TooLarge& error) {
      messages.insert(error.what());
    }
  }
  EXPECT_EQ(messages.size(), 1) << "all must report the true number of triangles";
}

INKVIS_ON_EACH_BACKEND(Surface);

}  // namespace
}  // namespace inkvis::test
