// Drives the CPU chain, and owns its scratch memory between runs.
#pragma once

#include "inkvis/compaction/cpu/strategies.hpp"
#include "inkvis/surface/cpu/stages.hpp"

namespace inkvis::cpu {

class Extractor {
 public:
  explicit Extractor(Buffer& strategy_scratch) : strategy_scratch_(strategy_scratch) {}

  /// As Backend::extract.
  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target);

 private:
  surface::CellList make_list(uint64_t cells);
  /// Returns the numbers of cells, vertices and triangles, and leaves the cells in `list`.
  SinglePass::Counts select(const surface::BitPlane& plane, const Strategy& strategy, surface::CellList& list,
                            MeshTarget& target);

  Buffer& strategy_scratch_;
  Buffer bits_;
  Buffer first_vertex_;
  Buffer flags_;
  Buffer cells_;
  Buffer first_triangle_;
  Buffer shell_vertices_;
};

}  // namespace inkvis::cpu
