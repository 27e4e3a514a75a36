#include "inkvis/compaction/radix_sort.hpp"

#include <algorithm>
#include <climits>
#include <cub/device/device_radix_sort.cuh>

#include "inkvis/core/portable.hpp"

namespace inkvis::cuda {
namespace {

constexpr int kKeyBits = 32;
using Arrays = cub::DoubleBuffer<uint32_t>;

/// Large sorts clear two arrays, make a histogram, scan it, then clear and sweep per 8 bits and per 2^28 items.
int launches(uint64_t items, int low_bit) {
  return 4 + 2 * divide_up(kKeyBits - low_bit, 8) * static_cast<int>(divide_up<uint64_t>(items, 1 << 28));
}

int as_count(uint64_t items) { return static_cast<int>(std::min<uint64_t>(items, INT_MAX)); }

}  // namespace

size_t RadixSort::scratch_bytes(uint64_t items, int low_bit) {
  Arrays none;
  size_t for_keys = 0;
  size_t for_pairs = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, for_keys, none, as_count(items), low_bit, kKeyBits), "sizing a sort");
  check(cub::DeviceRadixSort::SortPairs(nullptr, for_pairs, none, none, as_count(items), low_bit, kKeyBits),
        "sizing a sort");
  return std::max(for_keys, for_pairs);
}

uint32_t* RadixSort::keys(uint32_t* keys, uint32_t* spare, uint64_t items, int low_bit) const {
  Arrays arrays(keys, spare);
  size_t room = bytes;
  check(cub::DeviceRadixSort::SortKeys(scratch, room, arrays, as_count(items), low_bit, kKeyBits, queue.stream()),
        "sorting");
  queue.launched("sorting", launches(items, low_bit));
  return arrays.Current();
}

uint32_t* RadixSort::pairs(uint32_t* keys, uint32_t* spare_keys, uint32_t* values, uint32_t* spare_values,
                           uint64_t items, int low_bit) const {
  Arrays key_arrays(keys, spare_keys);
  Arrays value_arrays(values, spare_values);
  size_t room = bytes;
  check(cub::DeviceRadixSort::SortPairs(scratch, room, key_arrays, value_arrays, as_count(items), low_bit, kKeyBits,
                                        queue.stream()),
        "sorting");
  queue.launched("sorting", launches(items, low_bit));
  return value_arrays.Current();
}

}  // namespace inkvis::cuda
