// VTK's hidden points and cells, in each of its formats.
#include <random>

#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

constexpr Extent kPoints{35, 5, 4}, kCells{34, 4, 3};

struct Flags {
  Values points = Values(sample_count(kPoints)), cells = Values(sample_count(kCells));

  /// Some copies too, which are not hidden.
  explicit Flags(uint32_t seed) {
    std::mt19937 random(seed);
    for (double& flag : points) flag = random() % 40 == 0 ? 2 : random() % 9 == 0 ? 1 : 0;
    for (double& flag : cells) flag = random() % 20 == 0 ? 32 : random() % 9 == 0 ? 1 : 0;
  }

  bool hides_point(Int3 at) const { return points[(at.z * kPoints.y + at.y) * kPoints.x + at.x] == 2; }
  bool hides_cell(Int3 at) const {
    bool hidden = cells[(at.z * kCells.y + at.y) * kCells.x + at.x] == 32;
    for (int corner = 0; corner < 8; ++corner)
      hidden |= hides_point(at + Int3{corner & 1, corner >> 1 & 1, corner >> 2});
    return hidden;
  }
};

std::string legacy_of(const Flags& flags) {
  const auto section = [](const std::string& kind, const std::string& name, const Values& ghosts) {
    const std::string count = std::to_string(ghosts.size());
    return kind + " " + count + "\nFIELD f 2\nvtkGhostType 1 " + count + " unsigned_char\n" + text_of(ghosts) + "\n" +
           name + " 1 " + count + " short\n" + text_of(counting(ghosts.size())) + "\n";
  };
  return "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 35 5 4\n" +
         section("CELL_DATA", "c", flags.cells) + section("POINT_DATA", "p", flags.points);
}

[[maybe_unused]] std::string xml_of(const Flags& flags) {
  const auto section = [](const std::string& kind, const std::string& name, const Values& ghosts) {
    return "<" + kind + R"(><DataArray type="UInt8" Name="vtkGhostType" format="ascii">)" + text_of(ghosts) +
           R"(</DataArray><DataArray type="Int16" format="ascii" Name=")" + name + "\">" +
           text_of(counting(ghosts.size())) + "</DataArray></" + kind + ">";
  };
  return R"(<VTKFile type="ImageData"><ImageData WholeExtent="0 34 0 4 0 3"><Piece Extent="0 34 0 4 0 3">)" +
         section("PointData", "p", flags.points) + section("CellData", "c", flags.cells) +
         "</Piece></ImageData></VTKFile>";
}

std::vector<std::string> files_of(const Flags& flags, const Folder& folder) {
  std::vector<std::string> paths{folder.write("a.vtk", legacy_of(flags))};
  if (INKVIS_HAS_VTK != 0) paths.push_back(folder.write("a.vti", xml_of(flags)));
#if INKVIS_TEST_HAS_HDF5
  paths.push_back(write_rectilinear_hdf(folder, kPoints,
                                        {{"PointData/vtkGhostType", flags.points},
                                         {"PointData/p", counting(flags.points.size())},
                                         {"CellData/vtkGhostType", flags.cells},
                                         {"CellData/c", counting(flags.cells.size())}}));
#endif
  return paths;
}

TEST(Hidden, PointsAreNoDataAndCellsThatTouchThemHaveNoSurfaceWithAnyCrop) {
  const Folder folder;
  const Flags flags(1);
  for (const std::string& path : files_of(flags, folder)) {
    for (const Box crop : {Box::whole(kPoints), Box{{2, 1, 1}, {33, 4, 3}}}) {
      SCOPED_TRACE(path);
      const HostVolume volume = load(path, {.crop = crop});
      const Values values = values_of(volume);
      uint64_t hidden = 0;
      for (uint64_t i = 0; i < values.size(); ++i) {
        const Int3 at = inkvis::position_of(i, crop.extent()), whole = at + crop.low;
        hidden += flags.hides_point(whole) ? 1 : 0;
        ASSERT_TRUE(flags.hides_point(whole) ? std::isnan(values[i])
                                             : values[i] == (whole.z * 5 + whole.y) * 35 + whole.x);
        if (!Box{whole, crop.high}.has_cells()) continue;
        ASSERT_EQ((*volume.info.hidden_cells)[at], flags.hides_cell(whole));
      }
      EXPECT_EQ(volume.info.hidden_samples, hidden);
    }
  }
}

