// How the images of one DICOM series make time steps, and what else may lie among them.
#include <random>

#include "volume/support/dicom_writer.hpp"
#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

constexpr uint32_t kPosition = 0x00200032, kInstance = 0x00200013, kAcquisition = 0x00200012, kTemporal = 0x00200100,
                   kThickness = 0x00180050, kFrames = 0x00280008, kClass = 0x00080016, kPixels = 0x7FE00010;

struct Place {
  int step, z;
};

using Change = std::function<void(DataSet&, Place)>;

class DicomSteps : public testing::Test {
 protected:
  /// One pixel, of 100 * step + z, in slices 2 mm apart.
  static DataSet image(Place at) {
    return dicom_slice({{1, 1, 1}, {100.0 * at.step + at.z}}, 0)
        .decimals(kPosition, {0, 0, 2.0 * at.z})
        .decimals(kThickness, {2});
  }

  static std::vector<Place> grid(int steps, int slices) {
    std::vector<Place> places(steps * slices);
    for (int i = 0; i < steps * slices; ++i) places[i] = {i / slices, i % slices};
    return places;
  }

  /// Files and instance numbers run in the order given. Returns the series' own folder.
  std::string write(const std::vector<Place>& places, const Change& change = {}) {
    const std::string name = "S" + std::to_string(++series_);
    for (size_t i = 0; i < places.size(); ++i) {
      DataSet set = image(places[i]).decimals(kInstance, {static_cast<double>(i + 1)});
      set.text(0x00080018, "UI", "1.2." + std::to_string(i));
      if (change) change(set, places[i]);
      folder.write(name + "/IM" + std::to_string(i), set.file());
    }
    return folder / name;
  }

  /// That each step holds exactly its own images among `places`, each where it lies.
  static void expect_steps(const std::string& path, const std::vector<Place>& places, int steps) {
    ASSERT_EQ(describe(path).times.size(), steps);
    for (int step = 0; step < steps; ++step) {
      Values expected;
      for (const Place at : places) {
        if (at.step == step) expected.push_back(100 * step + at.z);
      }
      std::ranges::sort(expected);
      const HostVolume volume = load(path, {.time = step});
      expect_values(values_of(volume), expected);
      for (int i = 0; i < volume.info.extent.z && values_of(volume) == expected; ++i)
        EXPECT_NEAR(position_of(volume, {0, 0, 1.0 * i})[2], 2 * (expected[i] - 100 * step), 0.35);
    }
  }

  Folder folder;

 private:
  int series_ = 0;
};

const std::pair<const char*, Change> kStepKeys[] = {
    {"temporal position", [](DataSet& set, Place at) { set.decimals(kTemporal, {at.step + 1.0}); }},
    {"echo", [](DataSet& set, Place at) { set.decimals(0x00180086, {at.step + 1.0}); }},
    {"trigger time", [](DataSet& set, Place at) { set.decimals(0x00181060, {40.0 * at.step}); }},
    {"trigger time by slice", [](DataSet& set, Place at) { set.decimals(0x00181060, {at.step * (40.0 + at.z % 3)}); }},
    {"b-value", [](DataSet& set, Place at) { set.binary<double>(0x00189087, "FD", {500.0 * at.step}); }},
    {"frame reference time", [](DataSet& set, Place at) { set.decimals(0x00541300, {3e4 * at.step}); }},
    {"acquisition number", [](DataSet& set, Place at) { set.decimals(kAcquisition, {at.step + 1.0}); }},
    {"acquisition time over midnight",
     [](DataSet& set, Place at) {
       set.text(0x00080022, "DA", at.step == 0 ? "20200131" : "20200201");
       set.text(0x00080032, "TM",
                std::string(at.step == 0   ? "2359"
                            : at.step == 1 ? "0000"
                                           : "0001") +
                    "0" + std::to_string(at.z) + ".25");
     }},
};

TEST_F(DicomSteps, AreToldApartByEachKeyWhateverTheInstanceNumbersAndWhicheverImageIsMissing) {
  std::mt19937 random(1);
  for (const auto& [name, key] : kStepKeys) {
    for (int missing = 0; missing < 3; ++missing) {
      SCOPED_TRACE(name + std::to_string(missing));
      std::vector<Place> places = grid(3, 6);
      std::ranges::shuffle(places, random);
      places.resize(places.size() - missing);
      expect_steps(write(places, key), places, 3);
    }
  }
}

