// A GPU as a device, with one stream.
#include <cub/version.cuh>
#include <fstream>

#include "inkvis/compaction/radix_sort.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {
namespace cuda {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// The kernel module's release where Linux shows it, and the newest CUDA that the driver supports.
std::string driver_text(int supported) {
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  return release + (release.empty() ? "" : ", ") + "up to CUDA " + version_text(supported);
}

__global__ void nothing() {}

/// Its GPU is current while it is made.
class CudaDevice final : public Device {
 public:
  CudaDevice(const DeviceInfo& info, Queue queue, std::shared_ptr<MemoryBudget> budget)
      : Device(info, device_memory(info.ordinal), std::move(budget)), queue_(std::move(queue)) {}

  std::unique_ptr<Device> sibling() const override {
    enter_thread();
    return std::make_unique<CudaDevice>(info(), Queue(true), budget().shared_from_this());
  }

  void enter_thread() const override { enter_device(info().ordinal); }

  const Memory& staging_memory() const override { return pinned_memory(); }

  uint64_t free_bytes() const override {
    enter_thread();
    return available_device_bytes() + budget().lent();
  }

  void start_copy(void* to, const void* from, size_t bytes) override { queue()->copy(to, from, bytes); }

  void fill(void* data, uint8_t byte, size_t bytes) override {
    check(cudaMemsetAsync(data, byte, bytes, queue()->stream()), "filling memory");
  }

  void wait() override { queue()->wait(); }

  double milliseconds(const std::function<void()>& work) override {
    start_.record(*queue());
    work();
    end_.record(queue_);
    queue_.wait();
    return end_.milliseconds_since(start_);
  }

  const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) override {
    temporary().reserve(RadixSort::scratch_bytes(count, 0));
    return RadixSort{*queue(), temporary().data(), temporary().size()}.pairs(keys, keys + count, values, values + count,
                                                                             count, 0);
  }

  int launches() const override { return queue_.launches(); }
  int host_waits() const override { return queue_.waits(); }

  Queue* queue() override {
    enter_thread();
    return &queue_;
  }

 private:
  Queue queue_;
  Event start_;
  Event end_;
};

}  // namespace
}  // namespace cuda

std::vector<DeviceInfo> cuda_devices() {
  int driver = 0;
  int count = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (driver == 0) throw Error("no NVIDIA driver is installed");
  if (status == cudaErrorInsufficientDriver) {
    throw Error("the NVIDIA driver supports CUDA up to " + cuda::version_text(driver) + ", but this build uses " +
                cuda::version_text(CUDART_VERSION) + "; update the driver, or rebuild with an older toolkit");
  }
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));

  std::vector<DeviceInfo> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    cuda::check(cudaGetDeviceProperties(&properties, ordinal), "listing devices");
    devices.push_back({"cuda", properties.name, properties.totalGlobalMem, ordinal,
                       properties.major * 10 + properties.minor, cuda::driver_text(driver),
                       cuda::version_text(CUDART_VERSION),
                       std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
                           std::to_string(CUB_SUBMINOR_VERSION),
                       static_cast<uint64_t>(properties.l2CacheSize)});
  }
  return devices;
}

std::unique_ptr<Device> make_cuda_device(int ordinal, uint64_t memory_limit, std::optional<void*> stream) {
  const std::vector<DeviceInfo> devices = cuda_devices();
  if (ordinal < 0 || ordinal >= std::ssize(devices)) {
    throw Error("there is no CUDA device " + std::to_string(ordinal) + "; the highest is " +
                std::to_string(devices.size() - 1));
  }
  const DeviceInfo& device = devices[ordinal];
  cuda::enter_device(ordinal);
  cudaFuncAttributes attributes{};
  if (const cudaError_t status = cudaFuncGetAttributes(&attributes, cuda::nothing); status != cudaSuccess) {
    cudaGetLastError();
    constexpr int kOldest = 75;
    const std::string architecture = std::to_string(device.compute_capability);
    throw Error("this build cannot run on the " + device.name + " (" + cudaGetErrorString(status) + "); " +
                (device.compute_capability >= kOldest
                     ? "rebuild with -DCMAKE_CUDA_ARCHITECTURES=" + architecture
                     : "the card is sm_" + architecture + ", and inkvis needs sm_75 (GTX 16, RTX 20) or later"));
  }
  return std::make_unique<cuda::CudaDevice>(device,
                                            stream ? cuda::Queue(static_cast<cudaStream_t>(*stream)) : cuda::Queue(),
                                            std::make_shared<MemoryBudget>(memory_limit));
}

}  // namespace inkvis
