// Folders and lists of slices or steps.
#include <fmt/core.h>

#include "volume/file_source.hpp"
#include "volume/io/paths.hpp"
#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

class Folders : public testing::Test {
 protected:
  /// Each name holds one pixel, whose value is its place in the list. Returns their folder.
  std::string write_slices(const std::vector<std::string>& names) {
    const std::string set = std::to_string(++sets_) + "/";
    for (size_t i = 0; i < names.size(); ++i)
      folder.write(set + names[i] + ".npy", npy_header("|u1", "1, 1") + static_cast<char>(i));
    return folder / set;
  }

  void write_mha(int number, const std::string& fields) {
    folder.write("s" + std::to_string(number) + ".mha", "NDims = 3\nDimSize = 1 1 1\nElementType = MET_UCHAR\n" +
                                                            fields + "\nElementDataFile = LOCAL\n" +
                                                            static_cast<char>(number));
  }

  Folder folder;

 private:
  int sets_ = 0;
};

TEST_F(Folders, NumbersMayBeDecimalNegativeOrUnpadded) {
  const std::vector<std::string> sets[] = {{"s8", "s9", "S10", "s11"},
                                           {"slice-1", "slice-2", "slice-3"},
                                           {"z_-7", "z_-6", "z_-5"},
                                           {"z-2", "z-1", "z0", "z1"},
                                           {"-1.5", "-1", "-0.5", "0", "0.5"},
                                           {"t_0.05", "t_0.1", "t_0.15", "t_0.2"},
                                           {"out-0.0005", "out-0.001", "out-0.0015"},
                                           {"z-1", "z+0", "z+1"},
                                           {"z  8", "z  9", "z 10"},
                                           {"z9.00", "z9.50", "z10.0"},
                                           {"t0.90", "t0.95", "t1.00"},
                                           {"t_5e-05", "t_0.0001", "t_0.00015"},
                                           {"scan3.8", "scan3.9", "scan3.10", "scan3.11"},
                                           {"1.2.840.9", "1.2.840.10", "1.2.840.11"},
                                           {"2024-01-31_9", "2024-01-31_10", "2024-02-01_11"},
                                           {"id907_z1", "id113_z2", "id150_z3"},
                                           {"1700000000000000001", "1700000000000000002", "1700000000000000003"}};
  for (const std::vector<std::string>& names : sets) {
    SCOPED_TRACE(names[0]);
    const HostVolume volume = load(write_slices(names));
    expect_values(values_of(volume), counting(names.size()));
    EXPECT_EQ(notes_of(volume).find("gap"), std::string::npos);
  }
  const std::string path = write_slices({"z-0.5", "z0", "z0.5", "z1"});
  expect_values(values_of(load(path + "z0.npy", {.sequence = true})), counting(4));
}

TEST_F(Folders, AGapInTheNumbersGetsANote) {
  expect_within(notes_of(load(write_slices({"s1", "s2", "s4", "s5"}))), "gap between 's2.npy' and 's4.npy'");
  expect_within(notes_of(load(write_slices({"t0.1", "t0.2", "t0.4"}))), "gap between 't0.2.npy' and 't0.4.npy'");
}

TEST_F(Folders, SlicesLieWhereTheySayAndAreScaledAsTheySay) {
  write_mha(1, "Offset = 5 6 30\nElementToIntensityFunctionSlope = 2");
  write_mha(2, "Offset = 5 6 27\nElementToIntensityFunctionOffset = 0.5");
  write_mha(3, "Offset = 5 6 21");
  const HostVolume volume = load(folder.path());
  expect_values(values_of(volume), {3, 2.5, 2});
  expect_values(position_of(volume, {0, 0, 0}), {5, 6, 21});
  expect_values(position_of(volume, {0, 0, 1}), {5, 6, 27});
  write_mha(4, "Offset = 5 6 27");
  expect_within(refusal(folder.path()), "lie at the same place");
  write_mha(4, "Offset = 5 6 18\nElementSpacing = 2 2 1");
  expect_within(refusal(folder.path()), "s4.mha: its spacing");
  expect_advice(
      advice_of_refusal(folder.path()),
      {.kind = Advice::Kind::give, .options = {LoadOption::spacing}, .before = "move it out of the folder, or"});
}