TEST_F(DicomSteps, ByInstanceNumberAloneAreNeverFilledFromAnother) {
  const Change by_step = [](DataSet& set, Place at) { set.decimals(kInstance, {1.0 + 5 * at.step + at.z}); };
  const Change by_slice = [](DataSet& set, Place at) { set.decimals(kInstance, {1.0 + at.step + 3 * at.z}); };
  for (int missing = 0; missing < 15; ++missing) {
    std::vector<Place> places = grid(3, 5);
    places.erase(places.begin() + missing);
    for (const Change& numbering : {by_step, by_slice}) expect_steps(write(places, numbering), places, 3);
  }
}

TEST_F(DicomSteps, ThatLackAnImageAndDoNotSayWhichAreRefused) {
  std::vector<Place> places = grid(2, 5);
  places.erase(places.begin() + 2);
  const std::string path =
      write(places, [](DataSet& set, Place at) { set.decimals(kInstance, {at.z == 2 ? 50.0 : 100.0 * at.step}); });
  expect_within(refusal(path), "do not say which time step");
}

/// An Acquisition Time, that many seconds after midnight.
DataSet& set_time(DataSet& set, double seconds) {
  const auto whole = static_cast<int>(seconds) % 86400;
  const std::string digits = std::to_string(1000000 + whole / 3600 * 10000 + whole / 60 % 60 * 100 + whole % 60);
  return set.text(0x00080032, "TM", digits.substr(1) + std::to_string(std::fmod(seconds, 1)).substr(1));
}

TEST_F(DicomSteps, OfInterleavedSlicesAreNeverFilledFromAnother) {
  for (int missing = 0; missing < 24; ++missing) {
    std::vector<Place> places = grid(3, 8);
    places.erase(places.begin() + missing);
    std::ranges::shuffle(places, std::mt19937(missing));
    const Change timed = [](DataSet& set, Place at) {
      const int turn = at.z / 2 + at.z % 2 * 4;
      set_time(set, 36000 + 2 * at.step + turn / 4.0);
    };
    expect_steps(write(places, timed), places, 3);
  }
}

TEST_F(DicomSteps, ArePartedByPausesWhenEachLacksAnImageOrOneIsCutShort) {
  const Change timed = [](DataSet& set, Place at) { set_time(set, 36000 + 30 * at.step + at.z); };
  const std::vector<Place> both_short{{0, 0}, {0, 2}, {0, 3}, {1, 0}, {1, 1}, {1, 3}};
  expect_steps(write(both_short, timed), both_short, 2);
  std::vector<Place> aborted = grid(3, 6);
  aborted.resize(14);
  expect_steps(write(aborted, timed), aborted, 3);
  const Change table_runs = [](DataSet& set, Place at) {
    set_time(set, 36000 + 30 * at.step).decimals(kPosition, {0, 0, 2.0 * (at.z + 5 * at.step)});
  };
  EXPECT_EQ(describe(write(grid(2, 6), table_runs)).extent.z, 11);
}

TEST_F(DicomSteps, KeepTheirOrderOverMidnightAndDespiteTriggerJitterOrDrift) {
  const Change gated = [](DataSet& set, Place at) {
    set_time(set, 86398 + at.step + at.z / 8.0).decimals(0x00181060, {100.0 * at.z + at.step * 3 % 5});
  };
  expect_steps(write(grid(4, 3), gated), grid(4, 3), 4);
  const Change drifting = [](DataSet& set, Place at) {
    set.decimals(kTemporal, {at.step + 1.0}).decimals(kPosition, {0, 0, 2 * at.z + 0.5 * at.step});
  };
  expect_values(values_of(load(write(grid(3, 3), drifting), {.time = 1})), {100, 101, 102});
}

