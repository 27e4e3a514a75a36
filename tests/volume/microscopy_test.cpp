// OME-TIFF, tifffile's and ImageJ's conventions, and BMP slices.
#include <map>

#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

/// The palette is `colours`, or else greys that fall from 255.
std::string bmp_of(int width, int height, int bits, const std::string& rows, const std::string& colours = {}) {
  std::string palette = colours;
  for (int i = 0; bits <= 8 && colours.empty() && i < 1 << bits; ++i)
    palette += std::string(3, static_cast<char>(255 - i)) + '\0';
  std::string header = "BM" + std::string(52, '\0');
  put<int32_t>(header, 10, {54.0 + static_cast<double>(palette.size()), 40, 1.0 * width, 1.0 * height});
  put<int16_t>(header, 26, {1, 1.0 * bits});
  put<int32_t>(header, 46, {static_cast<double>(palette.size()) / 4});
  return header + palette + rows;
}

TEST(Bmp, RowsRunFromTheTopAndPalettesAreGreysOrLabels) {
  const Folder folder;
  const auto values = [&](const std::string& file, const LoadOptions& options = {}) {
    return values_of(load(folder.write("a.bmp", file), options));
  };
  const std::string rows = bytes_of<uint8_t>({0, 1, 9, 9, 1, 1, 9, 9});
  expect_values(values(bmp_of(2, 2, 8, rows)), {254, 254, 255, 254});
  expect_values(values(bmp_of(2, -2, 8, rows)), {255, 254, 254, 254});
  expect_values(values(bmp_of(2, -2, 8, rows, bytes_of<uint8_t>({0, 0, 0, 0, 0, 0, 255, 0}))), {0, 1, 1, 1});
  expect_values(values(bmp_of(3, 1, 1, bytes_of<uint8_t>({0xA0, 0, 0, 0}))), {254, 255, 254});
  expect_values(values(bmp_of(3, 1, 4, bytes_of<uint8_t>({0x12, 0x30, 0, 0}))), {254, 253, 252});
  expect_values(values(bmp_of(1, 1, 24, bytes_of<uint8_t>({1, 2, 3, 0})), {.component = 0}), {3});
  expect_within(refusal(folder.write("a.bmp", bmp_of(2, 3, 8, rows))), "truncated");
}

#if INKVIS_HAS_TIFF
struct Page {
  int width, height, samples;
  Values values;
};

/// Uncompressed, with 8 bits a value.
std::string tiff_of(const std::string& description, const std::vector<Page>& pages) {
  std::string file =
      "II" + bytes_of<uint16_t>({42, 0, 0}) + description + std::string(8 - description.size() % 2, '\0');
  size_t link = 4;
  for (const Page& page : pages) {
    const auto start = static_cast<double>(file.size()), size = static_cast<double>(page.values.size());
    file += bytes_of<uint8_t>(page.values) + std::string(page.values.size() % 2, '\0');
    put<uint32_t>(file, link, {static_cast<double>(file.size())});
    const std::array<double, 4> entries[] = {{256, 4, 1, 1.0 * page.width},
                                             {257, 4, 1, 1.0 * page.height},
                                             {258, 3, 1, 8},
                                             {262, 3, 1, page.samples == 3 ? 2.0 : 1},
                                             {270, 2, static_cast<double>(description.size()) + 1, 8},
                                             {273, 4, 1, start},
                                             {277, 3, 1, 1.0 * page.samples},
                                             {279, 4, 1, size}};
    file += bytes_of<uint16_t>({std::size(entries)});
    for (const auto& [tag, type, count, value] : entries)
      file += bytes_of<uint16_t>({tag, type}) + bytes_of<uint32_t>({count, value});
    link = file.size();
    file += std::string(4, '\0');
  }
  return file;
}

/// Pages whose values count up from `first`, modulo 251.
std::vector<Page> counting_pages(int count, int width, int height, double first = 0) {
  std::vector<Page> pages(count, {width, height, 1, Values(width * height)});
  for (Page& page : pages) {
    for (double& value : page.values) value = std::fmod(first++, 251);
  }
  return pages;
}

std::string ome_image(const std::string& attributes, const std::string& data) {
  return R"(<Image><Pixels DimensionOrder="XYCZT" SizeX="1" SizeY="1" )" + attributes + ">" + data +
         "</Pixels></Image>";
}

