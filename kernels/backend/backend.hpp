// The narrow interface behind which the CUDA and CPU back ends stand.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "inkvis/surface/request.hpp"

namespace inkvis {

namespace cuda {
class Queue;
}

namespace rays {
struct AnyPass;
}

struct DeviceInfo {
  /// "cuda" or "cpu".
  std::string backend;
  std::string name;
  uint64_t memory_bytes = 0;
  /// The rest is for CUDA only.
  int ordinal = -1;
  int compute_capability = 0;
  std::string driver_version;
  std::string cuda_version;
  std::string cccl_version;
};

/// One thread may use a back end at a time; other threads take a `sibling`, which sees the same memory. Pointers in
/// views and spans are to `memory()`.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& device() const = 0;
  /// Call it on the thread that will use the result. Its work yields to this back end's.
  virtual std::unique_ptr<Backend> sibling() const = 0;
  /// Lets the calling thread take over a back end that another made.
  virtual void enter_thread() const = 0;

  virtual const Memory& memory() const = 0;
  /// Host memory that `copy` reaches fastest.
  virtual const Memory& staging_memory() const = 0;
  virtual uint64_t available_bytes() const = 0;
  /// Between any two memories, after all earlier work. It is done by the next `wait`.
  virtual void start_copy(void* to, const void* from, size_t bytes) = 0;
  /// Sets every byte of a block in `memory()`.
  virtual void fill(void* data, uint8_t byte, size_t bytes) = 0;
  virtual void wait() = 0;
  /// Runs `work`, and returns how long what it started took: by device events on CUDA.
  virtual double milliseconds(const std::function<void()>& work) = 0;

  virtual std::vector<StrategyInfo> strategies() const = 0;

  /// Builds the whole surface in `target`, growing it as needed, and returns when it is there. Throws TooLarge.
  virtual SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) = 0;

  /// Allocates what `compact_rays` needs for that many, and returns its size in bytes. Throws TooLarge.
  virtual uint64_t prepare_rays(uint64_t rays, std::string_view strategy) = 0;
  /// Runs a pass of the ray tracer, and returns whether the strategy made a list of the rays that it kept.
  virtual bool compact_rays(const rays::AnyPass& pass, std::string_view strategy) = 0;

  /// A stable radix sort of `values` by `keys`. Each is followed by as much spare room; returns the sorted values.
  virtual const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) = 0;

  /// A running count of kernel launches, for taking differences between extractions.
  virtual int launches() const = 0;

  /// Likewise of the times that the host has waited for a device.
  virtual int host_waits() const { return 0; }

  /// For for_each.hpp: the queue of a CUDA back end, or else null.
  virtual cuda::Queue* queue() = 0;
  /// For for_each.hpp: covers 0 to `count` with calls of `body(begin, end)` on the host.
  virtual void parallel_for(uint64_t count, const std::function<void(uint64_t, uint64_t)>& body) = 0;
  /// For for_each.hpp: memory that any call may grow and overwrite.
  virtual Buffer& temporary() = 0;

  bool on_gpu() const { return device().ordinal >= 0; }

  void copy(void* to, const void* from, size_t bytes) {
    start_copy(to, from, bytes);
    wait();
  }

  template <class T>
  std::vector<T> download(const T* items, size_t count) {
    std::vector<T> result(count);
    copy(result.data(), items, count * sizeof(T));
    return result;
  }

  template <class T>
  Buffer upload(const std::vector<T>& items) {
    Buffer result(items.size() * sizeof(T), memory());
    copy(result.data(), items.data(), result.size());
    return result;
  }

  /// Moves a host buffer into `memory()`, copying only if that is elsewhere.
  Buffer adopt(Buffer host) {
    if (!on_gpu()) return host;
    Buffer result(host.size(), memory());
    copy(result.data(), host.data(), host.size());
    return result;
  }
};

/// Throws Error, giving the reason, if CUDA cannot be used.
std::vector<DeviceInfo> cuda_devices();
std::unique_ptr<Backend> make_cuda_backend(int ordinal = 0);

/// `threads` of 0 uses every core. Throws Error in a build without TBB and Highway.
std::unique_ptr<Backend> make_cpu_backend(int threads = 0);

}  // namespace inkvis
