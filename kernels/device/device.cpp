#include "inkvis/device/device.hpp"

#include "inkvis/core/error.hpp"
#include "inkvis/core/portable.hpp"

namespace inkvis {
namespace {

Memory counted(Memory memory, MemoryBudget& budget, MemoryBudget::Use use) {
  memory.budget = &budget;
  memory.use = use;
  return memory;
}

}  // namespace

Device::Device(DeviceInfo info, const Memory& memory, std::shared_ptr<MemoryBudget> budget)
    : info_(std::move(info)),
      budget_(std::move(budget)),
      memory_(counted(memory, *budget_, MemoryBudget::Use::data)),
      overhead_memory_(counted(memory, *budget_, MemoryBudget::Use::overhead)),
      temporary_(overhead_memory_) {}

// In the header, the compiler would guess at this one, and compile every loop twice.
void Device::parallel_for(uint64_t count, const RangeBody& body) { body(0, count); }

void Device::parallel_for_by_thread(uint64_t count, const std::function<RangeBody(uint64_t)>& make_body) {
  make_body(count)(0, count);
}

uint64_t Device::available_bytes() const { return lesser(free_bytes(), budget_->left()); }

Buffer Device::adopt(Buffer host) {
  if (!on_gpu()) {
    host.count_against(*budget_);
    return host;
  }
  Buffer result(host.size(), memory());
  copy(result.data(), host.data(), host.size());
  return result;
}

#if !INKVIS_WITH_CUDA
std::vector<DeviceInfo> cuda_devices() {
  throw Error("this build has no CUDA; install the CUDA toolkit (12 or later) and build again");
}

std::unique_ptr<Device> make_cuda_device(int /*ordinal*/, uint64_t /*memory_limit*/, std::optional<void*> /*stream*/) {
  cuda_devices();
  return nullptr;
}
#endif

#if !INKVIS_WITH_CPU
std::unique_ptr<Device> make_cpu_device(int /*threads*/, uint64_t /*memory_limit*/) {
  throw Error("this build has no CPU back end; install TBB and Highway and build again");
}
#endif

}  // namespace inkvis
