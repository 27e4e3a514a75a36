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

INKVIS_ON_EACH_BACKEND(OutOfMemory);

}  // namespace
}  // namespace inkvis::test
