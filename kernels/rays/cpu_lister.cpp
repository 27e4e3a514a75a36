#include "inkvis/rays/cpu_lister.hpp"

#include <algorithm>

#include "inkvis/rays/pass.hpp"

namespace inkvis::rays {
namespace {

class InkLister final : public Lister {
 public:
  InkLister(Device& device, Ordering ordering) : device_(device), ordering_(ordering) {}

  uint64_t prepare(uint64_t /*rays*/) override { return 0; }

  bool run(const AnyPass& pass) override {
    const cpu::ItemList list{pass.output.items, pass.context.scene.frame.rays};
    device_.on_threads([&] { *pass.output.count = cpu::list_by_ink(producer_of(pass), list, ordering_); });
    return true;
  }

 private:
  Device& device_;
  Ordering ordering_;
};

}  // namespace

cpu::Producer producer_of(const AnyPass& any) {
  constexpr uint32_t kTileWords = 16;
  cpu::Producer producer{divide_up<uint64_t>(any.context.slots(), 32), kTileWords, {}, any.context.input.items};
  any.visit([&](const auto& pass) {
    producer.produce = [pass](uint64_t first, uint32_t count, uint32_t* keep) {
      std::fill_n(keep, count, 0);
      const uint64_t end = std::min(pass.slots(), (first + count) * 32);
      for (uint64_t slot = first * 32; slot < end; ++slot) keep[slot / 32 - first] |= pass(slot) << slot % 32;
    };
  });
  return producer;
}

std::unique_ptr<Lister> make_cpu_ink_lister(Device& device, Ordering ordering) {
  return std::make_unique<InkLister>(device, ordering);
}

}  // namespace inkvis::rays