TEST_F(Folders, AParaViewSeriesGivesItsStepsByTime) {
  write_slices({"a", "b"});
  const std::string path = folder.write("f.npy.series", R"({"file-series-version": "1.0", "files": [
      {"name": "1/b.npy", "time": 2.5}, {"name": "1/a.npy", "time": -1}]})");
  expect_values(describe(path).times, {-1, 2.5});
  expect_values(values_of(load(folder.path(), {.time = 1})), {1});
  expect_within(refusal(folder.write("g.series", R"({"files": [{"name": "g.series"}]})")), "or of itself");
  expect_within(refusal(folder.write("g.series", R"({"files": [{"time": 1}]})")), "\"name\"");
  expect_within(refusal(folder.write("g.series", R"({"files": [)")), "truncated");
}

TEST_F(Folders, FormatsThatAreNotReadAreRefusedByName) {
  using namespace std::string_literals;
  const std::array<std::string, 4> files[] = {
      {"a.dx", "# APBS\nobject 1 class gridpositions counts 2 2 2\n", "OpenDX", "GridDataFormats"},
      {"CHGCAR", "Si\n 1.0\n 5 0 0\n 0 5 0\n 0 0 5\n Si\n 1\nDirect\n", "CHGCAR", "pymatgen"},
      {"a.fits", "SIMPLE  =                    T", "FITS", "astropy"},
      {"a.am", "# AmiraMesh BINARY-LITTLE-ENDIAN 2.1", "Amira", "NIfTI"},
      {"a.czi", "ZISRAWFILE", "CZI", "bfconvert"},
      {"a.lif", "p\0\0\0\x10\1\0\0*\x80\0\0\0<\0L\0M\0S\0"s, "LIF", "bfconvert"},
      {"a.nd2", "\xDA\xCE\xBE\x0A", "ND2", "bfconvert"}};
  for (const auto& [name, contents, format, remedy] : files) {
    const std::string named = folder.write(std::string(format).append("/").append(name), "unlike any header");
    for (const std::string& path : {folder.write("renamed", contents), named, folder / format}) {
      expect_within(refusal(path), format + " format");
      expect_within(refusal(path), remedy);
    }
  }
}

TEST(Sources, ParseAListOfStepsAgainOnlyOnceItHasChanged) {
  const Folder folder;
  folder.write("a_1x1x1_uint8.raw", "a");
  folder.write("b_1x1x1_uint8.raw", "b");
  const auto list = [&](const std::string& name) {
    return folder.write("x.series", R"({"file-series-version": "1.0", "files": [{"name": ")" + name + R"("}]})");
  };
  const std::string path = list("a_1x1x1_uint8.raw");
  Progress progress;
  const SharedSource source = open_file_source(path, {}, progress);
  const auto value = [&] { return values_of(source->open({}, progress)->read_all()).at(0); };
  EXPECT_EQ(value(), 'a');
  const auto written = std::filesystem::last_write_time(path);
  std::filesystem::last_write_time(list("b_1x1x1_uint8.raw"), written);
  EXPECT_EQ(value(), 'a');
  std::filesystem::last_write_time(path, written + std::chrono::seconds(1));
  EXPECT_EQ(value(), 'b');
}

TEST(NaturalOrder, SortsAnyTwoNamesByTheirNumbersHoweverTheyArePadded) {
  const auto name = [](int number) { return fmt::format("IM{:0{}}.dcm", number, number * 7 % 5); };
  for (int a = 0; a < 120; ++a)
    for (int b = 0; b < 120; ++b) ASSERT_EQ(io::natural_less(name(a), name(b)), a < b) << name(a) << " " << name(b);
}

}  // namespace
}  // namespace inkvis::test
