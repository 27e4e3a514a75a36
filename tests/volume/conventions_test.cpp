// Each format's own conventions and dialects.
#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

class Conventions : public testing::Test {
 protected:
  /// Of `count` bytes that count up.
  std::string nrrd(const std::string& fields, size_t count) {
    return folder.write(
        "a.nrrd", "NRRD0005\ntype: uint8\nencoding: raw\n" + fields + "\n\n" + bytes_of<uint8_t>(counting(count)));
  }
  std::string legacy(const std::string& body) {
    return folder.write("a.vtk", "# vtk DataFile Version 3.0\n\nASCII\nDATASET " + body);
  }

  Folder folder;
  Grid pair{.extent = {2, 1, 1}};
};

TEST_F(Conventions, NrrdFindsTimeAndComponentsOnAnyAxis) {
  const std::string between = "dimension: 4\nsizes: 2 3 2 1\nkinds: space time space space\nspacings: 1 0.5 1 1";
  expect_values(values_of(load(nrrd(between, 12), {.time = 1})), {2, 3, 8, 9});
  expect_values(load(nrrd(between, 12)).info.times, {0, 0.5, 1});
  const std::string list = "dimension: 4\nsizes: 3 2 1 1\nkinds: list domain domain domain";
  expect_values(values_of(load(nrrd(list, 6), {.time = 2})), {2, 5});
  expect_values(values_of(load(nrrd(list, 6), {.component = 1})), {1, 4});
  expect_values(values_of(load(nrrd("dimension: 4\nsizes: 1 1 1 3\nkinds: space space space vector", 3))),
                {std::sqrt(5.0F)});
  expect_values(values_of(load(nrrd("dimension: 3\nsizes: 3 1 2", 6))), counting(6));
}

TEST_F(Conventions, NrrdPlacesSamplesByTheirCentring) {
  const HostVolume volume =
      load(nrrd("dimension: 3\nsizes: 2 3 1\naxis mins: 0 10 nan\naxis maxs: 4 14 nan\n"
                "centers: cell node ???\nunits: \"microns\" \"microns\" \"\"",
                6));
  expect_values(position_of(volume, {1, 2, 0}), {3, 14, 0});
  expect_within(volume.info.geometry.unit, "µm");
}

TEST_F(Conventions, NrrdConvertsEachAxisToTheFirstUnit) {
  const std::string sizes = "dimension: 3\nsizes: 2 2 2\n";
  EXPECT_EQ(load(nrrd(sizes + "spacings: 1 1 1\nunits: \"\xB5m\" \"\xB5m\" \"\xB5m\"", 8)).info.geometry.unit, "µm");
  const HostVolume spaced = load(nrrd(sizes + "spacings: 500 500 2\nunits: \"nm\" \"nm\" \"um\"", 8));
  expect_values(position_of(spaced, {1, 1, 1}), {500, 500, 2000});
  EXPECT_EQ(spaced.info.geometry.unit, "nm");
  const std::string turned = "space directions: (0,0,1) (2,0,0) (0,3,0)\nspace origin: (1,1,1)\n";
  expect_values(position_of(load(nrrd(sizes + turned + "space units: \"mm\" \"cm\" \"m\"", 8)), {1, 1, 1}),
                {3, 40, 2000});
  expect_within(notes_of(load(nrrd(sizes + "spacings: 1 1 1\nunits: \"mm\" \"mm\" \"ppm\"", 8))),
                "'ppm', which cannot be converted");
}

TEST_F(Conventions, NrrdKnowsEveryAnatomicalSpace) {
  const std::pair<std::string, Values> spaces[] = {
      {"RAS", {-1, -2, 3}}, {"right-anterior-superior-time", {-1, -2, 3}}, {"LAS", {1, -2, 3}},
      {"LAST", {1, -2, 3}}, {"left-anterior-superior", {1, -2, 3}},        {"Left-Posterior-Superior", {1, 2, 3}}};
  for (const auto& [name, in_lps] : spaces) {
    HostVolume volume =
        load(nrrd("dimension: 3\nsizes: 2 2 2\nspace directions: (1,0,0) (0,2,0) (0,0,3)\nspace: " + name, 8));
    expect_values(position_of(volume, {1, 1, 1}), {1, 2, 3});
    volume.info.geometry = volume.info.geometry.in_space(Space::lps);
    expect_values(position_of(volume, {1, 1, 1}), in_lps);
  }
}

