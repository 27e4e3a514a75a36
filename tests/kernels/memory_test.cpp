#include <unistd.h>

#include "inkvis/analysis/builtin.hpp"
#include "inkvis/core/free_memory.hpp"
#include "kernels/ration.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

namespace fs = std::filesystem;

uint64_t available_with(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::temp_directory_path() / ("inkvis-root-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  fs::create_directories(root / "proc");
  std::ofstream(root / "proc/meminfo") << "MemTotal: 900 kB\nMemAvailable: 100 kB\n";
  const uint64_t bytes = available_host_bytes_under(root);
  fs::remove_all(root);
  return bytes;
}

TEST(FreeMemory, IsTheLeastThatTheSystemAndAnyGroupAboveUsAllow) {
  EXPECT_EQ(available_with({}), 102400);
  EXPECT_EQ(available_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/memory.max", "5000"}}), 5000);
  EXPECT_EQ(available_with({{"proc/self/cgroup", "0::/jobs/7/step"},
                            {"sys/fs/cgroup/jobs/7/step/memory.max", "max"},
                            {"sys/fs/cgroup/jobs/7/memory.max", "9000"},
                            {"sys/fs/cgroup/jobs/7/memory.stat", "anon 1000\nfile 7000"}}),
            8000);
  EXPECT_EQ(available_with({{"proc/self/cgroup", "5:cpu:/other\n4:memory:/job"},
                            {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000"},
                            {"sys/fs/cgroup/memory/job/memory.stat", "total_cache 99\ntotal_rss 500"}}),
            6500);
}

TEST(FreeMemory, IsNotOverdrawnEvenWhereTheSystemWouldAllowIt) {
  EXPECT_THROW(Buffer(available_host_bytes() + (200 << 20)), TooLarge);
}

using OutOfMemory = OnEachBackend;

TEST_P(OutOfMemory, IsReportedByEveryStrategyAndLeavesTheBackEndUsable) {
  if (small_run()) GTEST_SKIP() << "too large for this run";
  const Buffer samples = generate_field(backend(), Field::noise, {256, 256, 256}, SampleType::uint8);
  const VolumeView volume{samples.data(), SampleType::uint8, {256, 256, 256}, {}};
  const MeshSize sparse = extract(backend(), volume, {.level = 254}).report.size;
  const Ration ration(backend(), 200 << 20);
  for (const StrategyInfo& strategy : backend().strategies()) {
    EXPECT_THROW(extract(backend(), volume, {.level = 128, .strategy = strategy.name}), TooLarge) << strategy.name;
    MeshBuffers mesh(backend().memory());
    EXPECT_EQ(backend().extract(volume, {.level = 254}, mesh).size, sparse) << "after " << strategy.name;
  }
}

TEST_F(OnGpu, ReportsEveryAllocationThatFailsAsTooLarge) {
  if (small_run()) GTEST_SKIP() << "too large for this run";
  const Buffer samples = generate_field(backend(), Field::gyroid, {512, 512, 512}, SampleType::uint8);
  const SurfaceRequest request{.level = 128, .cap = true, .strategy = kOrderedStrategy};
  const VolumeView volume{samples.data(), SampleType::uint8, {512, 512, 512}, {}};
  const MeshSize size = extract(backend(), volume, request).report.size;
  // Takes all that there is, in ever smaller blocks, and then gives it back a little at a time.
  std::vector<Buffer> taken;
  const Ration ration(backend(), 300 << 20);
  for (const size_t block : {size_t{2} << 20, size_t{64} << 10, size_t{512}}) {
    EXPECT_THROW(while (true) taken.emplace_back(block, backend().memory()), TooLarge);
  }
  int refusals = 0;
  for (; !taken.empty(); taken.pop_back()) {
    try {
      MeshBuffers mesh(backend().memory());
      ASSERT_EQ(backend().sibling()->extract(volume, request, mesh).size, size);
      break;
    } catch (const TooLarge&) {
      ++refusals;
    }
    while (taken.size() > 1 && taken.back().size() < 2 << 20 && taken.size() % 64 != 0) taken.pop_back();
  }
  EXPECT_GT(refusals, 20);
  EXPECT_FALSE(taken.empty());
}

INKVIS_ON_EACH_BACKEND(OutOfMemory);

}  // namespace
}  // namespace inkvis::test