TEST(Hidden, CellDataIsHiddenWithItsCellOrAnyOfItsPoints) {
  const Folder folder;
  const Flags flags(2);
  for (const std::string& path : files_of(flags, folder)) {
    const Values values = values_of(load(path, {.array = "c"}));
    ASSERT_EQ(values.size(), flags.cells.size());
    for (uint64_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(std::isnan(values[i]), flags.hides_cell(inkvis::position_of(i, kCells))) << path;
  }
}

TEST(Hidden, ABinnedBlockIsHiddenWithAnyOfItsSamples) {
  const Folder folder;
  const HostVolume volume = load(folder.write("a.vtk", legacy_of(Flags(3))), {.bin = 2});
  const Values values = values_of(volume);
  EXPECT_GT(volume.info.hidden_samples, 0);
  EXPECT_EQ(std::ranges::count_if(values, [](double value) { return std::isnan(value); }), volume.info.hidden_samples);
  for (uint64_t i = 0; i < values.size(); ++i)
    ASSERT_TRUE(!std::isnan(values[i]) || (*volume.info.hidden_cells)[inkvis::position_of(i, volume.info.extent)]);
}

TEST(Hidden, PointsWithinHiddenCellsAreHiddenToo) {
  const Folder folder;
  Flags flags(5);
  std::ranges::fill(flags.points, 0);
  for (uint64_t i = 0; i < flags.cells.size(); ++i) flags.cells[i] = inkvis::position_of(i, kCells).x >= 30 ? 32 : 0;
  const Values values = values_of(load(folder.write("a.vtk", legacy_of(flags))));
  for (uint64_t i = 0; i < values.size(); ++i) ASSERT_EQ(std::isnan(values[i]), inkvis::position_of(i, kPoints).x > 30);
}

TEST(Hidden, CopiesAloneChangeNothing) {
  const Folder folder;
  Flags flags(4);
  std::ranges::fill(flags.points, 1);
  std::ranges::fill(flags.cells, 1);
  const VolumeInfo info = describe(folder.write("a.vtk", legacy_of(flags)));
  EXPECT_TRUE(info.type == SampleType::int16 && !info.hidden_cells && info.arrays[info.array].name == "p");
}

#if INKVIS_TEST_HAS_HDF5
TEST(RectilinearHdf, DecodesOnlyTheChunksThatACropTouches) {
  const Folder folder;
  constexpr Extent kExtent{8, 8, 8};  // In chunks of 5 along each axis.
  const std::string path = write_rectilinear_hdf(folder, kExtent, {{"PointData/p", counting(512)}});
  damage_first_hdf_chunk(path, "VTKHDF/PointData/p");
  EXPECT_THROW(load(path), Error);
  for (const Box box : {Box{{5, 1, 2}, {6, 7, 6}}, Box{{1, 6, 0}, {7, 7, 5}}, Box{{3, 4, 5}, {5, 5, 7}}}) {
    Values expected;
    for (int i = 0; i < 512; ++i) {
      const Int3 point = position_of(i, kExtent);
      if (greater(point, box.low) == point && lesser(point, box.high) == point) expected.push_back(i);
    }
    expect_values(values_of(load(path, {.crop = box})), expected);
  }
}

TEST(RectilinearHdf, LiesAtItsCoordinates) {
  const Folder folder;
  const HostVolume volume = load(write_rectilinear_hdf(folder, {3, 2, 4}, {{"PointData/p", counting(24)}}));
  expect_values(values_of(volume), counting(24));
  expect_values(position_of(volume, {2, 1, 3}), {4, 1, 9});
}
#endif

}  // namespace
}  // namespace inkvis::test
