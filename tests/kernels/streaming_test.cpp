#include <cstring>

#include "inkvis/analysis/filters.hpp"
#include "inkvis/analysis/statistics.hpp"
#include "inkvis/streaming/slab_extraction.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

/// Noise in the back end's memory, and the same as a source that is read.
class Slabs : public OnEachBackend {
 protected:
  SlabSource make(Extent extent) {
    volume.emplace(noise_volume(backend(), extent, SampleType::uint16, 4));
    volume->view.rescale = {-2, 198};
    host = backend().download(volume->samples.as<uint16_t>(), sample_count(extent));
    return {{nullptr, SampleType::uint16, extent, volume->view.rescale},
            [this, extent](int first, int count, std::byte* out) {
              const size_t layer = sample_count({extent.x, extent.y, 1});
              std::memcpy(out, &host[first * layer], count * layer * sizeof(uint16_t));
              for (int i = 0; i < count; ++i) layers_read.push_back(first + i);
            }};
  }

  TestMesh stream(const SlabSource& source, const SurfaceRequest& request, uint64_t budget) {
    SlabFeed feed(backend(), source, budget);
    TestMesh mesh;
    mesh.report = extract_in_slabs(feed, request, progress, appending_to(mesh));
    return mesh;
  }

  static std::function<void(const MeshSpan&)> appending_to(TestMesh& mesh) {
    return [&mesh](const MeshSpan& part) {
      mesh.vertices.insert(mesh.vertices.end(), part.vertices, part.vertices + part.size.vertices);
      mesh.indices.insert(mesh.indices.end(), part.indices, part.indices + 3 * part.size.triangles);
    };
  }

  std::optional<TestVolume> volume;
  std::vector<uint16_t> host;
  std::vector<int> layers_read;
  Progress progress;
};

void expect_same_bytes(const TestMesh& got, const TestMesh& expected) {
  ASSERT_GT(expected.report.size.triangles, 0);
  ASSERT_EQ(got.report.size, expected.report.size);
  ASSERT_EQ(got.vertices.size(), expected.vertices.size());
  EXPECT_EQ(got.report.caps, expected.report.caps);
  EXPECT_EQ(got.report.active_cells, expected.report.active_cells);
  EXPECT_TRUE(got.indices == expected.indices);
  EXPECT_TRUE(
      std::equal(got.vertices.begin(), got.vertices.end(), expected.vertices.begin(),
                 [](const Vertex& a, const Vertex& b) { return a.position == b.position && a.normal == b.normal; }));
}

TEST_P(Slabs, GiveTheSameBytesAsOnePiece) {
  const SlabSource read = make({37, 21, 60});
  VolumeView on_host = volume->view;
  on_host.samples = host.data();
  // The least budget holds one layer of cells a slab; the next makes dense slabs split.
  for (const auto& [level, budget] : {std::pair(197, 54), std::pair(100, 700), std::pair(100, 50000)}) {
    for (const std::optional<Box> crop : {std::optional<Box>{}, std::optional(Box{{2, 3, 7}, {30, 20, 48}})}) {
      const SurfaceRequest request{.level = 1.0 * level, .cap = true, .crop = crop, .strategy = kOrderedStrategy};
      const TestMesh whole = extract(backend(), volume->view, request);
      for (const SlabSource& source : {read, SlabSource{on_host}, SlabSource{volume->view}}) {
        SCOPED_TRACE(budget);
        expect_same_bytes(stream(source, request, budget * uint64_t{1024}), whole);
      }
    }
  }
}

TEST_P(Slabs, EndTheirReadsAtTheSourcesSeams) {
  SlabSource source = make({9, 7, 100});
  source.next_seam = [](int layer) { return divide_up(layer, 12) * 12; };
  source.read = [read = source.read](int first, int count, std::byte* out) {
    EXPECT_EQ(first % 12, 0);
    read(first, count, out);
  };
  const SurfaceRequest request{.level = 100, .cap = true, .strategy = kOrderedStrategy};
  expect_same_bytes(stream(source, request, 1 << 20), extract(backend(), volume->view, request));
}

TEST_P(Slabs, CoverEveryDepthOfVolume) {
  for (const int depth : {2, 3, 5, 6, 16, 17, 18, 19, 20, 33, 34}) {
    SCOPED_TRACE(depth);
    const SlabSource source = make({5, 4, depth});
    const SurfaceRequest request{.level = 100, .cap = true, .strategy = kOrderedStrategy};
    layers_read.clear();
    expect_same_bytes(stream(source, request, 1 << 20), extract(backend(), volume->view, request));
    ASSERT_EQ(layers_read.size(), depth) << "each layer is read once";
    EXPECT_TRUE(std::is_sorted(layers_read.begin(), layers_read.end()));
  }
}

TEST_P(Slabs, ArriveWholeWhereEachTakesSeveralReadsAndItsMeshSeveralParts) {
  if (small_run()) GTEST_SKIP() << "too large for this run";
  const SlabSource source = make({1000, 700, 37});
  const SurfaceRequest request{.level = 197, .strategy = kOrderedStrategy};
  expect_same_bytes(stream(source, request, 1 << 30), extract(backend(), volume->view, request));
}

TEST_P(Slabs, AreBlurredAsTheWholeWouldBe) {
  SlabSource source = make({19, 11, 70});
  source.blur = {0.7, 1, 1.6};
  const Buffer blurred = blur(backend(), volume->view, *source.blur);
  const SurfaceRequest request{.level = 99, .cap = true, .strategy = kOrderedStrategy};
  expect_same_bytes(stream(source, request, 140 << 10),
                    extract(backend(), {blurred.data(), SampleType::float32, {19, 11, 70}, {}}, request));
}

