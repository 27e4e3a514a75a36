// What a rival strategy is given to work with.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "inkvis/compaction/list.cuh"
#include "inkvis/lab/cell_counters.hpp"
#include "inkvis/lab/rivals.hpp"

namespace inkvis::cuda {

/// A strategy is called twice with the same work: to measure its scratch memory, when nothing is enqueued, and to run.
class Job {
 public:
  Queue& queue;
  compaction::Compactor& compactor;
  /// kZeroBytes of device memory that hold zeros, and must be left so.
  void* zeros;
  static constexpr size_t kZeroBytes = 512;
  /// Set by a strategy that has brought its count to the host itself.
  std::optional<uint64_t> count_on_host;

  /// Without `scratch`, it measures.
  Job(Queue& stream, compaction::Compactor& tiles, void* cleared, std::optional<std::span<std::byte>> scratch)
      : queue(stream), compactor(tiles), zeros(cleared), scratch_(scratch) {}

  bool runs() const { return scratch_.has_value(); }
  uint64_t scratch_bytes() const { return std::max(taken_, peak_); }

  /// Scratch memory with any contents.
  template <class T>
  T* take(uint64_t count) {
    std::byte* place = scratch_ ? scratch_->data() + taken_ : nullptr;
    taken_ += divide_up<uint64_t>(count * sizeof(T), 256) * 256;
    return reinterpret_cast<T*>(place);
  }

  /// Calls `work(scratch)` for a library that needs `bytes()` of it until its kernels end.
  template <class Bytes, class Work>
  void call_library(Bytes bytes, Work work) {
    if (scratch_) return work(scratch_->subspan(taken_));
    peak_ = std::max<uint64_t>(peak_, taken_ + bytes());
  }

  /// The strategy cannot take that many items.
  void refuse() { peak_ = std::numeric_limits<uint64_t>::max() / 2; }

  /// The kernel has kListThreads in a block, and begins with `await_earlier_kernel`.
  template <class... Parameters>
  void launch(const char* name, void (*kernel)(Parameters...), uint64_t blocks,
              const std::type_identity_t<Parameters>&... arguments) {
    if (runs()) queue.launch_behind(name, kernel, blocks, kListThreads, arguments...);
  }

  void clear(void* data, size_t bytes) {
    if (runs()) queue.clear(data, bytes);
  }

 private:
  std::optional<std::span<std::byte>> scratch_;
  uint64_t taken_ = 0;
  uint64_t peak_ = 0;
};

/// Keeps a strategy's scratch memory between its jobs. `work` takes a Job&.
class Workbench {
 public:
  Workbench(Device& device, std::string_view strategy) : device_(device), strategy_(strategy) {
    device.fill(zeros_.data(), 0, zeros_.size());
  }

  /// Returns the bytes that the work needs. Throws TooLarge.
  template <class Work>
  uint64_t prepare(Work work) {
    Job job(*device_.queue(), compactor_, zeros_.data(), std::nullopt);
    work(job);
    lab::reserve_scratch(device_, scratch_, strategy_, job.scratch_bytes());
    return job.scratch_bytes();
  }

  template <class Work>
  void run(Work work) {
    Job job(*device_.queue(), compactor_, zeros_.data(), std::span(scratch_.data(), scratch_.size()));
    work(job);
  }

 private:
  Device& device_;
  std::string_view strategy_;
  compaction::Compactor compactor_{1, check_compactor};
  Buffer zeros_{Job::kZeroBytes, device_.overhead_memory()};
  Buffer scratch_{device_.memory()};
};

inline constexpr uint32_t kListWarps = kListThreads / compaction::kWarpSize;

/// One stored bit per item, which the strategies that compact after the kernel read.
struct StoredFlags {
  const uint32_t* words;
  uint64_t word_count;

  __host__ __device__ uint64_t items() const { return word_count * 32; }
  __device__ uint32_t flag(uint64_t item) const { return words[item / 32] >> (item % 32) & 1; }
  __device__ uint32_t word(uint64_t i) const { return i < word_count ? words[i] : 0; }

  /// Lists the items that `kept` marks in word `i`, from `place` on.
  __device__ static void list_word(const ItemList& list, uint64_t place, uint64_t i, uint32_t kept) {
    for (; kept != 0; kept &= kept - 1) list.put(place++, i * 32 + lowest_bit(kept));
  }
};

/// An array's predicate, read in the same way. Each element's first byte holds its lowest bit.
struct ArrayFlags {
  const uint8_t* bytes;
  uint64_t size;
  uint32_t width;

  template <class T>
  explicit ArrayFlags(const lab::Array<T>& array)
      : bytes(reinterpret_cast<const uint8_t*>(array.input)), size(array.size), width(sizeof(T)) {}

  __host__ __device__ uint64_t items() const { return size; }
  __device__ uint32_t flag(uint64_t item) const { return bytes[item * width] & 1; }
};

using lab::add_atomically;

__device__ inline uint64_t from_first_lane(uint64_t value) { return __shfl_sync(compaction::kAllLanes, value, 0); }

}  // namespace inkvis::cuda