std::string in_file(const std::string& name, int first_z = 0) {
  return "<TiffData FirstZ=\"" + std::to_string(first_z) + R"(" PlaneCount="2"><UUID FileName=")" + name +
         "\">urn:" + name + "</UUID></TiffData>";
}

TEST(OmeTiff, EachImageComesFromItsOwnFileAndTheOpenedOneIsTheDefault) {
  const Folder folder;
  const std::string images =
      ome_image(R"(SizeZ="2")", in_file("a.ome.tif")) + ome_image(R"(SizeZ="2")", in_file("b.ome.tif"));
  const std::string a = folder.write("a.ome.tif", tiff_of("<OME>" + images + "</OME>", counting_pages(2, 1, 1)));
  const std::string b = folder.write("b.ome.tif", tiff_of("<OME>" + images + "</OME>", counting_pages(2, 1, 1, 10)));
  expect_values(values_of(load(a)), {0, 1});
  expect_values(values_of(load(a, {.series = "1"})), {10, 11});
  expect_values(values_of(load(b)), {10, 11});
  expect_values(values_of(load(b, {.series = "0"})), {0, 1});
}

TEST(OmeTiff, AFileMayBeKnownOnlyByItsUuid) {
  const Folder folder;
  const std::string image = ome_image(R"(SizeZ="2")", R"(<TiffData IFD="0"><UUID>urn:uuid:0</UUID></TiffData>
      <TiffData IFD="0" FirstZ="1"><UUID>urn:uuid:1</UUID></TiffData>)");
  const auto write = [&](const std::string& name, int z) {
    return folder.write(name, tiff_of("<OME UUID=\"urn:uuid:" + std::to_string(z) + "\">" + image + "</OME>",
                                      counting_pages(1, 1, 1, 7 + z)));
  };
  const std::string first = write("b.ome.tif", 0);
  expect_within(refusal(first), "urn:uuid:1");
  write("a.ome.tif", 1);
  expect_values(values_of(load(first)), {7, 8});
}

TEST(OmeTiff, SinglePlanesLieWhereTheStageWas) {
  const Folder folder;
  for (int z = 0; z < 3; ++z) {
    const std::string plane =
        R"(<TiffData/><Plane PositionZUnit="nm" PositionZ=")" + std::to_string(9000 - 3000 * z) + "\"/>";
    folder.write("z" + std::to_string(z) + ".ome.tif",
                 tiff_of("<OME>" + ome_image(R"(PhysicalSizeX="1" PhysicalSizeY="1")", plane) + "</OME>",
                         counting_pages(1, 1, 1, z)));
  }
  const HostVolume volume = load(folder.path());
  expect_values(values_of(volume), {2, 1, 0});
  expect_values(position_of(volume, {0, 0, 2}), {0, 0, 9});
}

TEST(OmeTiff, MetadataMayBeInACompanionOrInAnotherTiff) {
  const std::string xml =
      "<OME>" + ome_image(R"(SizeZ="4" PhysicalSizeZ="3")", in_file("a.ome.tif") + in_file("b.ome.tif", 2)) + "</OME>";
  for (const std::string holder : {"set.companion.ome", "a.ome.tif"}) {
    const Folder folder;
    const std::string stub = "<OME><BinaryOnly MetadataFile=\"" + holder + "\"/></OME>";
    folder.write(holder, xml);
    folder.write("a.ome.tif", tiff_of(holder == "a.ome.tif" ? xml : stub, counting_pages(2, 1, 1)));
    for (const std::string& path :
         {folder.write("b.ome.tif", tiff_of(stub, counting_pages(2, 1, 1, 2))), folder / holder}) {
      expect_values(values_of(load(path)), counting(4));
      expect_values(position_of(load(path), {0, 0, 1}), {0, 0, 3});
    }
  }
}

TEST(OmeTiff, AColourOverviewDoesNotChangeTheChannelsOfTheNextImage) {
  const Folder folder;
  std::vector<Page> pages = counting_pages(6, 1, 1);
  pages.insert(pages.begin(), {1, 1, 3, {7, 8, 9}});
  const std::string images = ome_image(R"(SizeC="3")", R"(<TiffData IFD="0"/>)") +
                             ome_image(R"(SizeC="2" SizeZ="3")", R"(<TiffData IFD="1" PlaneCount="6"/>)");
  const std::string path = folder.write("a.ome.tif", tiff_of("<OME>" + images + "</OME>", pages));
  expect_values(values_of(load(path, {.component = 1})), {1, 3, 5});
  expect_values(values_of(load(path, {.component = 1, .series = "0"})), {8});
}

