// Sums within a warp. All 32 lanes must call these together, in a one-dimensional block.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace inkvis::compaction {

inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kAllLanes = 0xffffffffU;

/// The shared memory of one multiprocessor of the target, in KB. Data-centre cards have at least this much.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
inline constexpr uint32_t kSharedKilobytes = 164;
#elif __CUDA_ARCH__ > 800
inline constexpr uint32_t kSharedKilobytes = 100;
#else
inline constexpr uint32_t kSharedKilobytes = 64;
#endif

__device__ __forceinline__ uint32_t lane_index() { return threadIdx.x % kWarpSize; }
__device__ __forceinline__ uint32_t warp_index() { return threadIdx.x / kWarpSize; }
__device__ __forceinline__ uint32_t lanes_before() { return (1U << lane_index()) - 1; }

/// Each lane gets the sum of its own value and those of the lanes before it.
__device__ __forceinline__ uint32_t warp_inclusive_sum(uint32_t value) {
#pragma unroll
  for (uint32_t step = 1; step < kWarpSize; step *= 2) {
    const uint32_t before = __shfl_up_sync(kAllLanes, value, step);
    if (lane_index() >= step) value += before;
  }
  return value;
}

__device__ __forceinline__ uint32_t from_last_lane(uint32_t value) {
  return __shfl_sync(kAllLanes, value, kWarpSize - 1);
}

/// Every lane gets the sum.
template <class T>
__device__ __forceinline__ T warp_sum(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4 && T(0.5) == 0) {
    return __reduce_add_sync(kAllLanes, value);
  } else
#endif
  {
#pragma unroll
    for (int step = kWarpSize / 2; step > 0; step /= 2) value += __shfl_xor_sync(kAllLanes, value, step);
    return value;
  }
}

}  // namespace inkvis::compaction