TEST_F(DicomSteps, KeepTheOrderOfTimeWhereBValuesRecur) {
  std::vector<Place> places = grid(4, 4);
  std::ranges::shuffle(places, std::mt19937(2));
  expect_steps(write(places,
                     [](DataSet& set, Place at) {
                       set.binary<double>(0x00189087, "FD", {at.step % 2 == 0 ? 1000.0 : 0})
                           .text(0x00080032, "TM", "12000" + std::to_string(at.step) + "." + std::to_string(at.z));
                     }),
               places, 4);
}

TEST_F(DicomSteps, MayJitterButCloseSlicesStayApart) {
  for (const double jitter : {0.002, 0.15}) {
    const Change shaken = [&](DataSet& set, Place at) { set.decimals(kPosition, {0, 0, 2 * at.z + jitter * at.step}); };
    expect_steps(write(grid(3, 4), shaken), grid(3, 4), 3);
  }
  const Change overlapping = [](DataSet& set, Place at) {
    set.decimals(kPosition, {0, 0, 0.3 * at.z}).decimals(kThickness, {5});
  };
  expect_values(values_of(load(write(grid(1, 6), overlapping))), counting(6));
}

TEST_F(DicomSteps, OfAnEnhancedFileFollowItsDimensionIndices) {
  std::vector<Place> places = grid(3, 4);
  std::ranges::shuffle(places, std::mt19937(3));
  std::vector<DataSet> frames;
  Values pixels;
  for (const Place at : places) {
    frames.push_back(
        DataSet()
            .sequence(0x00209111, {DataSet().binary<uint32_t>(0x00209157, "UL", {1, at.z + 1.0, at.step + 1.0})})
            .sequence(0x00209113, {DataSet().decimals(kPosition, {0, 0, 2.0 * at.z})}));
    pixels.push_back(100 * at.step + at.z);
  }
  DataSet set = image({}).erase(kPosition).decimals(kFrames, {12}).sequence(0x52009230, frames).pixels(pixels);
  expect_steps(folder.write("a", set.text(0x00080008, "CS", "ORIGINAL\\PRIMARY\\MOSAIC").file()), places, 3);
}

TEST_F(DicomSteps, OfGatedSpectAreItsTimeSlots) {
  DataSet set = image({}).decimals(kFrames, {6}).pixels({0, 100, 1, 101, 2, 102});
  set.words(0x00540070, {1, 2, 1, 2, 1, 2}).words(0x00540080, {1, 1, 2, 2, 3, 3});
  expect_steps(folder.write("a", set.file()), grid(2, 3), 2);
}

TEST_F(DicomSteps, AreNotMadeOfTableRunsThatOverlapOrOfCopies) {
  for (const double shift : {0.0, 0.7}) {
    std::vector<Place> places = grid(1, 6);
    for (int z = 4; z < 10; ++z) places.push_back({1, z});
    const HostVolume runs = load(write(places, [&](DataSet& set, Place at) {
      set.decimals(kAcquisition, {at.step + 1.0}).decimals(kPosition, {0, 0, 2 * at.z - shift * at.step});
    }));
    expect_values(values_of(runs), {0, 1, 2, 3, 4, 5, 106, 107, 108, 109});
    expect_within(notes_of(runs), "Left out 2 images");
  }
  expect_steps(write({{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 1}, {0, 2}}), grid(1, 4), 1);
}

TEST_F(DicomSteps, AreNotMadeOfAcquisitionsThatInterleaveOrCoverOtherRanges) {
  const Change odd_and_even = [](DataSet& set, Place at) { set.decimals(kAcquisition, {at.z % 2 + 1.0}); };
  for (const int slices : {4, 12})
    expect_values(values_of(load(write(grid(1, slices), odd_and_even))), counting(slices));
  std::vector<Place> places = grid(1, 12);
  for (int z = 3; z < 7; ++z) places.push_back({1, z});
  const std::string phases = write(places, [](DataSet& set, Place at) { set.decimals(kAcquisition, {at.step + 1.0}); });
  expect_values(values_of(load(phases)), counting(12));
  expect_values(values_of(load(phases, {.series = "1.2"})), {103, 104, 105, 106});
}

