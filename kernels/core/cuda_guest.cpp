#include "inkvis/core/cuda_guest.hpp"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "inkvis/core/error.hpp"

namespace inkvis::cuda {
namespace {

/// Each has a stream of its own, on which nothing else runs, so that what it orders is done at once.
struct MemoryPool {
  int ordinal = 0;
  cudaMemPool_t pool = nullptr;
  cudaStream_t stream = nullptr;
};

struct MemoryPools {
  std::mutex mutex;
  std::map<int, MemoryPool> by_ordinal;
  std::map<void*, const MemoryPool*> by_block;

  static MemoryPools& all() {
    static auto* const kAll = new MemoryPools;  // Outlives the buffers that an interpreter frees last.
    return *kAll;
  }

  /// Of the current device.
  const MemoryPool& current() {
    int ordinal = 0;
    check(cudaGetDevice(&ordinal), "finding the device");
    if (by_ordinal.contains(ordinal)) return by_ordinal[ordinal];
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, ordinal};
    uint64_t kept_bytes = uint64_t{1} << 30;
    MemoryPool made{ordinal};
    check(cudaMemPoolCreate(&made.pool, &properties), "making a memory pool");
    check(cudaMemPoolSetAttribute(made.pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "making a memory pool");
    check(cudaStreamCreateWithFlags(&made.stream, cudaStreamNonBlocking), "creating a stream");
    return by_ordinal[ordinal] = made;
  }
};

void* allocate_pooled(size_t bytes) {
  MemoryPools& pools = MemoryPools::all();
  const std::lock_guard lock(pools.mutex);
  const MemoryPool& own = pools.current();
  void* data = nullptr;
  check(cudaMallocFromPoolAsync(&data, bytes, own.pool, own.stream), "allocating memory");
  check(cudaStreamSynchronize(own.stream), "allocating memory");
  pools.by_block[data] = &own;
  return data;
}

void release_pooled(void* data, size_t /*bytes*/) noexcept {
  MemoryPools& pools = MemoryPools::all();
  const std::lock_guard lock(pools.mutex);
  const MemoryPool& own = *pools.by_block.extract(data).mapped();
  const KeptContext kept;
  succeeded(cudaSetDevice(own.ordinal));
  succeeded(cudaFreeAsync(data, own.stream));
  succeeded(cudaStreamSynchronize(own.stream));  // Only then does a pool shed what it has too much of.
}

/// The runtime can only set a device, which would make a context on it where the thread had none.
struct ContextCalls {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int (*get)(void**) = driver != nullptr ? reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"))
                                         : nullptr;
  int (*set)(void*) = driver != nullptr ? reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent")) : nullptr;
};

const ContextCalls& context_calls() {
  static const ContextCalls kCalls;
  return kCalls;
}

}  // namespace

Memory pooled_memory(int ordinal) {
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, ordinal), "finding the device");
  Memory memory = device_memory(ordinal);
  if (has_pools != 0) memory.allocate = allocate_pooled, memory.release = release_pooled;
  return memory;
}

void trim_pools() {
  MemoryPools& pools = MemoryPools::all();
  const std::lock_guard lock(pools.mutex);
  for (const auto& [ordinal, one] : pools.by_ordinal) check(cudaMemPoolTrimTo(one.pool, 0), "freeing memory");
}

KeptContext::KeptContext() {
  if (context_calls().get != nullptr) context_calls().get(&context_);
}

KeptContext::~KeptContext() {
  if (context_calls().set != nullptr) context_calls().set(context_);
}

}  // namespace inkvis::cuda
