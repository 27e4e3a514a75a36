// Promises that hold for the phantom however it is stored.
#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "volume/file_source.hpp"
#include "volume/support/phantom.hpp"

namespace inkvis::test {

void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.name; }

namespace {

std::vector<Sample> all_samples() {
  std::vector<Sample> samples;
  add_handwritten_samples(samples);
  add_dicom_samples(samples);
#if INKVIS_TEST_HAS_VTK
  add_vtk_samples(samples);
#endif
#if INKVIS_TEST_HAS_HDF5
  add_hdf_samples(samples);
#endif
#if INKVIS_TEST_HAS_PICTURES
  add_picture_samples(samples);
#endif
  return samples;
}

Int3 index_of(size_t i, Extent extent) {
  const int n = static_cast<int>(i);
  return {n % extent.x, n / extent.x % extent.y, n / extent.x / extent.y};
}

size_t offset_of(Int3 at, Extent extent) { return (at.z * extent.y + at.y) * extent.x + at.x; }

/// The vertices of the surface: where the level crosses the grid's edges, in LPS.
std::vector<Double3> crossings(const Grid& grid) {
  const Geometry geometry = grid.geometry.in_space(Space::lps);
  std::vector<Double3> points;
  for (size_t i = 0; i < grid.values.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      Int3 next = index_of(i, grid.extent);
      if (++next[axis] == grid.extent[axis]) continue;
      const double from = grid.values[i], to = grid.values[offset_of(next, grid.extent)];
      if ((from >= kPhantomLevel) == (to >= kPhantomLevel)) continue;
      Double3 index = next.as<double>();
      index[axis] -= (to - kPhantomLevel) / (to - from);
      points.push_back(geometry.to_world(index));
    }
  }
  return points;
}

Grid grid_of(const HostVolume& volume) { return {volume.info.extent, values_of(volume), volume.info.geometry}; }