TEST(OmeTiff, EveryUnitIsConvertedToTheFirstAxis) {
  const Folder folder;
  const std::pair<std::string, double> units[] = {{"dm", 0.1},    {"Mm", 1e6},       {"mm", 1e-3},
                                                  {"µm", 1e-6},   {"\u212B", 1e-10}, {"thou", 2.54e-5},
                                                  {"ft", 0.3048}, {"fm", 1e-15},     {"Pm", 1e15}};
  for (const auto& [unit, metres] : units) {
    const std::string sizes =
        R"(SizeZ="2" PhysicalSizeX="1" PhysicalSizeXUnit="m" PhysicalSizeZ="2" PhysicalSizeZUnit=")" + unit + '"';
    const std::string path =
        folder.write("a.ome.tif", tiff_of("<OME>" + ome_image(sizes, "") + "</OME>", counting_pages(2, 1, 1)));
    EXPECT_DOUBLE_EQ(describe(path).geometry.spacing().z, 2 * metres) << unit;
  }
}

TEST(Tifffile, AxesMayComeInAnyOrder) {
  const Folder folder;
  const std::map<char, int> sizes{{'X', 2}, {'Y', 3}, {'Z', 4}, {'C', 5}, {'T', 6}};
  std::string axes = "CTXYZ";
  do {
    SCOPED_TRACE(axes);
    Values shape;
    std::map<char, double> stride;
    for (const char letter : axes) {
      for (auto& entry : stride) entry.second *= sizes.at(letter);
      stride[letter] = 1;
      shape.push_back(sizes.at(letter));
    }
    const std::string description = "{\"shape\": [" + text_of(shape, ", ") + R"(], "axes": ")" + axes + "\"}";
    const int width = sizes.at(axes[4]), height = sizes.at(axes[3]);
    const auto pages = counting_pages(720 / (width * height), width, height);
    const HostVolume volume = load(folder.write("a.tif", tiff_of(description, pages)),
                                   {.component = 2, .time = 3, .spacing = Double3{1, 10, 100}});
    Values expected;
    for (uint64_t i = 0; i < 24; ++i) {
      const Values at = position_of(volume, inkvis::position_of(i, volume.info.extent).as<double>());
      expected.push_back(2 * stride['C'] + 3 * stride['T'] + at[0] * stride['X'] + at[1] / 10 * stride['Y'] +
                         at[2] / 100 * stride['Z']);
    }
    for (double& value : expected) value = std::fmod(value, 251);
    expect_values(values_of(volume), expected);
    expect_values(position_of(volume, (volume.info.extent - Int3{1, 1, 1}).as<double>()), {1, 20, 300});
  } while (std::next_permutation(axes.begin(), axes.end()));
}

TEST(Tifffile, AxesWithoutAMeaningTakeThoseThatAreFree) {
  const Folder folder;
  const auto described = [&](const std::string& description, int pages, int width, int height) {
    return load(folder.write("a.tif", tiff_of(description, counting_pages(pages, width, height))));
  };
  expect_values(values_of(described(R"({"shape": [2, 3, 1, 1], "axes": "QZYX"})", 6, 1, 1)), {0, 1, 2});
  expect_values(values_of(described(R"({"shape": [3, 2, 1, 1], "axes": "ICYX"})", 6, 1, 1)), {0, 2, 4});
  expect_values(values_of(described(R"({"shape": [3, 1, 1, 2]})", 3, 2, 1)), {0, 2, 4});
}

TEST(ImageJ, SlicesExportedOneByOneStackButALoneOneIsNotTakenForWhole) {
  const Folder folder;
  for (int z = 0; z < 3; ++z) {
    folder.write("z" + std::to_string(z) + ".tif",
                 tiff_of("ImageJ=1.54\nimages=3\nslices=3\nunit=um\nspacing=2", {{16, 16, 1, Values(256, z)}}));
  }
  const HostVolume volume = load(folder.path(), {.crop = Box{{}, {0, 0, 2}}});
  expect_values(values_of(volume), {0, 1, 2});
  expect_values(position_of(volume, {0, 0, 2}), {0, 0, 4});
  const Advice advice = advice_of_refusal(folder / "z0.tif").at(0);
  EXPECT_TRUE(advice.kind == Advice::Kind::turn_on && advice.options == std::vector{LoadOption::sequence});
  expect_within(advice.before, "open its folder");
}
#endif

}  // namespace
}  // namespace inkvis::test
