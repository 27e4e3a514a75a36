// An array as the hand-written rivals read it: in 16-byte loads, up to eight at once for each lane.
#pragma once

#include "inkvis/lab/cuda/runs.cuh"

namespace inkvis::cuda {

/// The calling lane's part of one warp's run.
template <class T>
class LaneElements {
  static constexpr uint32_t kWidth = 16 / sizeof(T);
  static constexpr uint32_t kLoads = sizeof(T) < 4 ? 32 / kWidth : 8;

 public:
  static constexpr uint32_t kRunElements = compaction::kWarpSize * kLoads * kWidth;

  static uint32_t runs(const lab::Array<T>& array) { return tiles_for(array.size, kRunElements); }
  static uint32_t blocks(const lab::Array<T>& array) { return tiles_for(runs(array), kListWarps); }

  __device__ LaneElements(const lab::Array<T>& array, uint64_t run) {
#pragma unroll
    for (uint32_t load = 0; load < kLoads; ++load) {
      const uint64_t first = run * kRunElements + (load * compaction::kWarpSize + compaction::lane_index()) * kWidth;
      const uint4 bytes = first < array.size ? __ldg(reinterpret_cast<const uint4*>(array.input + first)) : uint4{};
      memcpy(elements_[load], &bytes, sizeof bytes);
    }
#pragma unroll
    for (uint32_t i = 0; i < kLoads * kWidth; ++i)
      keep_ |= uint32_t{lab::IsOdd{}(elements_[i / kWidth][i % kWidth])} << i;
  }

  __device__ uint32_t kept() const { return count_bits(keep_); }

  /// Writes the lane's own.
  __device__ void write_lane(T* out) const {
#pragma unroll
    for (uint32_t load = 0; load < kLoads; ++load) out = write_load(load, out);
  }

  /// Writes the whole warp's, in order, by way of shared memory. `place()` is asked for their start after that.
  template <class Place>
  __device__ void write_warp(Place place) const {
    using namespace compaction;
    __shared__ T block_staged[kListWarps][kRunElements];
    T* staged = block_staged[warp_index()];
    uint32_t count = 0;
#pragma unroll
    for (uint32_t load = 0; load < kLoads; ++load) {
      const uint32_t own = count_bits(keep_ >> load * kWidth & bits_below(kWidth));
      const uint32_t through = warp_inclusive_sum(own);
      write_load(load, staged + count + through - own);
      count += from_last_lane(through);
    }
    __syncwarp();  // Publishes `staged`.
    T* out = place();
    for (uint32_t i = lane_index(); i < count; i += kWarpSize) out[i] = staged[i];
  }

 private:
  __device__ T* write_load(uint32_t load, T* out) const {
#pragma unroll
    for (uint32_t i = 0; i < kWidth; ++i) {
      if ((keep_ >> (load * kWidth + i) & 1) != 0) *out++ = elements_[load][i];
    }
    return out;
  }

  T elements_[kLoads][kWidth];
  uint32_t keep_ = 0;
};

/// Reads the array once to count, and once more to write.
template <class T>
struct ArrayRuns {
  static constexpr int kCounters = 1;
  lab::Array<T> array;
  uint64_t* totals;
  uint64_t max_runs = LaneElements<T>::runs(array);

  __device__ void count(uint64_t run, uint32_t (&sums)[1]) const {
    sums[0] = compaction::warp_sum(LaneElements<T>(array, run).kept());
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[1], uint32_t kept) const {
    if (kept != 0) LaneElements<T>(array, run).write_warp([&] { return array.output + start[0]; });
  }
};

}  // namespace inkvis::cuda
