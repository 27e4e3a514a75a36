// Drives the CUDA chain, and owns its scratch memory between runs.
#pragma once

#include "inkvis/compaction/strategy_kernels.cuh"
#include "inkvis/surface/cuda/stages.cuh"

namespace inkvis::cuda {

class Extractor {
 public:
  Extractor(Queue& queue, compaction::Compactor& compactor, Buffer& strategy_scratch);

  /// As Backend::extract.
  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target);

 private:
  /// Allocates all that a run with room for `cells` active cells needs, and sets `scratch_bytes` to how much that is.
  Selection prepare(const surface::BitPlane& plane, const SurfaceRequest& request, uint64_t cells,
                    uint64_t& scratch_bytes);
  void select(const Selection& selection, const StrategyKernels& strategy);
  SurfaceReport run(const VolumeView& volume, const SurfaceRequest& request, const Selection& selection,
                    const MeshSpan& mesh);

  Queue& queue_;
  compaction::Compactor& compactor_;
  Buffer& strategy_scratch_;
  Buffer cases_{sizeof(surface::CaseTable), device_memory()};
  Buffer counts_{sizeof(SurfaceCounts), device_memory()};
  Buffer host_counts_{sizeof(SurfaceCounts), pinned_memory()};
  Buffer bits_{device_memory()};
  Buffer first_vertex_{device_memory()};
  Buffer flags_{device_memory()};
  Buffer cells_{device_memory()};
  Buffer first_triangle_{device_memory()};
  Buffer shell_vertices_{device_memory()};
  Event start_;
  Event end_;
};

}  // namespace inkvis::cuda
