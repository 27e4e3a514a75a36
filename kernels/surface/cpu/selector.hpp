// The CPU chain's select stage, and what a rival to it does. The lab has them.
#pragma once

#include "inkvis/compaction/cpu/single_pass.hpp"
#include "inkvis/surface/cpu/stages.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis::cpu {

/// Counts every tile, places it, and writes its first vertices with its flags or its part of the list. Returns the
/// numbers of cells, vertices and triangles.
SinglePass::Counts sweep_words(const surface::BitPlane& plane, Ordering ordering, const surface::CellList& list);

/// Calls `body(task, its cells, their number)` on all threads. A task starts at group `task * kTaskGroups`.
void for_each_task(const surface::CellList& list, uint64_t cells,
                   const std::function<void(uint64_t, const surface::CellId*, uint32_t)>& body);
inline constexpr uint32_t kTaskGroups = surface::tuning::kCpuEmitCells / surface::kGroupCells;

class Selector : public surface::Selector {
 public:
  /// Allocates what it needs, and returns its size in bytes.
  virtual uint64_t prepare(const surface::BitPlane& plane) = 0;
  /// Writes the first vertices, and returns the counts as `sweep_words` does.
  virtual SinglePass::Counts count(const surface::BitPlane& plane) = 0;
  /// Lists the `cells` that it counted, and sets each task's first triangle.
  virtual void list(const surface::BitPlane& plane, const surface::CellList& list, uint64_t cells) = 0;
};

}  // namespace inkvis::cpu
