// Extraction by bars: its triangles, and when the chain chooses it.
#include "inkvis/analysis/builtin.hpp"
#include "kernels/unlisted.hpp"

namespace inkvis::test {
namespace {

TEST_F(OnGpu, BarsGiveTheSameTrianglesAtAnyWidthCropAndLevel) {
  std::mt19937 random(4);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < (small_run() ? 8 : 64); ++trial) {
    // Rows that end with a tile or a bar, just after one, or anywhere.
    const int width = trial % 4 == 3 ? 2 + below(2200) : (32 << below(7)) + trial % 4;
    const Extent extent{width, 2 + below(50), 2 + below(50)};
    SCOPED_TRACE(std::to_string(trial) + ": " + text(extent));
    const SampleType type = type_number(trial / 4);
    const Buffer samples = generate_field(backend(), Field::gyroid, extent, type, 1 + below(3));
    const VolumeView volume{samples.data(), type, extent, {}};
    const BrickIndex index(backend(), volume);
    SurfaceRequest request{.level = full_scale(type) * (0.3 + 0.004 * below(100)),
                           .inside = below(2) == 0 ? Inside::above : Inside::below,
                           .offset = {below(9), below(9), below(9)},
                           .always_use_index = true};
    const auto half = [&] { return Int3{below(extent.x / 2), below(extent.y / 2), below(extent.z / 2)}; };
    if (below(3) != 0) request.crop = Box{half(), extent - half()};
    EXPECT_TRUE(expect_same_unlisted(backend(), volume, request).used_bars);
    request.index = &index;
    EXPECT_TRUE(expect_same_unlisted(backend(), volume, request).used_bars);
  }
}

TEST_F(OnGpu, ASmallVolumeListsCells) {
  const TestVolume volume = noise_volume(backend(), {64, 64, 64}, SampleType::uint8, 1);
  EXPECT_FALSE(extract(backend(), volume.view, {.level = 50, .lists_cells = false}).report.used_bars);
}

TEST_F(OnGpu, BarsTakeNoMoreMemoryThanAListOfCells) {
  struct Case {
    Extent extent;
    double level;
    bool by_bars;
  };
  const auto unlisted = [](double level) {
    return SurfaceRequest{.level = level, .lists_cells = false, .always_use_bars = true};
  };
  // Dense, specks, and thin.
  for (const Case each :
       {Case{{256, 256, 256}, 0.9, true}, {{256, 256, 256}, 0.9995, false}, {{2048, 2048, 2}, 0.9, false}}) {
    const Buffer samples = generate_field(backend(), Field::noise, each.extent, SampleType::float32);
    const VolumeView volume{samples.data(), SampleType::float32, each.extent, {}};
    MeshBuffers mesh(backend().memory());
    const SurfaceReport listed = SurfaceExtractor(device()).extract(volume, {.level = each.level}, mesh);
    const uint64_t triangles = fingerprint(backend(), mesh.span(listed.size));
    SurfaceExtractor extractor(device());
    for (int repeat = 0; repeat < 2; ++repeat) {
      const int before = device().launches();
      const SurfaceReport report = extractor.extract(volume, unlisted(each.level), mesh);
      EXPECT_TRUE(repeat == 0 || device().launches() - before == report.launches);
      EXPECT_EQ(report.used_bars, each.by_bars);
      EXPECT_LE(report.scratch_bytes, listed.scratch_bytes);
      EXPECT_EQ(fingerprint(backend(), mesh.span(report.size)), triangles);
    }
    EXPECT_EQ(extractor.extract(volume, unlisted(0.5), mesh).used_bars, each.by_bars);
    EXPECT_EQ(extractor.extract(volume, unlisted(0.5), mesh).used_bars, each.extent.z > 2);
  }
}

}  // namespace
}  // namespace inkvis::test
