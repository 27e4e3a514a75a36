// What a rival to the CPU chain's select stage does. The lab has them.
#pragma once

#include "inkvis/compaction/cpu/single_pass.hpp"
#include "inkvis/surface/cpu/stages.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis::cpu {

/// Calls `body(task, its cells, their number)` on all threads. A task starts at group `task * kTaskGroups`.
void for_each_task(const surface::CellList& list, uint64_t cells,
                   const std::function<void(uint64_t, const surface::CellId*, uint32_t)>& body);
inline constexpr uint32_t kTaskGroups = surface::tuning::kCpuEmitCells / surface::kGroupCells;

class Selector : public surface::Selector {
 public:
  /// Allocates what it needs, and returns its size in bytes.
  virtual uint64_t prepare(const surface::BitPlane& plane) = 0;
  /// Writes the words' first vertices and, if it fits, the list with each task's first triangle. Returns the numbers of
  /// cells, vertices and triangles.
  virtual SinglePass::Counts select(const surface::BitPlane& plane, const surface::CellList& list) = 0;
};

}  // namespace inkvis::cpu
