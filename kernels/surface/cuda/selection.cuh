// Selection's input and output on the device.
#pragma once

#include "inkvis/core/cuda.hpp"
#include "inkvis/core/launch_bounds.cuh"
#include "inkvis/core/mesh.hpp"
#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::cuda {

enum class Stage { classify, select, emit };

/// The true sizes, whatever fitted. They stay on the device until the chain has run.
struct SurfaceCounts {
  uint64_t cells;
  uint64_t vertices;
  uint64_t triangles;
  uint64_t cap_vertices;
  uint64_t cap_triangles;
  /// Emission's place in the list, which selection resets.
  uint32_t runs_taken;
  /// The active ones, of an extraction by bars.
  uint32_t bars;
  /// By stage, in nanoseconds of the device's clock. Events between the stages would keep them from overlapping.
  uint64_t started[3];
};

__device__ __forceinline__ void note_start(Stage stage, SurfaceCounts* counts) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  counts->started[static_cast<int>(stage)] = now;
}

/// Each stage's first kernel begins with this, in every thread.
__device__ __forceinline__ void begin_stage(Stage stage, SurfaceCounts* counts) {
  if (stage != Stage::classify) await_earlier_kernel();
  note_start(stage, counts);
}

struct Selection {
  surface::BitPlane plane;
  surface::CellList list;
  SurfaceCounts* counts;
  /// Pinned host memory, to which emission copies the counts as it starts. May be null.
  SurfaceCounts* counts_on_host = nullptr;
};

/// Tells the host and the draw command what selection found. Returns whether it can be written.
__device__ __forceinline__ bool announce_mesh(const Selection& selection, MeshSize size, bool list_fits,
                                              const MeshSpan& mesh) {
  const bool fits = mesh.size.holds(size) && list_fits;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    if (selection.counts_on_host != nullptr) *selection.counts_on_host = *selection.counts;
    if (mesh.draw != nullptr) mesh.draw->indices = fits ? static_cast<uint32_t>(size.triangles * 3) : 0;
  }
  return fits;
}

}  // namespace inkvis::cuda
