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
  static constexpr Memory kPinned{[](size_t bytes) { return allocate(cudaMallocHost, bytes, "pinned host"); },
                                  [](void* data, size_t) noexcept { cudaFreeHost(data); }};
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
