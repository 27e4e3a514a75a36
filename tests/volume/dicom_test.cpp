// DICOM folders as they come, and the geometry and values of their series.
#include "volume/file_source.hpp"
#include "volume/support/dicom_writer.hpp"
#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

constexpr uint32_t kImagePosition = 0x00200032;

class Dicom : public testing::Test {
 protected:
  /// Writes slices of two pixels, z and 10 + z, after `change` has had its say.
  void write(int count, const std::function<void(DataSet&, double z)>& change = {}, int series = 1) {
    for (int z = 0; z < count; ++z) {
      const Grid grid{{2, 1, count}, Values(2 * count)};
      DataSet slice = dicom_slice(grid, z, series).pixels({1.0 * z, 10.0 + z});
      if (change) change(slice, z);
      folder.write("S" + std::to_string(series) + "/IM" + std::to_string(z), slice.file());
    }
  }

  Folder folder;
};

TEST_F(Dicom, TakesTheLargestSeriesOfADiscAndListsTheRest) {
  write(2, {}, 3);
  write(
      5,
      [](DataSet& slice, double z) {
        slice.text(0x00080005, "CS", "ISO_IR 100").text(0x0008103E, "LO", "T\xEAte");
        if (z == 0) slice.decimals(0x00200037, {0, 1, 0, 0, 0, -1});
      },
      7);
  folder.write("S7/copy of IM2", read_file(folder / "S7/IM2"));
  folder.write("S7/report", dicom_slice(phantom(), 0, 9).erase(0x7FE00010).file());
  folder.write("README.TXT", "Insert the disc.");
  const HostVolume volume = load(folder.write("DICOMDIR", DataSet().text(0x00041130, "CS", "DISC").file()));
  expect_values(values_of(volume), {1, 11, 2, 12, 3, 13, 4, 14});
  ASSERT_EQ(volume.info.series.size(), 3U);
  expect_within(volume.info.series[volume.info.chosen_series].description, "CT Tête");
  expect_advice(advice_of_notes(volume), Advice::offer(LoadOption::series, "picks another"));
  EXPECT_TRUE(volume.info.value_unit == "HU" && volume.info.geometry.space == Space::lps);
  expect_values(values_of(load(folder.path(), {.series = "3"})), {0, 10, 1, 11});
  expect_values(values_of(load(folder.path(), {.series = "1.2.3.3"})), {0, 10, 1, 11});
  const Advice advice = advice_of_refusal(folder.path(), {.series = "4"}).at(0);
  EXPECT_TRUE(advice.kind == Advice::Kind::give && advice.options == std::vector{LoadOption::series});
  EXPECT_EQ(advice.choices.at(0), (Advice::Choice{"3", "CT"}));
  EXPECT_EQ(advice.choices.at(1).value, "7");
}

TEST_F(Dicom, OneSliceBringsItsSeries) {
  write(3);
  expect_values(values_of(load(folder / "S1/IM1")), {0, 10, 1, 11, 2, 12});
}

TEST_F(Dicom, TiltShearsAndUnevenSlicesLieWhereTheySay) {
  write(3, [](DataSet& slice, double z) { slice.decimals(kImagePosition, {5, z * z, 2 * z * z}); });
  const HostVolume volume = load(folder.path());
  expect_values(position_of(volume, {1, 0, 1}), {6, 1, 2});
  expect_values(position_of(volume, {0, 0, 2}), {5, 4, 8});
  expect_within(notes_of(volume), "tilted by 26.6 degrees");
  expect_within(notes_of(volume), "unevenly spaced");
}

TEST_F(Dicom, SlicesOffOneLineAreRefused) {
  write(3, [](DataSet& slice, double z) { slice.decimals(kImagePosition, {z == 1 ? 50.0 : 0, 0, z}); });
  expect_within(refusal(folder.path()), "stray up to 50 mm");
}

