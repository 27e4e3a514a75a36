// The one owner of a block of host, pinned or device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace inkvis {

/// A kind of memory. `allocate` aligns to at least 64 bytes and throws TooLarge.
struct Memory {
  void* (*allocate)(size_t bytes);
  void (*release)(void* data, size_t bytes) noexcept;
};

/// Large blocks come straight from the system, in huge pages where it has them, and only if that much is free.
const Memory& host_memory();

/// What the system could hand out now without swapping, within the process's limits.
uint64_t available_host_bytes();

/// "1.5 GiB"
std::string describe_bytes(uint64_t bytes);

/// New contents are unspecified.
class Buffer {
 public:
  explicit Buffer(size_t bytes = 0, const Memory& memory = host_memory()) : memory_(&memory) { reserve(bytes); }
  explicit Buffer(const Memory& memory) : memory_(&memory) {}
  Buffer(Buffer&& other) noexcept
      : memory_(other.memory_), data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() { clear(); }

  /// Makes room for `bytes`. Growing drops the contents, and frees the old block first to keep the peak low.
  void reserve(size_t bytes) {
    if (bytes <= size_) return;
    clear();
    data_ = memory_->allocate(bytes);
    size_ = bytes;
  }

  template <class T>
  T* reserve_for(size_t count) {
    reserve(count * sizeof(T));
    return as<T>();
  }

  void clear() noexcept {
    if (data_ != nullptr) memory_->release(data_, size_);
    data_ = nullptr;
    size_ = 0;
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  std::byte* data() const { return as<std::byte>(); }
  size_t size() const { return size_; }

 private:
  const Memory* memory_;
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace inkvis