TEST_F(Conventions, ScalesBeyondTheLimitsAreRefusedUnlessReplaced) {
  for (const std::string spacings : {"1e-40 1e-40 1e-40", "1e160 1e160 1e160", "1 1 1e-300", "1e-6 1 1e6"}) {
    const std::string path = nrrd("dimension: 3\nsizes: 2 2 2\nspacings: " + spacings, 8);
    expect_within(refusal(path), "limit");
    expect_values(position_of(load(path, {.spacing = Double3{1, 2, 3}}), {1, 1, 1}), {1, 2, 3});
  }
  expect_within(refusal(nrrd("dimension: 3\nsizes: 2 2 2\naxis mins: 1e30 0 0", 8)), "origin");
}

TEST_F(Conventions, ImodsOriginHasTheOtherSignUnlessItSaysNot) {
  for (const auto [flags, version, x] : {std::array{0.0, 0.0, 20.0}, {4, 0, -20}, {0, 20140, -20}}) {
    std::string header = mrc_header(pair, 0);
    header.replace(152, 4, "IMOD");
    put<int32_t>(header, 156, {flags});
    put<int32_t>(header, 108, {version});
    put<float>(header, 196, {-20, 0, 0});
    expect_values(position_of(load(folder.write("a.rec", header + "ab")), {}), {x, 0, 0});
  }
}

TEST_F(Conventions, CubeValuesMayTouch) {
  const std::string head = "\n\n0 -100.000000-200.000000 0.0\n1 1.0 0.0 0.0\n1 0.0 1.0 0.0\n5 0.0 0.0 1.0\n";
  const HostVolume volume =
      load(folder.write("a.cube", head + "-0.50000E+001-0.25000E+000 0.10000-100-0.20000+001-3.0\n"));
  expect_values(values_of(volume), {-5, -0.25, 0, -2, -3});
  expect_values(position_of(volume, {}), {-100, -200, 0});
}

TEST_F(Conventions, ARawFilesNameMayGiveItsByteOrderInWords) {
  for (const char* name : {"a_1x1x1_uint16_big_endian.raw", "Big-Endian 1x1x1 uint16.raw", "BigEndian_1x1x1_uint16.raw",
                           "a_1x1x1_uint16_big.raw", "a_1x1x1_msb_uint16.raw", "a_1x1x1_uint16be_double_scan.raw"})
    expect_values(values_of(load(folder.write(name, "\1\2"))), {258});
  for (const char* name : {"big_1x1x1_uint16.raw", "big_1x1x1_uint16_little_endian.raw"})
    expect_values(values_of(load(folder.write(name, "\1\2"))), {513});
}

TEST_F(Conventions, LegacyColoursInTextAreBytesAgain) {
  Values fractions = counting(256);
  for (double& fraction : fractions) fraction = std::round(fraction / 255 * 1e6) / 1e6;
  const HostVolume volume =
      load(legacy("STRUCTURED_POINTS\nDIMENSIONS 256 1 1\nPOINT_DATA 256\nCOLOR_SCALARS c 1\n" + text_of(fractions)));
  expect_values(values_of(volume), counting(256));
  EXPECT_EQ(volume.info.type, SampleType::uint8);
}

TEST_F(Conventions, DetachedDataIsFoundAtTheEndOfItsFile) {
  folder.write("my data.RAW", "unknown header\1\2");
  expect_values(values_of(load(folder.write("a.nhdr",
                                            "NRRD0004\r\ntype: uchar\r\ndimension: 2\r\nsizes: 2 1\r\n"
                                            "encoding: raw\r\nbyte skip: -1\r\ndata file: ./my data.RAW\r\n"))),
                {1, 2});
  expect_values(values_of(load(folder.write("a.mhd",
                                            "NDims = 2\nDimSize = 2 1\nHeaderSize = -1\nElementType = MET_CHAR\n"
                                            "ElementDataFile = C:\\scans\\my data.raw"))),
                {1, 2});
}

TEST_F(Conventions, HeadersAreNeverFormatStrings) {
  expect_within(refusal(nrrd("dimension: 3\nsizes: 1 1 2\ndata file: %s%n 0 1 1", 0)), "exactly one %d");
  expect_within(refusal(nrrd("dimension: 3\nsizes: 1 1 {}%s\x1B\xE9", 0)), "'{}%s?\uFFFD'");
}

