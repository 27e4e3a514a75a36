#include "inkvis/core/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "inkvis/core/error.hpp"
#include "inkvis/core/portable.hpp"

namespace inkvis {
namespace {

constexpr size_t kLargeBlock = size_t{256} << 20;
constexpr size_t kAlignment = 64;

/// From malloc, which hands a freed block of up to 32 MiB out again, so that its pages need not be cleared. glibc's
/// aligned_alloc cannot reuse a block for the same size, and would fragment the heap. Malloc's pointer lies just before
/// the data.
void* allocate_huge_pages(size_t bytes) {
  // A system that overcommits would grant any size, and kill the process once it was used.
  if (bytes >= kLargeBlock && bytes > available_host_bytes()) return nullptr;
  const size_t whole_pages = divide_up(bytes, kHugePageBytes) * kHugePageBytes;
  auto* block = static_cast<std::byte*>(std::malloc(whole_pages + kHugePageBytes));
  if (block == nullptr) return nullptr;
  std::byte* data = block + (kHugePageBytes - reinterpret_cast<uintptr_t>(block) % kHugePageBytes);
  madvise(data, whole_pages, MADV_HUGEPAGE);  // A hint: first touches cost far fewer faults.
  reinterpret_cast<void**>(data)[-1] = block;
  return data;
}

void* allocate_host(size_t bytes) {
  void* data = nullptr;
  if (bytes >= kHugePageBytes) {
    data = allocate_huge_pages(bytes);
  } else if (posix_memalign(&data, kAlignment, bytes) != 0) {
    data = nullptr;
  }
  if (data == nullptr) {
    throw TooLarge("out of host memory: " + describe_bytes(bytes) + " more is needed", {Shortage::Kind::memory, bytes});
  }
  return data;
}

void release_host(void* data, size_t bytes) noexcept {
  std::free(bytes >= kHugePageBytes ? static_cast<void**>(data)[-1] : data);
}

}  // namespace

const Memory& host_memory() {
  static constexpr Memory kHostMemory{allocate_host, release_host};
  return kHostMemory;
}

Buffer::Buffer(size_t bytes, const Memory& memory) : memory_(memory), share_(memory.budget, memory.use) {
  reserve(bytes);
}

Buffer::Buffer(Buffer&& other) noexcept
    : memory_(other.memory_),
      share_(std::move(other.share_)),
      data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(share_, other.share_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Buffer::~Buffer() { clear(); }

void Buffer::reserve(size_t bytes) {
  if (bytes <= size_) return;
  clear();
  share_.reset(bytes);
  try {
    if (memory_.enter != nullptr) memory_.enter(memory_.ordinal);
    data_ = memory_.allocate(bytes);
  } catch (...) {
    share_.clear();
    throw;
  }
  size_ = bytes;
}

void Buffer::count_against(MemoryBudget& budget) {
  share_ = BudgetShare(&budget);
  share_.reset(size_);
}

void Buffer::clear() noexcept {
  if (data_ != nullptr) memory_.release(data_, size_);
  share_.clear();
  data_ = nullptr;
  size_ = 0;
}

std::string describe_bytes(uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; bytes >> 10 * (unit + 1) >= 1024; ++unit) size /= 1024;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.1f %s", size, kUnits[unit]);
  return text.data();
}

}  // namespace inkvis