TEST_P(Slabs, GiveTheStatisticsOfTheWhole) {
  SlabFeed feed(backend(), make({19, 11, 70}), 1 << 20);
  const VolumeParts parts([&](const VolumeParts::Use& use) {
    feed.run(0, 69, progress, [&](const Slab& slab) { use(slab.layers(slab.low, slab.high == 69 ? 70 : slab.high)); });
  });
  const Statistics whole = measure_values(backend(), volume->view);
  const Statistics pieced = measure_values(backend(), parts);
  EXPECT_EQ(std::tie(pieced.finite, pieced.minimum, pieced.maximum),
            std::tie(whole.finite, whole.minimum, whole.maximum));
  EXPECT_EQ(std::tie(pieced.mean, pieced.deviation), std::tie(whole.mean, whole.deviation));
  EXPECT_EQ(pieced.histogram.counts, whole.histogram.counts);
  EXPECT_EQ(value_at_share(backend(), parts, pieced, 0.9), value_at_share(backend(), volume->view, whole, 0.9));
}

TEST_P(Slabs, MakeBandsThatJoinIntoTheWhole) {
  const SlabSource source = make({37, 21, 60});
  const SurfaceRequest request{.level = 100, .cap = true, .strategy = kOrderedStrategy};
  const TestMesh whole = extract(backend(), volume->view, request);
  const MeshSize all = whole.report.size, caps = whole.report.caps;
  // Where the next band's own start in the whole mesh.
  MeshSize body, cap{all.vertices - caps.vertices, all.triangles - caps.triangles};
  SlabFeed feed(backend(), source, 700 << 10);
  for (const auto& [low, high] : {std::pair(0, 1), {1, 23}, {23, 58}, {58, 59}}) {
    TestMesh mesh;
    const ExtractedBand band = extract_band(feed, request, low, high, progress, appending_to(mesh));
    const MeshSize own_caps = band.report.caps;
    const MeshSize own{band.report.size.vertices - own_caps.vertices, band.report.size.triangles - own_caps.triangles};
    const uint64_t first_cap = own.vertices + band.borrowed;
    const auto place_of = [&](uint64_t i) { return i < first_cap ? body.vertices + i : cap.vertices + i - first_cap; };
    ASSERT_EQ(mesh.vertices.size(), first_cap + own_caps.vertices + band.borrowed_by_caps);
    for (size_t i = 0; i < mesh.vertices.size(); ++i)
      ASSERT_EQ(mesh.vertices[i].position, whole.vertices.at(place_of(i)).position);
    for (size_t i = 0; i < mesh.indices.size(); ++i) {
      const size_t place = i < 3 * own.triangles ? 3 * body.triangles + i : 3 * (cap.triangles - own.triangles) + i;
      ASSERT_EQ(place_of(mesh.indices[i]), whole.indices.at(place));
    }
    body = body + own;
    cap = cap + own_caps;
  }
  EXPECT_EQ(cap, all);
  EXPECT_EQ(body + caps, all);
}

TEST_P(Slabs, StopWhenReadingOrWritingFailsOrTheUserCancels) {
  SlabSource source = make({9, 9, 200});
  const auto read = source.read;
  SlabFeed feed(backend(), source, 1 << 20);
  EXPECT_THROW(extract_in_slabs(feed, {.level = 100}, progress, [](const MeshSpan&) { throw Error("full"); }), Error);
  EXPECT_LT(layers_read.size(), 100);

  source.read = [&](int first, int count, std::byte* out) {
    if (first > 100) throw std::range_error("gone");
    read(first, count, out);
  };
  EXPECT_THROW(stream(source, {.level = 100}, 1 << 20), std::range_error);
  EXPECT_THROW(extract_in_slabs(feed, {.level = 100}, progress, [&](const MeshSpan&) { progress.cancel(); }),
               Cancelled);
}

TEST_P(Slabs, NameTheBudgetThatTheyNeed) {
  const SlabSource source = make({64, 64, 64});
  EXPECT_THROW(SlabFeed(backend(), source, 100 << 10), TooLarge);
  EXPECT_NO_THROW(SlabFeed(backend(), source, 266 << 10));
}

TEST_F(OnGpu, StreamsAFeatureBeyondFourBillionSamplesWithinTwoGibibytes) {
  if (small_run()) GTEST_SKIP() << "too large for this run";
  constexpr size_t kLayer = size_t{2048} * 2048;
  const SlabSource source{{nullptr, SampleType::uint8, {2048, 2048, 2048}, {}},
                          [](int first, int count, std::byte* out) {
                            std::memset(out, 0, count * kLayer);
                            if (first + count == 2048) out[count * kLayer - 1] = std::byte{2};
                          }};
  const uint64_t before = backend().available_bytes();
  SlabFeed feed(backend(), source, 2ULL << 30);
  std::vector<Vertex> vertices;
  Progress progress;
  const SurfaceReport report = extract_in_slabs(feed, {.level = 1, .cap = true}, progress, [&](const MeshSpan& part) {
    vertices.insert(vertices.end(), part.vertices, part.vertices + part.size.vertices);
    EXPECT_LT(before - backend().available_bytes(), 2ULL << 30);
  });
  ASSERT_EQ(report.size, (MeshSize{4, 4}));
  EXPECT_EQ(vertices[0].position, (Float3{2047, 2047, 2046.5}));
  EXPECT_EQ(vertices[3].position, (Float3{2047, 2047, 2047}));
}

INKVIS_ON_EACH_BACKEND(Slabs);

}  // namespace
}  // namespace inkvis::test
