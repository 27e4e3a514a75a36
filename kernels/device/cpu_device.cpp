// The CPU as a device, on TBB's threads.
#include <hwy/targets.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "inkvis/compaction/cpu/radix_sort.hpp"
#include "inkvis/core/portable.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {
namespace cpu {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

DeviceInfo describe_processor(int threads) {
  // Asking takes as long as extracting a small surface, so it is done once.
  static const std::string name = processor_name();
  static const std::string vectors = hwy::TargetName(hwy::SupportedAndGeneratedTargets()[0]);
  static const auto cache_bytes = static_cast<uint64_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
  return {.backend = "cpu",
          .name = name + ", " + std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") + vectors,
          .memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
          .cache_bytes = cache_bytes};
}

class CpuDevice final : public Device {
 public:
  CpuDevice(DeviceInfo info, int threads, tbb::task_arena::priority priority, std::shared_ptr<MemoryBudget> budget)
      : Device(std::move(info), host_memory(), std::move(budget)), arena_(threads, 1, priority) {}

  std::unique_ptr<Device> sibling() const override {
    return std::make_unique<CpuDevice>(info(), arena_.max_concurrency(), tbb::task_arena::priority::low,
                                       budget().shared_from_this());
  }

  void enter_thread() const override {}

  const Memory& staging_memory() const override { return host_memory(); }
  uint64_t free_bytes() const override { return available_host_bytes(); }

  void start_copy(void* to, const void* from, size_t bytes) override {
    for_each_part(bytes, [&](size_t start, size_t size) {
      std::memcpy(static_cast<std::byte*>(to) + start, static_cast<const std::byte*>(from) + start, size);
    });
  }

  void fill(void* data, uint8_t byte, size_t bytes) override {
    for_each_part(bytes,
                  [&](size_t start, size_t size) { std::memset(static_cast<std::byte*>(data) + start, byte, size); });
  }

  void wait() override {}

  double milliseconds(const std::function<void()>& work) override {
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
  }

  const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) override {
    arena_.execute([&] { radix_sort(keys, values, count); });
    return values;
  }

  void on_threads(const std::function<void()>& work) override { arena_.execute(work); }

  void parallel_for(uint64_t count, const RangeBody& body) override {
    arena_.execute([&] {
      tbb::parallel_for(tbb::blocked_range<uint64_t>(0, count),
                        [&](const auto& range) { body(range.begin(), range.end()); });
    });
  }

  void parallel_for_by_thread(uint64_t count, const std::function<RangeBody(uint64_t)>& make_body) override {
    const uint64_t items = count / arena_.max_concurrency();
    tbb::enumerable_thread_specific<RangeBody> bodies([&] { return make_body(items); });
    parallel_for(count, [&](uint64_t begin, uint64_t end) { bodies.local()(begin, end); });
    // A body may hand in its results as it is destroyed, so that is shared out too.
    parallel_for(bodies.size(), [&](uint64_t begin, uint64_t end) {
      std::fill_n(bodies.begin() + static_cast<ptrdiff_t>(begin), end - begin, nullptr);
    });
  }

 private:
  template <class Body>
  void for_each_part(size_t bytes, Body body) {
    constexpr size_t kPart = size_t{256} << 10;
    parallel_for(divide_up(bytes, kPart), [&](uint64_t first, uint64_t end) {
      body(first * kPart, std::min(end * kPart, bytes) - first * kPart);
    });
  }

  tbb::task_arena arena_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Device> make_cpu_device(int threads, uint64_t memory_limit) {
  const int count = threads > 0 ? threads : tbb::info::default_concurrency();
  return std::make_unique<cpu::CpuDevice>(cpu::describe_processor(count), count, tbb::task_arena::priority::normal,
                                          std::make_shared<MemoryBudget>(memory_limit));
}

}  // namespace inkvis
