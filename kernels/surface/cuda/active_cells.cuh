// Selection's input and output on the device.
#pragma once

#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::cuda {

/// The true sizes, whatever fitted. They stay on the device until the chain has run.
struct SurfaceCounts {
  uint64_t cells;
  uint64_t vertices;
  uint64_t triangles;
  uint64_t cap_vertices;
  uint64_t cap_triangles;
  /// Written by a strategy that only makes the list.
  uint64_t listed;
  /// Emission's place in the list, which selection resets.
  uint32_t runs_taken;
};

struct Selection {
  surface::BitPlane plane;
  surface::CellList list;
  SurfaceCounts* counts;
};

/// The producer of active cells; see list_job.cuh.
struct ActiveCells {
  static constexpr int kItems = surface::kWordBits;
  surface::BitPlane plane;
  uint64_t max_slots;

  __device__ uint64_t slots() const { return max_slots; }
  __device__ uint32_t operator()(uint64_t word) const { return surface::WordCells(plane, word).active; }
  __device__ uint64_t item(uint64_t word, uint32_t bit) const { return word * kItems + bit; }
};

/// The second argument of __launch_bounds__, limited to the threads that the target's multiprocessors hold.
constexpr int resident_blocks(int resident_threads, int threads) {
#if __CUDA_ARCH__ == 750
  return lesser(resident_threads, 1024) / threads;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  return resident_threads / threads;
#else
  return lesser(resident_threads, 1536) / threads;
#endif
}

}  // namespace inkvis::cuda
