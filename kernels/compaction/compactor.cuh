// The host-side owner of a workspace.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "inkvis/compaction/tile.cuh"

namespace inkvis::compaction {

/// Serves any number of launches, one after another; concurrent launches need one each. Throws std::runtime_error.
class Compactor {
 public:
  /// Ordered launches may have up to `max_tiles` blocks; a larger one traps. Unordered ones have no limit.
  /// `check_status` gets the result of each CUDA call, and must throw on a failure.
  explicit Compactor(uint32_t max_tiles = 1, void (*check_status)(cudaError_t) = check) : check_(check_status) {
    reserve(max_tiles > 0 ? max_tiles : 1);
  }

  /// Raises the limit. Growing waits for the device and invalidates earlier sinks, so do it before capturing a graph.
  void reserve(uint32_t max_tiles) {
    if (max_tiles <= max_tiles_) return;
    void* memory = nullptr;
    check_(cudaMalloc(&memory, bytes_for(max_tiles)));
    memory_.reset(memory);
    max_tiles_ = max_tiles;
    check_(cudaMemsetAsync(memory, 0, bytes(), cudaStreamPerThread));
    check_(cudaStreamSynchronize(cudaStreamPerThread));
  }

  Workspace workspace() const {
    auto* control = static_cast<Workspace::Control*>(memory_.get());
    return {control, reinterpret_cast<unsigned long long*>(control + 1), max_tiles_};
  }

  /// `items` and `count` are device memory. `count` is overwritten, and may be null.
  template <Order kOrder, class T>
  Sink<T, kOrder> sink(T* items, uint64_t capacity, uint64_t* count) const {
    return {workspace(), items, capacity, count};
  }

  size_t bytes() const { return bytes_for(max_tiles_); }

  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("compaction: ") + cudaGetErrorString(status));
  }

 private:
  struct Free {
    void operator()(void* memory) const { cudaFree(memory); }
  };

  static size_t bytes_for(uint32_t tiles) {
    return sizeof(Workspace::Control) + sizeof(unsigned long long) * kMaxCounters * tiles;
  }

  void (*check_)(cudaError_t);
  std::unique_ptr<void, Free> memory_;
  uint32_t max_tiles_ = 0;
};

}  // namespace inkvis::compaction
