// How many blocks a kernel may ask to have resident.
#pragma once

#include "inkvis/core/portable.hpp"

namespace inkvis {

/// The second argument of __launch_bounds__, limited to the threads and blocks that the target's multiprocessors hold.
constexpr int resident_blocks(int resident_threads, int threads) {
#if __CUDA_ARCH__ == 750
  return lesser(resident_threads, 1024) / threads;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  return resident_threads / threads;
#else
  return lesser(lesser(resident_threads, 1536) / threads, 16);
#endif
}

}  // namespace inkvis
