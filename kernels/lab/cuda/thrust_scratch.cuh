// Lets Thrust work in memory that was allocated before the timing started.
#pragma once

#include <cstddef>
#include <cstdint>

#include "inkvis/core/error.hpp"

namespace inkvis::cuda {

/// A single-pass scan or selection in CUB, and so in Thrust: one kernel resets the tile states, one does the work.
inline constexpr int kLibraryScanKernels = 2;

/// An allocator for algorithms that hold one temporary block at a time.
class ThrustScratch {
 public:
  using value_type = char;

  /// Thrust cannot be asked; its scans keep 16 bytes or less per tile of over 1,000 items.
  static uint64_t bytes_for(uint64_t items) { return items / 32 + (64 << 10); }

  ThrustScratch(void* block, size_t bytes) : block_(static_cast<char*>(block)), bytes_(bytes) {}

  char* allocate(std::ptrdiff_t bytes) const {
    if (static_cast<size_t>(bytes) > bytes_) throw Error("Thrust needs more scratch memory than was set aside");
    return block_;
  }
  void deallocate(char* /*block*/, size_t /*bytes*/) const {}

 private:
  char* block_;
  size_t bytes_;
};

}  // namespace inkvis::cuda
