// Options, limits and collections of files, which work alike for every format.
#include <sys/stat.h>

#include <clocale>
#include <fstream>
#include <thread>

#include "volume/file_source.hpp"
#include "volume/kept_headers.hpp"
#include "volume/support/expect.hpp"

namespace inkvis::test {
namespace {

class Loading : public testing::Test {
 protected:
  std::string npy(const std::string& dtype, const std::string& shape, const std::string& data,
                  const std::string& name = "a.npy") {
    return folder.write(name, npy_header(dtype, shape) + data);
  }

  /// Zeros that take no room on disk, and then a 7.
  std::string sparse(const std::string& name, uint64_t size) {
    const std::string path = folder.write(name, "");
    std::filesystem::resize_file(path, size - 1);
    std::ofstream(path, std::ios::app) << '\7';
    return folder / name;
  }

  Folder folder;
};

TEST_F(Loading, ShowsAVectorsMagnitudeUnlessAComponentIsChosen) {
  const std::string path = npy("<i2", "1, 1, 2, 2", bytes_of<int16_t>({3, -4, 5, 12}));
  expect_values(values_of(load(path)), {5, 13});
  expect_within(notes_of(load(path)), "magnitude");
  expect_values(values_of(load(path, {.component = 1})), {-4, 12});
  EXPECT_EQ(load(path, {.component = 1}).info.type, SampleType::int16);
  expect_advice(advice_of_notes(load(path)), Advice::offer(LoadOption::component, "picks one"));
  expect_advice(advice_of_refusal(path, {.component = 2}),
                {Advice::Kind::give, {LoadOption::component}, Advice::Range{0, 1}});
}

TEST_F(Loading, WidensTypesThatKernelsLack) {
  const HostVolume halves = load(npy("<f2", "1, 1, 5", bytes_of<uint16_t>({0x3C00, 0xC100, 0x0001, 0x7BFF, 0xFC00})));
  EXPECT_EQ(halves.info.type, SampleType::float32);
  expect_values(values_of(halves), {1, -2.5, 0x1p-24, 65504, -HUGE_VAL});
  const HostVolume exact = load(npy("<i8", "1, 1, 1", bytes_of<int64_t>({-0x1p60})), kWithSpacing);
  expect_values(values_of(exact), {-0x1p60});
  EXPECT_TRUE(exact.info.notes.empty());
  expect_within(notes_of(load(npy("<u8", "1, 1, 1", std::string(8, '\xFF')))), "rounded");
}

TEST_F(Loading, StatesWhatItAssumesOrLeavesOut) {
  const std::string path = npy("|u1", "1, 2, 5", bytes_of<uint8_t>(counting(10)));
  expect_advice(advice_of_notes(load(path)), Advice::offer(LoadOption::spacing, "sets it"));
  const HostVolume binned = load(path, {.bin = 2});
  expect_values(values_of(binned), {3, 5});
  expect_within(notes_of(binned), "2x2x1 samples are averaged; the last samples");
}

TEST_F(Loading, RefusesOptionsThatDoNotFit) {
  const std::string path = npy("|u1", "2, 2, 2", "12345678");
  EXPECT_EQ(refusal(path, {.array = "density"}), path + ": it has no array 'density'");
  expect_advice(advice_of_refusal(path, {.array = "density"}),
                {.kind = Advice::Kind::give, .options = {LoadOption::array}, .choices = {{"values"}}});
  expect_within(refusal(path, {.time = 1}), "only one time step");
  expect_advice(advice_of_refusal(path, {.time = 1}),
                {.kind = Advice::Kind::leave_out, .options = {LoadOption::time}, .choices = {{"1"}}});
  expect_advice(advice_of_refusal(path, {.series = "2"}), {Advice::Kind::leave_out, {LoadOption::series}});
  expect_advice(advice_of_refusal(path, {.spacing = Double3{1, 0, 1}}),
                {Advice::Kind::give_positive, {LoadOption::spacing}});
  expect_advice(advice_of_refusal(path, {.crop = Box{{2, 0, 0}, {9, 9, 9}}}),
                Advice::give(LoadOption::crop, "indices within that size"));
  expect_advice(advice_of_refusal(path, {.bin = 0}), {Advice::Kind::give_positive, {LoadOption::bin}});
}

TEST_F(Loading, RefusesHugeClaimsBeforeAllocating) {
  expect_within(refusal(npy("<f4", "9000, 9000, 9000", "1234")), "truncated");
  expect_within(refusal(npy("<f4", "1, 1, 2000000", "1234")), "limit");
  expect_within(refusal(npy("<f8", "1000000, 1000000, 1000000", "1234")), "limit");
  expect_within(refusal(folder.write("a.npy.gz", gzipped(npy_header("|u1", "900, 900, 900")))), "holds at most");
}

TEST_F(Loading, NamesWhatIsNotAVolume) {
  expect_within(refusal(folder / "absent.nii"), "no such file");
  expect_within(refusal(folder.path()), "the folder holds no");
  expect_within(refusal(folder.write("a.nii", "")), "empty");
  expect_within(refusal(folder.write("a.mha", "version https://git-lfs.github.com/spec/v1\n")), "git lfs pull");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  expect_within(refusal(folder / "pipe"), "not an ordinary file");
}

TEST_F(Loading, NoticesAWrongChecksum) {
  std::string packed = gzipped(npy_header("|u1", "20, 20, 20") + std::string(8000, 'a'));
  packed[packed.size() - 6] ^= 1;
  expect_within(refusal(folder.write("a.npy.gz", packed)), "corrupt");
}

TEST_F(Loading, CropsTheFarCornerOfAFileLargerThanMemory) {
  const std::string path = sparse("a_8192x8192x8192_uint8.raw", uint64_t{1} << 39);
  EXPECT_EQ(describe(path).extent, (Extent{8192, 8192, 8192}));
  expect_values(values_of(load(path, {.crop = Box{{8190, 8191, 8190}, {9999, 9999, 9999}}})), {0, 0, 0, 7});
}

TEST_F(Loading, SharesSlicesAmongThreadsWithoutMixingThem) {
  const Values values = counting(301 * 299 * 13);
  const std::string data = bytes_of<uint32_t>(values, true);
  expect_values(values_of(load(npy(">u4", "13, 299, 301", data))), values);
  expect_values(values_of(load(npy(">u4", "1, 3887, 301", data))), values);
  expect_values(values_of(load(folder.write("a.gz", gzipped(read_file(folder / "a.npy"))))), values);
}

TEST_F(Loading, ReportsProgressAndStopsWhenCancelled) {
  Progress finished;
  read_whole(npy("|u1", "2, 2, 2", "12345678"), {}, finished);
  EXPECT_EQ(finished.share(), 1);

  const std::string path = sparse("a_8192x8192x8192_uint8.raw", uint64_t{1} << 39);
  Progress progress;
  const std::jthread canceller([&](const std::stop_token& stop) {
    while (progress.share() == 0 && !stop.stop_requested()) std::this_thread::yield();
    progress.cancel();
  });
  EXPECT_THROW(read_whole(path, {.bin = 128}, progress), Cancelled);
  EXPECT_TRUE(progress.share() > 0 && progress.share() < 1);
}

TEST_F(Loading, PlaysNumberedFilesOnlyWhenAsked) {
  for (const double step : {2, 10, 9})
    npy("|u1", "2, 1, 1", bytes_of<uint8_t>({step, step}), "run3_" + text_of({step}) + ".npy");
  const std::string path = folder / "run3_9.npy";
  expect_values(load(path).info.times, {0});
  expect_advice(advice_of_notes(load(path)), Advice::offer(LoadOption::sequence, "plays them as time steps"));
  expect_values(values_of(load(path, {.time = 2, .sequence = true})), {10, 10});
  expect_values(load(folder.path()).info.times, {0, 1, 2});
  expect_advice(advice_of_refusal(path, {.time = 3, .sequence = true}),
                {Advice::Kind::give, {LoadOption::time}, Advice::Range{0, 2}});
}

TEST_F(Loading, RefusesSlicesThatMakeNoStack) {
  npy("|u1", "1, 2", "12", "odd/s1.npy");
  npy("|u1", "2, 1", "12", "odd/s2.npy");
  expect_within(refusal(folder / "odd"), "s2.npy: it is 1x2x1");
  for (const std::string name : {"z1_c1", "z1_c2", "z2_c1", "z2_c2", "z3_c1"})
    npy("|u1", "1, 1", name.substr(1, 1), "two/" + name + ".npy");
  expect_within(refusal(folder / "two"), "more than one axis");
  expect_values(values_of(load(folder / "two/z1_c1.npy", {.sequence = true})), {'1', '2', '3'});
}

TEST_F(Loading, AsksForTheLayoutOfARawFile) {
  const std::string path = folder.write("scan.raw", bytes_of<int16_t>({1, 2, 3, -4}, true));
  EXPECT_THROW(load(path), NeedsRawLayout);
  EXPECT_EQ(advice_of_refusal(path).at(0).options, (std::vector{LoadOption::dims, LoadOption::type}));
  expect_advice(advice_of_refusal(path, {.dims = Extent{2, 2, 1}}),
                {.kind = Advice::Kind::give, .options = {LoadOption::type}, .fitting = {"uint16", "int16"}});
  EXPECT_THROW(load(path, {.dims = Extent{2, 2, 1}, .type = "uint8"}), NeedsRawLayout);
  expect_values(values_of(load(folder.write("v2_2x2x1_int16be.raw.gz", gzipped(read_file(path))))), {1, 2, 3, -4});
}

TEST_F(Loading, IgnoresADecimalCommaLocale) {
  const std::string path = folder.write("a.mha",
                                        "NDims = 2\nDimSize = 2 1\nElementSpacing = 0.5 1\nElementType = MET_FLOAT\n"
                                        "BinaryData = False\nElementDataFile = LOCAL\n1.5 +2.25e1\n");
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new Comma));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");  // Has effect where that locale is installed.
  const HostVolume volume = load(path);
  std::locale::global(before);
  expect_values(values_of(volume), {1.5, 22.5});
  expect_values(position_of(volume, {1, 0, 0}), {0.5, 0, 0});
}

TEST_F(Loading, KeepsAResultUntilAnyOfItsFilesDiffers) {
  const std::string first = folder.write("first", "1"), second = folder.write("second", "2");
  io::KeptResult kept;
  int made = 0;
  const auto get = [&](const std::vector<std::string>& paths) { return *kept.get(paths, {}, [&] { return ++made; }); };
  EXPECT_EQ(get({first, second}), 1);
  EXPECT_EQ(get({first, second}), 1);
  folder.write("second", "longer");
  EXPECT_EQ(get({first, second}), 2);
  EXPECT_EQ(get({first}), 3);
}

TEST_F(Loading, ListsItsExtensions) {
  const auto extensions = known_extensions();
  EXPECT_EQ(std::count(extensions.begin(), extensions.end(), ".nii.gz"), 1);
}

}  // namespace
}  // namespace inkvis::test