TEST_F(Conventions, UnreadableTextIsRefusedWithItsCause) {
  expect_within(
      refusal(folder.write("old.mha", "NDims = 2\rDimSize = 1 1\rElementType = MET_CHAR\rElementDataFile = a\r")),
      "carriage returns");
  expect_within(refusal(nrrd("dimension: 3\nsizes: 1 1 1\nspacings: 0,5 1 1", 1)), "decimal points");
  expect_within(
      refusal(folder.write("b.nrrd", "NRRD0001\ntype: uchar\nencoding: txt\ndimension: 1\nsizes: 2\n\n1 300")),
      "'300' does not fit");
  expect_within(refusal(nrrd("dimension: 3\nsizes: 2 2 2\nspace directions: (1,0,0) (0,1,0) (1,1,0)", 8)), "one plane");
}

TEST_F(Conventions, MetaImageReadsPastAWrongCompressedSize) {
  const std::string path =
      folder.write("a.mha",
                   "NDims = 4\nDimSize = 2 1 1 2\nElementSpacing = 1 1 1 3\nElementType = MET_UCHAR\n"
                   "CompressedData = True\nCompressedDataSize = 4\nElementDataFile = LOCAL\n" +
                       zlib_packed("\1\2\3\4"));
  expect_values(values_of(load(path, {.time = 1})), {3, 4});
  expect_values(load(path).info.times, {0, 3});
}

TEST_F(Conventions, NiftiHasTimeAndThenComponents) {
  std::string header = nifti_header(pair, 2);
  put<int16_t>(header, 40, {5, 2, 1, 1, 2, 3});
  put<float>(header, 92, {500});
  put<uint8_t>(header, 123, {2 + 16});
  const HostVolume volume =
      load(folder.write("a.nii", header + bytes_of<uint8_t>(counting(12))), {.component = 2, .time = 1});
  expect_values(values_of(volume), {10, 11});
  expect_values(volume.info.times, {0, 0.5});
  EXPECT_TRUE(volume.info.geometry.unit == "mm" && volume.info.geometry.space == Space::ras);
}

TEST_F(Conventions, NiftiPrefersTheSformUnlessItIsSingular) {
  std::string header = nifti_header(pair, 2);
  put<int16_t>(header, 252, {1, 1});
  put<float>(header, 256, {0.5, 0.5, 0.5, 7, 8, 9});
  expect_values(position_of(load(folder.write("a.nii", header + "ab")), {1, 0, 0}), {1, 0, 0});
  put<float>(header, 280, {0});
  expect_values(position_of(load(folder.write("a.nii", header + "ab")), {1, 2, 3}), {10, 9, 11});
  put<int16_t>(header, 252, {0, 0});
  expect_within(notes_of(load(folder.write("a.nii", header + "ab"))), "left and right are unknown");
}

TEST_F(Conventions, MrcBytesAreSignedUnlessTheHeaderSaysOtherwise) {
  std::string header = mrc_header(pair, 0);
  expect_values(values_of(load(folder.write("a.rec", header + "\1\xFF"))), {1, -1});
  put<float>(header, 76, {1, 255});
  expect_values(values_of(load(folder.write("a.rec", header + "\1\xFF"))), {1, 255});
  put<int32_t>(header, 108, {20140});
  expect_values(values_of(load(folder.write("a.rec", header + "\1\xFF"))), {1, -1});
  expect_values(values_of(load(folder.write("a.rec", header.replace(152, 4, "IMOD") + "\1\xFF"))), {1, 255});
}

TEST_F(Conventions, MrcPlacesByStartsOriginAndCellAngles) {
  std::string header = mrc_header(pair, 6) + "more" + bytes_of<uint16_t>({1, 65535});
  put<int32_t>(header, 16, {-2, 4, 0});
  put<float>(header, 52, {90, 90, 120});
  put<int32_t>(header, 92, {4});
  expect_values(values_of(load(folder.write("a.ccp4", header))), {1, 65535});
  expect_values(position_of(load(folder / "a.ccp4"), {0, 0, 0}), {-2.5, 2.5981, 0});
  put<float>(header, 196, {5, 6, 7});
  expect_values(position_of(load(folder.write("a.ccp4", header)), {0, 0, 0}), {5, 6, 7});
}

TEST_F(Conventions, CubeOrbitalsAreComponents) {
  const std::string path = folder.write("orbitals",
                                        "a\nb\n-1 0.0 0.0 0.0\n-1 1.0 0.0 0.0\n1 0.0 1.0 0.0\n2 0.0 0.0 2.0\n"
                                        "1 1.0 0.0 0.0 0.0\n2 7 8\n1.0 2.5E+00 3.0 1.0-101\n");
  const HostVolume volume = load(path, {.component = 1});
  expect_values(values_of(volume), {2.5, 0});
  expect_values(position_of(volume, {1, 0, 0}), {0, 0, 2});
  expect_within(volume.info.geometry.unit, "Å");
}

