// Puts a CPU strategy to work on active cells, and on live rays.
#include "inkvis/lab/rivals.hpp"

#include <algorithm>

#include "inkvis/lab/cpu/strategies.hpp"
#include "inkvis/rays/cpu_lister.hpp"
#include "inkvis/rays/pass.hpp"
#include "inkvis/surface/cpu/selector.hpp"

namespace inkvis::lab {
namespace {

using namespace cpu;
using surface::BitPlane;
using surface::CellList;

Producer active_cells(const BitPlane& plane) {
  return {plane.words, surface::tuning::kCpuTileWords, [&plane](uint64_t first, uint32_t count, uint32_t* keep) {
            TileWords found;
            best_stages().find_words(plane, static_cast<uint32_t>(first), count, found);
            std::fill_n(keep, count, 0);
            for (uint32_t i = 0; i < found.count; ++i) keep[found.words[i].index - first] = found.words[i].active;
          }};
}

/// A strategy, with its scratch memory and the flags that it reads if it compacts after the kernel.
struct Rival {
  Device& device;
  const Strategy& strategy;
  Buffer scratch{device.memory()};
  Buffer flags{device.memory()};

  uint64_t prepare(uint64_t words) {
    const uint64_t bytes = strategy.scratch_bytes(words * 32);
    reserve_scratch(device, scratch, strategy.info.name, bytes);
    if (strategy.info.in_kernel) return bytes;
    flags.reserve_for<uint32_t>(words);
    return bytes + words * sizeof(uint32_t);
  }
};

class RivalSelector final : public Selector {
 public:
  explicit RivalSelector(Rival rival) : rival_(std::move(rival)) {}

  uint64_t prepare(const BitPlane& plane) override { return rival_.prepare(plane.words); }

  SinglePass::Counts count(const BitPlane& plane) override {
    return sweep_words(plane, Ordering::kept, {.flags = rival_.flags.as<uint32_t>()});
  }

  void list(const BitPlane& plane, const CellList& list, uint64_t cells) override {
    const Strategy& strategy = rival_.strategy;
    strategy.list(
        strategy.info.in_kernel ? active_cells(plane) : Producer::of_flags(rival_.flags.as<uint32_t>(), plane.words),
        {list.cells, list.capacity}, rival_.scratch);
    for_each_task(list, cells, [&](uint64_t task, const surface::CellId* ids, uint32_t size) {
      list.first_triangle[task * kTaskGroups] = best_stages().count_triangles(plane, ids, size);
    });
    uint32_t triangles = 0;
    for (uint64_t group = 0; group * surface::kGroupCells < cells; group += kTaskGroups)
      triangles += std::exchange(list.first_triangle[group], triangles);
  }

 private:
  Rival rival_;
};

class RivalLister final : public rays::Lister {
 public:
  explicit RivalLister(Rival rival) : rival_(std::move(rival)) {}

  uint64_t prepare(uint64_t rays) override { return rival_.prepare(divide_up<uint64_t>(rays, 32)); }

  bool run(const rays::AnyPass& pass) override {
    Producer producer = rays::producer_of(pass);
    if (!rival_.strategy.info.in_kernel) {
      auto* flags = rival_.flags.as<uint32_t>();
      rival_.device.parallel_for(
          producer.words, [&](uint64_t first, uint64_t end) { producer.produce(first, end - first, flags + first); });
      producer = Producer::of_flags(flags, producer.words, producer.names);
    }
    const ItemList list{pass.output.items, pass.context.scene.frame.rays};
    rival_.device.on_threads([&] { *pass.output.count = rival_.strategy.list(producer, list, rival_.scratch); });
    return true;
  }

 private:
  Rival rival_;
};

}  // namespace

std::unique_ptr<surface::Selector> make_cpu_selector(Device& device, std::string_view strategy) {
  return std::make_unique<RivalSelector>(Rival{device, strategy_named(strategy)});
}

std::unique_ptr<rays::Lister> make_cpu_ray_lister(Device& device, std::string_view strategy) {
  return std::make_unique<RivalLister>(Rival{device, strategy_named(strategy)});
}

}  // namespace inkvis::lab
