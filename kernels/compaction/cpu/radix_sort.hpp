// A stable parallel radix sort, eight bits a pass.
#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace inkvis::cpu {

/// Sorts `values` by `keys`, in place. Each is followed by spare room for `count` more.
inline void radix_sort(uint32_t* keys, uint32_t* values, uint64_t count) {
  constexpr uint64_t kChunk = 1 << 16;
  std::vector<std::array<uint32_t, 256>> places((count + kChunk - 1) / kChunk);
  uint32_t* spare_keys = keys + count;
  uint32_t* spare_values = values + count;
  for (int shift = 0; shift < 32; shift += 8) {
    const auto for_each_item = [&](auto body) {
      tbb::parallel_for(size_t{0}, places.size(), [&](size_t chunk) {
        for (uint64_t i = chunk * kChunk; i < std::min(count, (chunk + 1) * kChunk); ++i) {
          body(i, places[chunk][keys[i] >> shift & 255]++);
        }
      });
    };
    for (auto& chunk : places) chunk.fill(0);
    for_each_item([](uint64_t, uint32_t) {});
    uint32_t next = 0;
    for (int digit = 0; digit < 256; ++digit) {
      for (auto& chunk : places) next += std::exchange(chunk[digit], next);
    }
    for_each_item([&](uint64_t i, uint32_t place) {
      spare_keys[place] = keys[i];
      spare_values[place] = values[i];
    });
    std::swap(keys, spare_keys);
    std::swap(values, spare_values);
  }
}

}  // namespace inkvis::cpu
