#include "inkvis/core/cuda.hpp"

#include <string>

#include "inkvis/core/error.hpp"

namespace inkvis::cuda {
namespace {

void* allocate(cudaError_t (*allocator)(void**, size_t), size_t bytes, const char* kind) {
  void* data = nullptr;
  const cudaError_t status = allocator(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw TooLarge(std::string("out of ") + kind + " memory: " + describe_bytes(bytes) +
                   " more is needed; try --crop or --bin");
  }
  check(status, "allocating memory");
  return data;
}

/// From this size, pinning our own huge pages is quicker than having the driver find and pin small ones.
constexpr size_t kLargePinnedBlock = 2 << 20;

void* allocate_pinned(size_t bytes) {
  if (bytes < kLargePinnedBlock) return allocate(cudaMallocHost, bytes, "pinned host");
  void* data = host_memory().allocate(bytes);
  const cudaError_t status = cudaHostRegister(data, bytes, cudaHostRegisterDefault);
  if (status != cudaSuccess) host_memory().release(data, bytes);
  check(status, "pinning host memory");
  return data;
}

void release_pinned(void* data, size_t bytes) noexcept {
  if (bytes < kLargePinnedBlock) {
    cudaFreeHost(data);
  } else {
    cudaHostUnregister(data);
    host_memory().release(data, bytes);
  }
}

}  // namespace

void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const std::string cause = std::string(what) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw TooLarge(cause + " on the GPU; try --crop or --bin");
  throw DeviceError("CUDA failed in " + cause + "; start again, or use --backend cpu");
}

const Memory& device_memory() {
  static constexpr Memory kDevice{[](size_t bytes) { return allocate(cudaMalloc, bytes, "GPU"); },
                                  [](void* data, size_t) noexcept { cudaFree(data); }};
  return kDevice;
}

const Memory& pinned_memory() {
  static constexpr Memory kPinned{allocate_pinned, release_pinned};
  return kPinned;
}

uint64_t available_device_bytes() {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring free memory");
  return free;
}

Queue::Queue(bool background) {
  int device = 0;
  check(cudaGetDevice(&device), "finding the device");
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), "finding the device");
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "creating a stream");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, background ? lowest : highest),
        "creating a stream");
  stream_.reset(stream);
}

void Queue::launched(const char* name, int kernels) {
  launches_ += kernels;
  check(cudaGetLastError(), name);
}

void Queue::clear(void* data, size_t bytes) {
  ++launches_;
  check(cudaMemsetAsync(data, 0, bytes, stream()), "clearing memory");
}

void Queue::copy(void* to, const void* from, size_t bytes) const {
  if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying memory");
}

void Queue::wait() {
  ++waits_;
  check(cudaStreamSynchronize(stream()), "running kernels");
}

Event::Event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating a timer");
  event_.reset(event);
}

void Event::record(const Queue& queue) { check(cudaEventRecord(event_.get(), queue.stream()), "starting a timer"); }

double Event::milliseconds_since(const Event& earlier) const {
  check(cudaEventSynchronize(event_.get()), "running kernels");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.event_.get(), event_.get()), "reading a timer");
  return milliseconds;
}

}  // namespace inkvis::cuda
