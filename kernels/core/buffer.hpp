// The one owner of a block of host, pinned or device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "inkvis/core/budget.hpp"

namespace inkvis {

/// A kind of memory. `allocate` aligns to at least 64 bytes and throws TooLarge.
struct Memory {
  void* (*allocate)(size_t bytes);
  void (*release)(void* data, size_t bytes) noexcept;
  /// What buffers in it count against, if anything, and as what.
  MemoryBudget* budget = nullptr;
  MemoryBudget::Use use = MemoryBudget::Use::data;
  /// For one GPU's memory: buffers call `enter(ordinal)` before they allocate.
  void (*enter)(int ordinal) = nullptr;
  int ordinal = -1;
};

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

/// Large blocks come in huge pages where the system has them, and only if that much is free.
const Memory& host_memory();

/// What the system could hand out now without swapping, within the process's limits.
uint64_t available_host_bytes();

/// "1.5 GiB"
std::string describe_bytes(uint64_t bytes);

/// New contents are unspecified. It may outlive the device whose memory it is in.
class Buffer {
 public:
  explicit Buffer(size_t bytes = 0, const Memory& memory = host_memory());
  explicit Buffer(const Memory& memory) : Buffer(0, memory) {}
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  /// Makes room for `bytes`. Growing drops the contents, and frees the old block first to keep the peak low.
  void reserve(size_t bytes);
  /// Counts it as data of that budget from now on. Throws TooLarge.
  void count_against(MemoryBudget& budget);

  template <class T>
  T* reserve_for(size_t count) {
    reserve(count * sizeof(T));
    return as<T>();
  }

  void clear() noexcept;

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  std::byte* data() const { return as<std::byte>(); }
  size_t size() const { return size_; }

 private:
  Memory memory_;
  BudgetShare share_;
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace inkvis
