// CUB's stable radix sort of 32-bit keys, compiled in one place.
#pragma once

#include "inkvis/core/cuda.hpp"

namespace inkvis::cuda {

/// Sorts fewer than 2^31 items by their key's bits from `low_bit` up. Each array has a `spare` of the same size;
/// both are overwritten, and the one that holds the result is returned.
struct RadixSort {
  Queue& queue;
  void* scratch;
  size_t bytes;

  static size_t scratch_bytes(uint64_t items, int low_bit);

  uint32_t* keys(uint32_t* keys, uint32_t* spare, uint64_t items, int low_bit) const;
  /// Returns the values.
  uint32_t* pairs(uint32_t* keys, uint32_t* spare_keys, uint32_t* values, uint32_t* spare_values, uint64_t items,
                  int low_bit) const;
};

}  // namespace inkvis::cuda
