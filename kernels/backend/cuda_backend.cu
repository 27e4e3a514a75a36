// The CUDA back end: one device, one stream.
#include <cub/version.cuh>
#include <fstream>

#include "inkvis/backend/backend.hpp"
#include "inkvis/compaction/radix_sort.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/rays/flags.cuh"
#include "inkvis/surface/cuda/extractor.cuh"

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

void check_compactor(cudaError_t status) { check(status, "making room to compact"); }

__global__ void nothing() {}

class CudaBackend final : public Backend {
 public:
  /// `device` is current on this thread.
  CudaBackend(DeviceInfo device, bool background) : device_(std::move(device)), queue_(background) {}

  const DeviceInfo& device() const override { return device_; }

  std::unique_ptr<Backend> sibling() const override {
    enter_thread();
    return std::make_unique<CudaBackend>(device_, true);
  }

  void enter_thread() const override { check(cudaSetDevice(device_.ordinal), "choosing the device"); }

  const Memory& memory() const override { return device_memory(); }
  const Memory& staging_memory() const override { return pinned_memory(); }
  uint64_t available_bytes() const override { return available_device_bytes(); }

  void start_copy(void* to, const void* from, size_t bytes) override { queue_.copy(to, from, bytes); }

  void fill(void* data, uint8_t byte, size_t bytes) override {
    check(cudaMemsetAsync(data, byte, bytes, queue_.stream()), "filling memory");
  }

  void wait() override { queue_.wait(); }

  double milliseconds(const std::function<void()>& work) override {
    start_.record(queue_);
    work();
    end_.record(queue_);
    queue_.wait();
    return end_.milliseconds_since(start_);
  }

  std::vector<StrategyInfo> strategies() const override {
    std::vector<StrategyInfo> infos;
    for (const Strategy& strategy : cuda::strategies()) infos.push_back(strategy.info);
    return infos;
  }

  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) override {
    surface::require_aligned(volume);
    return extractor_.extract(volume, request, target);
  }

  uint64_t prepare_rays(uint64_t rays, std::string_view strategy) override {
    const uint64_t bytes = strategy_named(strategy).kernels->scratch_bytes(rays);
    reserve_strategy_scratch(strategy_scratch_, strategy, bytes);
    compactor_.reserve(tiles_for(rays));
    ray_flags_.reserve(rays / 8);
    return bytes + rays / 8;
  }

  bool compact_rays(const rays::AnyPass& pass, std::string_view name) override {
    const StrategyKernels& strategy = *strategy_named(name).kernels;
    const uint64_t rays = pass.context.scene.frame.rays;
    const ListJob job{queue_, compactor_, strategy_scratch_, {pass.output.items, rays, pass.output.count}};
    if (strategy.list_rays != nullptr) {
      strategy.list_rays(pass, job);
    } else if (strategy.list_flags != nullptr) {
      queue_.clear(ray_flags_.data(), rays / 8);
      flag_rays(pass, ray_flags_.as<uint32_t>(), queue_);
      strategy.list_flags({ray_flags_.as<uint32_t>(), rays / 32}, job);
    } else {
      flag_rays(pass, nullptr, queue_);
    }
    return strategy.list_flags != nullptr;
  }

  const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) override {
    temporary_.reserve(RadixSort::scratch_bytes(count, 0));
    return RadixSort{queue_, temporary_.data(), temporary_.size()}.pairs(keys, keys + count, values, values + count,
                                                                         count, 0);
  }

  int launches() const override { return queue_.launches(); }
  int host_waits() const override { return queue_.waits(); }
  Queue* queue() override { return &queue_; }
  Buffer& temporary() override { return temporary_; }
  void parallel_for(uint64_t count, const std::function<void(uint64_t, uint64_t)>& body) override { body(0, count); }

 private:
  DeviceInfo device_;
  Queue queue_;
  Event start_;
  Event end_;
  compaction::Compactor compactor_{1, check_compactor};
  Buffer ray_flags_{device_memory()};
  Buffer temporary_{device_memory()};
  Buffer strategy_scratch_{device_memory()};
  Extractor extractor_{queue_, compactor_, strategy_scratch_};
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
                           std::to_string(CUB_SUBMINOR_VERSION)});
  }
  return devices;
}

std::unique_ptr<Backend> make_cuda_backend(int ordinal) {
  const std::vector<DeviceInfo> devices = cuda_devices();
  if (ordinal < 0 || ordinal >= std::ssize(devices)) throw Error("there is no CUDA device " + std::to_string(ordinal));
  const DeviceInfo& device = devices[ordinal];
  cuda::check(cudaSetDevice(ordinal), "choosing the device");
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
  return std::make_unique<cuda::CudaBackend>(device, false);
}

}  // namespace inkvis