class EveryFormat : public testing::TestWithParam<Sample> {
 protected:
  /// Loads with each file in turn changed by `damage`, `rounds` times, and gives `check` the volume or the error.
  void load_damaged(int rounds, const std::function<void(std::string&, int round)>& damage,
                    const std::function<void(const HostVolume*, const Error*)>& check) {
    const auto names = folder.files();
    testing::internal::CaptureStderr();
    for (int round = 0; round < rounds; ++round) {
      const std::string& name = names[round % names.size()];
      const std::string whole = read_file(folder / name);
      std::string damaged = whole;
      damage(damaged, round);
      folder.write(name, damaged);
      SCOPED_TRACE(name + ", round " + std::to_string(round) + ", " + std::to_string(damaged.size()) + " bytes");
      try {
        const HostVolume volume = load(path, options);
        check(&volume, nullptr);
      } catch (const Error& error) {
        check(nullptr, &error);
      }
      folder.write(name, whole);
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "a library wrote to the console";
  }

  Folder folder;
  std::string path = GetParam().write(folder);
  LoadOptions options = GetParam().options;
  std::mt19937 random{1};
};

TEST_P(EveryFormat, GivesTheSameSurfaceInTheWorld) {
  const auto expected = crossings(phantom());
  const auto found = crossings(grid_of(load(path, options)));
  ASSERT_GT(expected.size(), 200U);
  ASSERT_EQ(found.size(), expected.size());
  for (const Double3 point : expected) {
    ASSERT_TRUE(std::any_of(found.begin(), found.end(), [&](Double3 other) { return length(other - point) < 1e-5; }))
        << "nothing lies at " << text_of(list_of(point));
  }
}

TEST_P(EveryFormat, CropsAndBinsLikeAPlainLoop) {
  const Grid whole = grid_of(load(path, options));
  const Box box{{1, 2, 1}, whole.extent - Int3{2, 1, 1}};
  options.crop = {box.low, box.high + Int3{0, 5, 5}};
  for (const int bin : {1, 2}) {
    options.bin = bin;
    const HostVolume volume = load(path, options);
    const Grid part = grid_of(volume);
    ASSERT_EQ(part.extent, box.extent() / bin);
    EXPECT_EQ(describe(path, options).extent, part.extent);
    EXPECT_EQ(describe(path, options).type, volume.info.type);
    const double rounding = bin > 1 && is_integer(volume.info.type) ? 0.5 : 0;
    const Extent block{bin, bin, bin};
    for (size_t i = 0; i < part.values.size(); ++i) {
      double mean = 0;
      Double3 centre;
      for (size_t k = 0; k < sample_count(block); ++k) {
        const Int3 at = box.low + index_of(i, part.extent) * bin + index_of(k, block);
        mean += whole.values[offset_of(at, whole.extent)] / (bin * bin * bin);
        centre = centre + whole.geometry.to_world(at.as<double>()) / (bin * bin * bin);
      }
      ASSERT_NEAR(part.values[i], mean, rounding) << "bin " << bin << ", sample " << i;
      ASSERT_LT(length(part.geometry.to_world(index_of(i, part.extent).as<double>()) - centre), 1e-9);
    }
  }
}

TEST_P(EveryFormat, ReadsTheSameInLayersAndOnASecondPass) {
  const HostVolume whole = load(path, options);
  const int layers = whole.info.extent.z;
  const size_t layer_bytes = whole.view().bytes() / layers;
  Progress progress;
  const SharedSource source = open_file_source(path, options, progress);
  const std::unique_ptr<RegionReader> reader = source->open(region_of(options), progress);
  for (const int step : {1, 4}) {
    std::vector<std::byte> bytes(whole.view().bytes());
    for (int z = 0; z < layers; z += step) reader->read(z, std::min(step, layers - z), &bytes[z * layer_bytes]);
    EXPECT_TRUE(std::equal(bytes.begin(), bytes.end(), whole.samples.data())) << step;
  }
}

TEST_P(EveryFormat, NeverPadsAFileThatIsCutShort) {
  // A cut may remove only what is not needed, such as closing tags; or, in a legacy file, whole later arrays.
  const HostVolume whole = load(path, options);
  options.array = whole.info.arrays[whole.info.array].name;
  int refusals = 0;
  load_damaged(
      120,
      [&](std::string& bytes, int round) {
        bytes.resize(round % 5 == 0 ? bytes.size() - 1 - round / 15 : random() % bytes.size());
      },
      [&](const HostVolume* volume, const Error* error) {
        if (volume != nullptr) {
          EXPECT_TRUE(values_of(*volume) == values_of(whole));
        } else {
          const std::string message = error->what();
          EXPECT_NE(message.find(folder.path()), std::string::npos) << message;
          refusals += message.find("truncated") != std::string::npos ? 1 : 0;
        }
      });
  EXPECT_GT(refusals, 60);
}

TEST_P(EveryFormat, SurvivesMutations) {
  // HDF5 trusts its own structures, so there only the samples, at the end of the file, are changed.
  const bool is_hdf = path.ends_with(".vtkhdf");
  load_damaged(
      150,
      [&](std::string& bytes, int round) {
        const size_t span = std::min<size_t>(bytes.size(), round % 3 == 0 && !is_hdf ? SIZE_MAX : 600);
        for (int change = 0; change <= round % 4; ++change) {
          const size_t at = random() % span;
          bytes[is_hdf || round % 3 == 1 ? bytes.size() - 1 - at : at] =
              static_cast<char>(round % 2 == 0 ? random() : "\0\xFF-9 "[random() % 5]);
        }
      },
      [&](const HostVolume* volume, const Error* error) {
        if (volume != nullptr) {
          EXPECT_GE(volume->samples.size(), volume->view().bytes());
          EXPECT_TRUE(std::isnormal(volume->info.geometry.axes.determinant()));
        } else if (const auto* advised = dynamic_cast<const NeedsOptions*>(error)) {
          EXPECT_FALSE(advised->advice().at(0).options.empty()) << "no next step for: " << error->what();
        } else {
          const std::string message = error->what();
          EXPECT_NE(message.find("; "), std::string::npos) << "no next step in: " << message;
        }
      });
}

INSTANTIATE_TEST_SUITE_P(Volume, EveryFormat, testing::ValuesIn(all_samples()), testing::PrintToStringParamName());

TEST(Threads, LoadEveryFormatAtOnce) {
  for (const Sample& sample : all_samples()) {
    const Folder folder;
    const std::string path = sample.write(folder);
    std::vector<double> values[3];
    Progress progress;
    const SharedSource source = open_file_source(path, sample.options, progress);
    {
      std::vector<std::jthread> threads;
      threads.emplace_back([&] { values[0] = values_of(load(path, sample.options)); });
      for (const int i : {1, 2})
        threads.emplace_back(
            [&, i] { values[i] = values_of(source->open(region_of(sample.options), progress)->read_all()); });
    }
    EXPECT_TRUE(!values[0].empty() && values[0] == values[1] && values[0] == values[2]) << sample.name;
  }
}

}  // namespace
}  // namespace inkvis::test
