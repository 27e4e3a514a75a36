// CUDA resources with one owner each, and checked calls. Only CUDA builds include this.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>

#include "inkvis/core/buffer.hpp"

namespace inkvis::cuda {

/// Throws TooLarge when memory ran out, and DeviceError on any other failure. `what` names the work.
void check(cudaError_t status, const char* what);
/// For a Compactor.
inline void check_compactor(cudaError_t status) { check(status, "making room to compact"); }

/// Of the calling thread's current device.
const Memory& device_memory();
/// Of that device, whichever is current.
Memory device_memory(int ordinal);
/// Makes it the calling thread's current device.
void enter_device(int ordinal);
/// Falls back to pageable memory, which is only slower, where the system cannot pin any more, as under WSL2.
const Memory& pinned_memory();

/// Where the current device's kernels reach that host memory. Null if it is not pinned.
void* mapped_address(void* host);

/// The two ways to pin. Tests put ones that fail in their place.
struct PinningCalls {
  cudaError_t (*host_register)(void*, size_t, unsigned) = cudaHostRegister;
  cudaError_t (*host_allocate)(void**, size_t) = cudaMallocHost;
};
/// What `pinned_memory` allocates with, and can release.
void* allocate_pinned(size_t bytes, const PinningCalls& calls);

/// For calls whose failure is not reported. Clears it, so that the next launch does not get the blame.
bool succeeded(cudaError_t status) noexcept;
uint64_t available_device_bytes();

/// Names a stretch of host code, and the launches in it, for profilers.
class NamedRange {
 public:
  explicit NamedRange(const char* name);
  ~NamedRange();
  NamedRange(const NamedRange&) = delete;
  NamedRange& operator=(const NamedRange&) = delete;
};

/// A stream that counts what it is asked to do.
class Queue {
 public:
  /// Work on a background queue yields to that on others.
  explicit Queue(bool background = false);
  /// Works on the caller's stream, which is one of the current device's.
  explicit Queue(cudaStream_t borrowed);

  cudaStream_t stream() const { return stream_; }
  int multiprocessors() const { return multiprocessors_; }

  template <class... Parameters>
  void launch(const char* name, void (*kernel)(Parameters...), uint64_t blocks, int threads,
              const std::type_identity_t<Parameters>&... arguments) {
    const void* places[] = {static_cast<const void*>(&arguments)..., nullptr};
    start(name, reinterpret_cast<const void*>(kernel), blocks, threads, places, false);
  }

  /// The same for a kernel that begins with `await_earlier_kernel`. From sm_90, it is started while the earlier
  /// kernel's writes are still being flushed, which closes the gap between the two.
  template <class... Parameters>
  void launch_behind(const char* name, void (*kernel)(Parameters...), uint64_t blocks, int threads,
                     const std::type_identity_t<Parameters>&... arguments) {
    const void* places[] = {static_cast<const void*>(&arguments)..., nullptr};
    start(name, reinterpret_cast<const void*>(kernel), blocks, threads, places, true);
  }

  /// Checks and counts launches that a library made on this stream.
  void launched(const char* name, int kernels);
  void clear(void* data, size_t bytes);
  /// Enqueues a copy in any direction.
  void copy(void* to, const void* from, size_t bytes) const;
  void wait();
  /// Counts a wait that a library made.
  void waited() { ++waits_; }

  int launches() const { return launches_; }
  int waits() const { return waits_; }

 private:
  void start(const char* name, const void* kernel, uint64_t blocks, int threads, const void** arguments, bool behind);

  cudaStream_t stream_;
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, decltype(&cudaStreamDestroy)> owned_{nullptr, cudaStreamDestroy};
  int multiprocessors_ = 0;
  std::optional<bool> overlaps_;
  int launches_ = 0;
  int waits_ = 0;
};

#ifdef __CUDACC__
/// Returns when the kernel before this one has finished, and its writes can be seen.
__device__ __forceinline__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
#endif

class Event {
 public:
  Event();
  void record(const Queue& queue);
  /// Waits for this event.
  double milliseconds_since(const Event& earlier) const;

 private:
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, decltype(&cudaEventDestroy)> event_{nullptr, cudaEventDestroy};
};

}  // namespace inkvis::cuda