TEST_F(DicomSteps, SliceLocationsPlaceFramesThatShareAPosition) {
  const HostVolume copied = load(write(grid(1, 3), [](DataSet& set, Place at) {
    set.decimals(kPosition, {0, 0, 10}).decimals(0x00201041, {-10 - 3.0 * at.z});
  }));
  expect_values(values_of(copied), {0, 1, 2});
  expect_values(position_of(copied, {0, 0, 2}), {0, 0, 16});
  DataSet set = image({0, 5}).decimals(kFrames, {3}).pixels({1, 2, 3}).decimals(0x00182005, {10, 7, 1});
  const HostVolume listed = load(folder.write("a", set.file()));
  expect_values(values_of(listed), {3, 2, 1});
  expect_values(position_of(listed, {0, 0, 1}), {0, 0, 7});
}

TEST_F(DicomSteps, FramesThatASegmentationLeavesOutAreEmpty) {
  const auto segmentation = [&](const Values& heights, double thickness) {
    std::vector<DataSet> frames;
    for (const double z : heights)
      frames.push_back(DataSet().sequence(0x00209113, {DataSet().decimals(kPosition, {0, 0, z})}));
    DataSet set = image({}).erase(kPosition).text(0x00080060, "CS", "SEG").decimals(kThickness, {thickness});
    set.decimals(kFrames, {static_cast<double>(heights.size())}).sequence(0x52009230, frames);
    return load(folder.write("a", set.pixels(Values(heights.size(), 1)).file()));
  };
  const HostVolume two = segmentation({10, 4}, 2);
  expect_values(values_of(two), {0, 1, 0, 0, 1, 0});
  expect_values(position_of(two, {0, 0, 0}), {0, 0, 2});
  expect_values(values_of(segmentation({0, 2, 4, 10}, 1)), {0, 1, 1, 1, 0, 0, 1, 0});
  expect_values(values_of(segmentation({7}, 2)), {0, 1, 0});
}

TEST_F(DicomSteps, ObjectsWithoutPixelsAndMasksAreLeftOutButACutSliceIsNot) {
  const std::string path = write(grid(1, 3));
  folder.write("S1/XX", image({}).erase(kPixels).text(kClass, "UI", "1.2.840.10008.5.1.4.1.1.66").file());
  for (const char* name : {"S1/mask1.npy", "S1/mask2.npy"}) folder.write(name, npy_header("|u1", "2, 1, 1") + "\1\1");
  expect_values(values_of(load(path)), {0, 1, 2});
  expect_within(notes_of(load(path)), "left out the 2 files named like 'mask1.npy'");
  folder.write("S1/IM3", image({0, 3}).erase(kPixels).file());
  expect_within(refusal(path), "IM3: it holds no pixels");
}

TEST_F(DicomSteps, AreFoundInAFolderThatStartsWithADotButNotInTheTrash) {
  for (int z = 0; z < 5; ++z) {
    const std::string name = (z < 3 ? ".6mm bone/IM" : ".Trash-1000/IM") + std::to_string(z);
    folder.write(name, image({0, z}).file());
  }
  expect_values(values_of(load(folder.path())), {0, 1, 2});
}

TEST_F(DicomSteps, DeclaredPaddingIsKeptInRescaledUnits) {
  const Interval padding =
      describe(write(grid(1, 2), [](DataSet& set, Place) {
        set.words(0x00280120, {-2000}, "SS").words(0x00280121, {-1990}, "SS").decimals(0x00281052, {-1024});
      })).padding.value();
  expect_values({padding.low, padding.high}, {-3024.5, -3013.5});
}

#if INKVIS_TEST_HAS_GDCM && INKVIS_HAS_OPENJPEG
TEST_F(DicomSteps, AJpeg2000StreamOutranksBitsStored) {
  Grid deep = phantom();
  for (double& value : deep.values) value *= 200;
  compress_with_gdcm(folder.write("a", dicom_slice(deep, 2).words(0x00280103, {0}).file()), "1.2.840.10008.1.2.4.90");
  std::string file = read_file(folder / "a");
  for (const auto& [element, bits] : {std::pair(0x101, 12), {0x102, 11}})
    file[file.find(bytes_of<uint16_t>({0x28, 1.0 * element}) + "US") + 8] = static_cast<char>(bits);
  expect_values(values_of(load(folder.write("a", file))), deep.slice(2));
}
#endif

}  // namespace
}  // namespace inkvis::test
