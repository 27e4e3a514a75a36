// CUDA resources with one owner each, and checked calls. Only CUDA builds include this.
#pragma once

#include <cuda_runtime_api.h>

#include <nvtx3/nvToolsExt.h>

#include <cstdint>
#include <memory>
#include <type_traits>

#include "inkvis/core/buffer.hpp"

namespace inkvis::cuda {

/// Throws TooLarge when memory ran out, and DeviceError on any other failure. `what` names the work.
void check(cudaError_t status, const char* what);

/// Of the calling thread's current device.
const Memory& device_memory();
const Memory& pinned_memory();
uint64_t available_device_bytes();

/// Names a stretch of host code, and the launches in it, for profilers.
class NamedRange {
 public:
  explicit NamedRange(const char* name) { nvtxRangePushA(name); }
  ~NamedRange() { nvtxRangePop(); }
  NamedRange(const NamedRange&) = delete;
  NamedRange& operator=(const NamedRange&) = delete;
};

/// A stream that counts what it is asked to do.
class Queue {
 public:
  /// Work on a background queue yields to that on others.
  explicit Queue(bool background = false);

  cudaStream_t stream() const { return stream_.get(); }
  int multiprocessors() const { return multiprocessors_; }

#ifdef __CUDACC__
  template <class... Parameters, class... Arguments>
  void launch(const char* name, void (*kernel)(Parameters...), uint64_t blocks, int threads,
              const Arguments&... arguments) {
    if (blocks == 0) return;
    const NamedRange range(name);
    kernel<<<static_cast<unsigned>(blocks), threads, 0, stream()>>>(arguments...);
    launched(name, 1);
  }
#endif

  /// Checks and counts launches that a library made on this stream.
  void launched(const char* name, int kernels);
  void clear(void* data, size_t bytes);
  /// Enqueues a copy in any direction.
  void copy(void* to, const void* from, size_t bytes) const;
  void wait();

  int launches() const { return launches_; }
  int waits() const { return waits_; }
  void restart_counts() { launches_ = waits_ = 0; }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, decltype(&cudaStreamDestroy)> stream_{nullptr,
                                                                                             cudaStreamDestroy};
  int multiprocessors_ = 0;
  int launches_ = 0;
  int waits_ = 0;
};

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
