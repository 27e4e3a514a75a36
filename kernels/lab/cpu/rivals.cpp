// Puts a CPU strategy to work on active cells, on live rays, and on a plain array.
#include "inkvis/lab/rivals.hpp"

#include "inkvis/lab/cpu/strategies.hpp"
#include "inkvis/rays/cpu_lister.hpp"
#include "inkvis/rays/pass.hpp"

namespace inkvis::lab {
namespace {

using namespace cpu;
using surface::BitPlane;
using surface::CellList;

class RivalSelector final : public Selector {
 public:
  RivalSelector(Device& device, const Strategy& strategy) : device_(device), strategy_(strategy) {}

  uint64_t prepare(const BitPlane& plane) override {
    const uint64_t bytes = strategy_.cells->scratch_bytes(plane);
    reserve_scratch(device_, scratch_, strategy_.info.name, bytes);
    return bytes;
  }

  SinglePass::Counts select(const BitPlane& plane, const CellList& list) override {
    return strategy_.cells->select(plane, list, scratch_.data());
  }

 private:
  Device& device_;
  const Strategy& strategy_;
  Buffer scratch_{device_.memory()};
};

class RivalArraySelector final : public ArraySelector {
 public:
  RivalArraySelector(Device& device, const Strategy& strategy) : device_(device), strategy_(strategy) {}

  uint64_t prepare(const AnyArray& /*array*/) override { return 0; }

  uint64_t select(const AnyArray& array) override {
    uint64_t kept = 0;
    device_.on_threads([&] { kept = strategy_.select_array(array); });
    return kept;
  }

 private:
  Device& device_;
  const Strategy& strategy_;
};

class RivalLister final : public rays::Lister {
 public:
  RivalLister(Device& device, const Strategy& strategy) : device_(device), strategy_(strategy) {}

  uint64_t prepare(uint64_t rays) override {
    reserve_scratch(device_, scratch_, strategy_.info.name, strategy_.scratch_bytes(rays));
    if (!strategy_.info.in_kernel) flags_.reserve_for<uint32_t>(divide_up<uint64_t>(rays, 32));
    return scratch_.size() + flags_.size();
  }

  bool run(const rays::AnyPass& pass) override {
    Producer producer = rays::producer_of(pass);
    if (!strategy_.info.in_kernel) {
      auto* flags = flags_.as<uint32_t>();
      device_.parallel_for(producer.words,
                           [&](uint64_t first, uint64_t end) { producer.produce(first, end - first, flags + first); });
      producer = Producer::of_flags(flags, producer.words, producer.names);
    }
    const ItemList list{pass.output.items, pass.context.scene.frame.rays};
    device_.on_threads([&] { *pass.output.count = strategy_.list(producer, list, scratch_.data()); });
    return true;
  }

 private:
  Device& device_;
  const Strategy& strategy_;
  Buffer scratch_{device_.memory()};
  Buffer flags_{device_.memory()};
};

}  // namespace

std::unique_ptr<surface::Selector> make_cpu_selector(Device& device, std::string_view strategy) {
  return std::make_unique<RivalSelector>(device, strategy_named(strategy));
}

std::unique_ptr<ArraySelector> make_cpu_array_selector(Device& device, std::string_view strategy) {
  return std::make_unique<RivalArraySelector>(device, strategy_named(strategy));
}

std::unique_ptr<rays::Lister> make_cpu_ray_lister(Device& device, std::string_view strategy) {
  return std::make_unique<RivalLister>(device, strategy_named(strategy));
}

}  // namespace inkvis::lab