TEST_F(Dicom, KeepsStoredValuesUnlessSlicesDifferInRescale) {
  write(2, [](DataSet& slice, double) { slice.text(0x00281052, "DS", "-1024").text(0x00281053, "DS", "0,5"); });
  EXPECT_EQ(load(folder.path()).info.type, SampleType::int16);
  expect_values(values_of(load(folder.path())), {-1024, -1019, -1023.5, -1018.5});
  write(2, [](DataSet& slice, double z) { slice.decimals(0x00281053, {z + 1}); });
  const HostVolume second = load(folder.path(), {.crop = Box{{0, 0, 1}, {1, 0, 1}}});
  EXPECT_EQ(second.info.type, SampleType::float32);
  expect_values(values_of(second), {2, 22});
}

TEST_F(Dicom, IgnoresBitsThatAreNotStored) {
  write(1,
        [](DataSet& slice, double) { slice.words(0x00280101, {12}).words(0x00280102, {11}).pixels({0x0FFF, 0x7005}); });
  expect_values(values_of(load(folder.path())), {-1, 5});
}

TEST_F(Dicom, RepeatedPositionsAreTimeSteps) {
  write(4, [](DataSet& slice, double z) {
    slice.decimals(kImagePosition, {0, 0, std::fmod(z, 2)}).decimals(0x00200013, {9 - z});
  });
  expect_values(load(folder.path()).info.times, {0, 1});
  expect_values(values_of(load(folder.path(), {.time = 1})), {0, 10, 1, 11});
}

TEST_F(Dicom, FramesWithoutGeometryAreStackedWithANote) {
  write(1, [](DataSet& slice, double) {
    slice.erase(kImagePosition)
        .erase(0x00200037)
        .decimals(0x00180088, {3})
        .decimals(0x00280008, {2})
        .pixels({1, 2, 3, 4});
  });
  const HostVolume volume = load(folder.path());
  expect_values(position_of(volume, {0, 0, 1}), {0, 0, 3});
  expect_within(notes_of(volume), "no positions");
}

TEST_F(Dicom, RefusesWhatItWouldGetWrong) {
  write(1, [](DataSet& slice, double) { slice.text(0x00080008, "CS", "ORIGINAL\\PRIMARY\\MOSAIC"); });
  expect_within(refusal(folder.path()), "dcm2niix");
  write(3);
  folder.write("S1/IM2", "");
  expect_within(refusal(folder.path()), "IM2: the file is truncated");
}

TEST_F(Dicom, ReadsAStepWithoutLookingAtTheOthersAgain) {
  for (int step = 0; step < 3; ++step) {
    for (int z = 0; z < 2; ++z) {
      DataSet slice = dicom_slice({{2, 2, 2}, Values(8, step)}, z).text(0x00200100, "IS", std::to_string(step + 1));
      folder.write(std::to_string(step) + std::to_string(z),
                   slice.text(0x00080018, "UI", "1." + std::to_string(2 * step + z)).file());
    }
  }
  Progress progress;
  const Values expected = values_of(load(folder.path(), {.time = 2}));
  const SharedSource source = open_file_source(folder.path(), {}, progress);
  for (const char* name : {"00", "01", "10", "11"}) folder.write(name, "");
  EXPECT_EQ(values_of(source->open({.time = 2}, progress)->read_all()), expected);
  EXPECT_EQ(source->files().size(), 6);
  folder.write("10", read_file(folder / "20"));
  try {
    source->open({.time = 1}, progress)->read_all();
    ADD_FAILURE() << "new pixels were read by an old header";
  } catch (const Error& error) {
    expect_within(error.what(), "has changed");
  }
}

TEST_F(Dicom, ReadsDescriptionsInTheCharacterSetThatIsDeclared) {
  const auto description = [&](const std::string& set, const std::string& stored) {
    DataSet slice = dicom_slice({{2, 2, 1}, Values(4)}, 0).text(0x00080005, "CS", set).text(0x0008103E, "LO", stored);
    return load(folder.write("a", slice.file())).info.series.at(0).description;
  };
  EXPECT_EQ(description("ISO_IR 100", "K\xF6rper"), "CT Körper");
  EXPECT_EQ(description("ISO_IR 144", "\xBA\xC2"), "CT КТ");
  EXPECT_EQ(description("ISO_IR 192", "Körper"), "CT Körper");
  EXPECT_EQ(description("", "K\xF6rper"), "CT K\uFFFDrper");
}

