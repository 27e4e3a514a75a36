// Where work runs: a GPU with one stream, or the CPU's threads. It knows nothing of what the work is.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inkvis/core/buffer.hpp"

namespace inkvis {

namespace cuda {
class Queue;
}

struct DeviceInfo {
  /// "cuda" or "cpu".
  std::string backend;
  std::string name;
  uint64_t memory_bytes = 0;
  /// These five are for CUDA only.
  int ordinal = -1;
  int compute_capability = 0;
  std::string driver_version;
  std::string cuda_version;
  std::string cccl_version;
  /// For both kinds: the last cache before memory, or 0 if the system does not say.
  uint64_t cache_bytes = 0;
};

/// One thread may use a device at a time; other threads take a `sibling`, which has the same memory and budget.
/// Pointers in views and spans are to `memory()`.
class Device {
 public:
  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }
  bool on_gpu() const { return info_.ordinal >= 0; }
  /// It has a stream of its own, and its work yields to this device's.
  virtual std::unique_ptr<Device> sibling() const = 0;
  /// Makes it the calling thread's current device. Only code that calls CUDA itself needs this.
  virtual void enter_thread() const = 0;

  /// These two count against the budget; see MemoryBudget::Use.
  const Memory& memory() const { return memory_; }
  const Memory& overhead_memory() const { return overhead_memory_; }
  /// Host memory that `copy` reaches fastest.
  virtual const Memory& staging_memory() const = 0;
  MemoryBudget& budget() const { return *budget_; }
  /// What the system could give now, with loans recalled, whatever the budget.
  virtual uint64_t free_bytes() const = 0;
  /// What both the system and the budget leave.
  uint64_t available_bytes() const;

  /// Between any two memories, after all earlier work. It is done by the next `wait`.
  virtual void start_copy(void* to, const void* from, size_t bytes) = 0;
  /// Sets every byte of a block in `memory()`.
  virtual void fill(void* data, uint8_t byte, size_t bytes) = 0;
  virtual void wait() = 0;
  /// Runs `work`, and returns how long what it started took: by device events on CUDA.
  virtual double milliseconds(const std::function<void()>& work) = 0;
  /// A stable radix sort of `values` by `keys`. Each is followed by as much spare room; returns the sorted values.
  virtual const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) = 0;

  /// Running counts of kernel launches, and of the times that the host has waited, for taking differences.
  virtual int launches() const { return 0; }
  virtual int host_waits() const { return 0; }

  /// The queue of a GPU, which also becomes the calling thread's current device. Null on the CPU.
  virtual cuda::Queue* queue() { return nullptr; }
  /// Runs `work` on the host, so that any TBB loop in it keeps to this device's threads.
  virtual void on_threads(const std::function<void()>& work) { work(); }
  using RangeBody = std::function<void(uint64_t, uint64_t)>;
  /// Covers 0 to `count` with calls of `body(begin, end)` on the host.
  virtual void parallel_for(uint64_t count, const RangeBody& body);
  /// The same, but each thread has a body of its own, which is made for about so many items, and destroyed at the end.
  virtual void parallel_for_by_thread(uint64_t count, const std::function<RangeBody(uint64_t items)>& make_body);
  /// Memory that any call may grow and overwrite.
  Buffer& temporary() { return temporary_; }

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
  Buffer adopt(Buffer host);

 protected:
  Device(DeviceInfo info, const Memory& memory, std::shared_ptr<MemoryBudget> budget);

 private:
  DeviceInfo info_;
  std::shared_ptr<MemoryBudget> budget_;
  Memory memory_;
  Memory overhead_memory_;
  Buffer temporary_;
};

/// Throws Error, giving the reason, if CUDA cannot be used.
std::vector<DeviceInfo> cuda_devices();

/// `stream` is a cudaStream_t of that GPU to work on, which must outlive the device. Unset, the device makes its own.
std::unique_ptr<Device> make_cuda_device(int ordinal = 0, uint64_t memory_limit = kNoLimit,
                                         std::optional<void*> stream = std::nullopt);

/// `threads` of 0 uses every core. Throws Error in a build without TBB and Highway.
std::unique_ptr<Device> make_cpu_device(int threads = 0, uint64_t memory_limit = kNoLimit);

}  // namespace inkvis
