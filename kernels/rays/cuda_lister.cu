// Lists a GPU's live rays in the kernel that traces them.
#include "inkvis/compaction/ink_list.cuh"
#include "inkvis/rays/lister.hpp"
#include "inkvis/rays/pass.hpp"

namespace inkvis::rays {
namespace {

template <compaction::Order kOrder>
class InkLister final : public Lister {
 public:
  explicit InkLister(Device& device) : queue_(*device.queue()) {}

  uint64_t prepare(uint64_t rays) override {
    compactor_.reserve(cuda::tiles_for(rays));
    return compactor_.bytes();
  }

  bool run(const AnyPass& any) override {
    const cuda::ItemList list{any.output.items, any.context.scene.frame.rays, any.output.count};
    any.visit([&](const auto& pass) { cuda::list_by_ink<kOrder>(pass, list, queue_, compactor_); });
    return true;
  }

 private:
  cuda::Queue& queue_;
  compaction::Compactor compactor_{1, cuda::check_compactor};
};

}  // namespace

std::unique_ptr<Lister> make_cuda_ink_lister(Device& device, Ordering ordering) {
  if (ordering == Ordering::kept) return std::make_unique<InkLister<compaction::Order::kept>>(device);
  return std::make_unique<InkLister<compaction::Order::within_tile>>(device);
}

}  // namespace inkvis::rays
