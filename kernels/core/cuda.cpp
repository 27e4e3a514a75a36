#include "inkvis/core/cuda.hpp"

#include <nvtx3/nvToolsExt.h>

#include <map>
#include <mutex>
#include <string>

#include "inkvis/core/error.hpp"

namespace inkvis::cuda {
namespace {

void* allocate_on_device(size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw TooLarge("out of GPU memory: " + describe_bytes(bytes) + " more is needed", {Shortage::Kind::memory, bytes});
  }
  check(status, "allocating memory");
  return data;
}

/// From this size, pinning our own huge pages is quicker than having the driver find and pin small ones.
constexpr size_t kLargePinnedBlock = 2 << 20;

enum class Pinned { by_registering, by_driver, not_at_all };

/// How each live block was pinned, which says how to release it.
struct PinnedBlocks {
  std::mutex mutex;
  std::map<void*, Pinned> blocks;

  static PinnedBlocks& all() {
    static auto* const kAll = new PinnedBlocks;  // Outlives buffers that are themselves static.
    return *kAll;
  }
};

std::pair<void*, Pinned> pin_somehow(size_t bytes, const PinningCalls& calls) {
  if (bytes >= kLargePinnedBlock) {
    void* data = host_memory().allocate(bytes);
    if (succeeded(calls.host_register(data, bytes, cudaHostRegisterDefault))) return {data, Pinned::by_registering};
    host_memory().release(data, bytes);
  }
  if (void* data = nullptr; succeeded(calls.host_allocate(&data, bytes))) return {data, Pinned::by_driver};
  return {host_memory().allocate(bytes), Pinned::not_at_all};
}

void release_pinned(void* data, size_t bytes) noexcept {
  auto& [mutex, blocks] = PinnedBlocks::all();
  std::unique_lock lock(mutex);
  const Pinned how = blocks.extract(data).mapped();
  lock.unlock();
  if (how == Pinned::by_driver) return static_cast<void>(succeeded(cudaFreeHost(data)));
  if (how == Pinned::by_registering) succeeded(cudaHostUnregister(data));
  host_memory().release(data, bytes);
}

}  // namespace

bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

void* allocate_pinned(size_t bytes, const PinningCalls& calls) {
  const auto block = pin_somehow(bytes, calls);
  const std::lock_guard lock(PinnedBlocks::all().mutex);
  PinnedBlocks::all().blocks.insert(block);
  return block.first;
}

void check(cudaError_t status, const char* what) {
  if (succeeded(status)) return;
  const std::string cause = std::string(what) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw TooLarge(cause + " on the GPU", {Shortage::Kind::memory});
  throw DeviceError("CUDA failed in " + cause);
}

const Memory& device_memory() {
  static constexpr Memory kDevice{allocate_on_device, [](void* data, size_t) noexcept { succeeded(cudaFree(data)); }};
  return kDevice;
}

Memory device_memory(int ordinal) {
  Memory memory = device_memory();
  memory.enter = enter_device;
  memory.ordinal = ordinal;
  return memory;
}

void enter_device(int ordinal) { check(cudaSetDevice(ordinal), "choosing the device"); }

const Memory& pinned_memory() {
  static constexpr Memory kPinned{[](size_t bytes) { return allocate_pinned(bytes, {}); }, release_pinned};
  return kPinned;
}

void* mapped_address(void* host) {
  void* mapped = nullptr;
  return succeeded(cudaHostGetDevicePointer(&mapped, host, 0)) ? mapped : nullptr;
}

uint64_t available_device_bytes() {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring free memory");
  return free;
}

NamedRange::NamedRange(const char* name) { nvtxRangePushA(name); }

NamedRange::~NamedRange() { nvtxRangePop(); }

Queue::Queue(cudaStream_t borrowed) : stream_(borrowed) {
  int device = 0;
  check(cudaGetDevice(&device), "finding the device");
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), "finding the device");
}

Queue::Queue(bool background) : Queue(cudaStream_t{}) {
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "creating a stream");
  check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, background ? lowest : highest),
        "creating a stream");
  owned_.reset(stream_);
}

void Queue::start(const char* name, const void* kernel, uint64_t blocks, int threads, const void** arguments,
                  bool behind) {
  if (blocks == 0) return;
  if (behind && !overlaps_) {
    // Code for an older card has no wait in it, even when it is compiled anew for a newer one.
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), name);
    overlaps_ = attributes.ptxVersion >= 90;
  }
  const NamedRange range(name);
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      static_cast<unsigned>(blocks),        static_cast<unsigned>(threads), 0, stream(), &overlap,
      behind && overlaps_ == true ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments)), name);
  launched(name, 1);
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