TEST_F(Conventions, LegacyVtkOffersEveryArrayOnAnUnevenGrid) {
  const std::string path = legacy(
      "RECTILINEAR_GRID\nDIMENSIONS 4 1 1\nX_COORDINATES 4 float\n9 5 3 2\nY_COORDINATES 1 float\n1\n"
      "Z_COORDINATES 1 int 2\nCELL_DATA 3\nFIELD f 1\ncell%20id 1 3 vtkIdType\n7 8 9\nPOINT_DATA 4\nscalars t "
      "double\n1 2 3 4\n");
  expect_values(values_of(load(path)), {1, 2, 3, 4});
  expect_values(position_of(load(path, {.bin = 2}), {1, 0, 0}), {2.5, 1, 2});
  const HostVolume cells = load(path, {.array = "cell id", .crop = Box{{1, 0, 0}, {2, 0, 0}}});
  expect_values(values_of(cells), {8, 9});
  expect_values(position_of(cells, {0, 0, 0}), {4, 1, 2});
  std::vector<std::string> offered;
  const Advice advice = advice_of_refusal(path, {.array = "x"}).at(0);
  offered.reserve(advice.choices.size());
  for (const Advice::Choice& choice : advice.choices) offered.push_back(choice.value);
  EXPECT_EQ(offered, (std::vector<std::string>{"cell id", "t"}));
}

TEST_F(Conventions, OtherKindsOfGridAreRefusedByName) {
  expect_within(refusal(legacy("UNSTRUCTURED_GRID\n")), "an unstructured grid");
  expect_within(refusal(legacy("STRUCTURED_GRID\n")), "curvilinear");
  expect_within(refusal(legacy("POLYDATA\n")), "a surface");
#if INKVIS_HAS_VTK
  expect_within(refusal(folder.write("a.vthb", R"(<VTKFile type="vtkOverlappingAMR"/>)")), "AMR data");
  expect_within(refusal(folder.write("a.pvtu", R"(<VTKFile type="PUnstructuredGrid"/>)")), "an unstructured grid");
#endif
}

#if INKVIS_HAS_VTK
TEST_F(Conventions, VtkPiecesMustCoverTheGrid) {
  const auto piece = [](const std::string& extent, const std::string& values) {
    return "<Piece Extent='" + extent + "'><CellData><DataArray type='Int8' Name='a' format='ascii'>" + values +
           "</DataArray></CellData></Piece>";
  };
  const std::string start = "<VTKFile type='ImageData'><ImageData WholeExtent='0 2 0 2 0 0'>" +
                            piece("0 1 0 2 0 0", "1 3") + piece("1 2 0 1 0 0", "2");
  const std::string end = "</ImageData></VTKFile>";
  expect_values(values_of(load(folder.write("a.vti", start + piece("1 2 1 2 0 0", "4") + end))), {1, 2, 3, 4});
  expect_within(refusal(folder.write("a.vti", start + end)), "leave part of the grid empty");
}

TEST_F(Conventions, AParallelImageTakesItsDirectionFromItsPieces) {
  folder.write("p.vti",
               R"(<VTKFile type="ImageData"><ImageData WholeExtent="0 1 0 0 0 0" Direction="0 -1 0 1 0 0 0 0 1">
      <Piece Extent="0 1 0 0 0 0"><PointData><DataArray type="UInt8" Name="v" format="ascii">1 2</DataArray></PointData>
      </Piece></ImageData></VTKFile>)");
  const std::string path = folder.write("a.pvti", R"(<VTKFile type="PImageData">
      <PImageData WholeExtent="0 1 0 0 0 0" Spacing="2 1 1"><Piece Source="p.vti"/></PImageData></VTKFile>)");
  expect_values(position_of(load(path), {1, 0, 0}), {0, 2, 0});
}

TEST_F(Conventions, ACollectionGivesItsTimesAndCannotListItself) {
  legacy("STRUCTURED_POINTS\nDIMENSIONS 1 1 1\nPOINT_DATA 1\nSCALARS a int\n5");
  const std::string path = folder.write("a.pvd", R"(<VTKFile type="Collection"><Collection>
    <DataSet timestep="2.5" file="a.pvd"/><DataSet timestep="1e-1" file="a.vtk"/></Collection></VTKFile>)");
  expect_values(load(path).info.times, {0.1, 2.5});
  expect_within(refusal(path, {.time = 1}), "'Collection'");
}
#endif

}  // namespace
}  // namespace inkvis::test
