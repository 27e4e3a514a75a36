// The CPU back end: TBB's threads and Highway's vectors.
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "inkvis/backend/backend.hpp"
#include "inkvis/compaction/cpu/radix_sort.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "inkvis/rays/pass.hpp"
#include "inkvis/surface/cpu/extractor.hpp"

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

template <class Pass>
Producer ray_producer(const Pass& pass) {
  constexpr uint32_t kTileWords = 16;
  return {divide_up<uint64_t>(pass.slots(), 32), kTileWords, [pass](uint64_t first, uint32_t count, uint32_t* keep) {
            std::fill_n(keep, count, 0);
            const uint64_t end = std::min(pass.slots(), (first + count) * 32);
            for (uint64_t slot = first * 32; slot < end; ++slot) keep[slot / 32 - first] |= pass(slot) << slot % 32;
          }};
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, tbb::task_arena::priority priority)
      : arena_(threads > 0 ? threads : tbb::task_arena::automatic, 1, priority) {
    const int count = arena_.max_concurrency();
    device_.backend = "cpu";
    device_.name = processor_name() + ", " + std::to_string(count) + (count == 1 ? " thread, " : " threads, ") +
                   best_stages().instruction_set;
    device_.memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  }

  const DeviceInfo& device() const override { return device_; }

  std::unique_ptr<Backend> sibling() const override {
    return std::make_unique<CpuBackend>(arena_.max_concurrency(), tbb::task_arena::priority::low);
  }

  void enter_thread() const override {}

  const Memory& memory() const override { return host_memory(); }
  const Memory& staging_memory() const override { return host_memory(); }
  uint64_t available_bytes() const override { return available_host_bytes(); }

  void start_copy(void* to, const void* from, size_t bytes) override {
    for_each_piece(bytes, [&](size_t start, size_t size) {
      std::memcpy(static_cast<std::byte*>(to) + start, static_cast<const std::byte*>(from) + start, size);
    });
  }

  void fill(void* data, uint8_t byte, size_t bytes) override {
    for_each_piece(bytes,
                   [&](size_t start, size_t size) { std::memset(static_cast<std::byte*>(data) + start, byte, size); });
  }

  void wait() override {}

  double milliseconds(const std::function<void()>& work) override {
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
  }

  std::vector<StrategyInfo> strategies() const override {
    std::vector<StrategyInfo> infos;
    for (const Strategy& strategy : cpu::strategies()) infos.push_back(strategy.info);
    return infos;
  }

  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) override {
    surface::require_aligned(volume);
    return arena_.execute([&] { return extractor_.extract(volume, request, target); });
  }

  uint64_t prepare_rays(uint64_t rays, std::string_view strategy) override {
    strategy_named(strategy).reserve_scratch(strategy_scratch_, rays);
    return strategy_named(strategy).scratch_bytes(rays) + rays / 8;
  }

  bool compact_rays(const rays::AnyPass& any, std::string_view name) override {
    const Strategy& strategy = strategy_named(name);
    Producer producer;
    any.visit([&](const auto& pass) { producer = ray_producer(pass); });
    if (!strategy.info.in_kernel) {
      auto* flags = temporary_.reserve_for<uint32_t>(producer.words);
      parallel_for(producer.words,
                   [&](uint64_t first, uint64_t end) { producer.produce(first, end - first, flags + first); });
      producer = Producer::of_flags(flags, producer.words);
    }
    producer.names = any.context.input.items;
    const ItemList list{any.output.items, any.context.scene.frame.rays};
    *any.output.count = arena_.execute([&] { return strategy.list(producer, list, strategy_scratch_); });
    return true;
  }

  const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) override {
    arena_.execute([&] { radix_sort(keys, values, count); });
    return values;
  }

  int launches() const override { return 0; }
  cuda::Queue* queue() override { return nullptr; }
  Buffer& temporary() override { return temporary_; }

  void parallel_for(uint64_t count, const std::function<void(uint64_t, uint64_t)>& body) override {
    arena_.execute([&] {
      tbb::parallel_for(tbb::blocked_range<uint64_t>(0, count),
                        [&](const auto& range) { body(range.begin(), range.end()); });
    });
  }

 private:
  template <class Body>
  void for_each_piece(size_t bytes, Body body) {
    constexpr size_t kPiece = size_t{256} << 10;
    parallel_for(divide_up(bytes, kPiece), [&](uint64_t first, uint64_t end) {
      body(first * kPiece, std::min(end * kPiece, bytes) - first * kPiece);
    });
  }

  tbb::task_arena arena_;
  DeviceInfo device_;
  Buffer temporary_;
  Buffer strategy_scratch_;
  Extractor extractor_{strategy_scratch_};
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<cpu::CpuBackend>(threads, tbb::task_arena::priority::normal);
}

}  // namespace inkvis