#if INKVIS_HAS_GDCM
/// A 2x4 lossless JPEG frame that restarts after two rows. Its Huffman codes are 0 for no difference, and 1 for
/// a difference of 4 to 7 in the three bits that follow. Each run codes 0, +4, +7, 0 from the mid-range of 128.
std::string lossless_frame(double predictor) {
  const Values run{0b01100111, 0b10111111};
  return bytes_of<uint8_t>({0xFF, 0xD8, 0xFF, 0xC3, 0, 11, 8, 0, 4, 0, 2, 1, 1, 0x11, 0, 0xFF, 0xC4, 0, 21, 0, 2}) +
         std::string(15, '\0') +
         bytes_of<uint8_t>({0, 3, 0xFF, 0xDD, 0, 4, 0, 4, 0xFF, 0xDA, 0, 8, 1, 1, 0, predictor, 0, 0}) +
         bytes_of<uint8_t>(run) + "\xFF\xD0" + bytes_of<uint8_t>(run) + "\xFF\xD9";
}

TEST_F(Dicom, DecodesEveryLosslessPredictorFromSplitFrames) {
  const auto item = [](const std::string& data) {
    return bytes_of<uint16_t>({0xFFFE, 0xE000, static_cast<double>(data.size()), 0}) + data;
  };
  std::string pixels = bytes_of<uint16_t>({0x7FE0, 0x10}) + "OB" + bytes_of<uint16_t>({0, 0xFFFF, 0xFFFF}) + item("");
  Values expected;
  // The last sample has 135 to its left, 132 above, and 128 at the corner.
  for (const double predicted : {135, 132, 128, 139, 137, 135, 133}) {
    const std::string frame = lossless_frame(static_cast<double>(expected.size()) / 8 + 1);
    pixels += item(frame.substr(0, 20)) + item(frame.substr(20));
    for (int run = 0; run < 2; ++run) expected.insert(expected.end(), {128, 132, 135, predicted});
  }
  DataSet set = dicom_slice({{2, 4, 1}, Values(8)}, 0).erase(0x7FE00010).decimals(0x00280008, {7});
  const std::string file = set.file("1.2.840.10008.1.2.4.57") + pixels + bytes_of<uint16_t>({0xFFFE, 0xE0DD, 0, 0});
  expect_values(values_of(load(folder.write("a", file))), expected);
}
#endif

#if INKVIS_TEST_HAS_GDCM && INKVIS_HAS_JPEG
TEST_F(Dicom, DecodesLossyJpegOfEitherDepth) {
  const Values expected = phantom().slice(2);
  for (const int bits : {8, 12}) {
    // GDCM writes no 12-bit frames. Values are coded from mid-range, so a shifted 16-bit frame can be relabelled.
    Values stored = expected;
    for (double& value : stored) value += bits == 12 ? 32768 - 2048 : 0;
    const double allocated = bits == 8 ? 8 : 16;
    DataSet slice = dicom_slice(phantom(), 2).pixels(stored).words(0x00280103, {0});
    slice.words(0x00280100, {allocated}).words(0x00280101, {allocated}).words(0x00280102, {allocated - 1});
    if (bits == 8) slice.text(0x7FE00010, "OW", bytes_of<uint8_t>(stored));
    compress_with_gdcm(folder.write("a", slice.file()),
                       bits == 8 ? "1.2.840.10008.1.2.4.50" : "1.2.840.10008.1.2.4.51");
    std::string file = read_file(folder / "a");
    if (bits == 12) file[file.find("\xFF\xC1") + 4] = 12;
    const Values found = values_of(load(folder.write("a", file)));
    // At the best quality, only the transform's rounding is lost.
    ASSERT_EQ(found.size(), expected.size());
    for (size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 2) << bits << " bits";
  }
}
#endif

}  // namespace
}  // namespace inkvis::test
