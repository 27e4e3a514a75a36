// What a rival to the CUDA chain's select stage does. The lab has them.
#pragma once

#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/extractor.hpp"

namespace inkvis::cuda {

class Selector : public surface::Selector {
 public:
  /// False if it leaves `CellList::cells` null, and emits by itself.
  virtual bool makes_list() const = 0;
  /// Allocates what it needs, sets those of the list's arrays that are its own, and returns their size in bytes.
  virtual uint64_t prepare(Selection& selection) = 0;
  /// Enqueues all that `select_in_kernel` does.
  virtual void select(const Selection& selection, const surface::CaseTable* cases) = 0;
  /// As the stage of that name.
  virtual void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection,
                    const surface::CaseTable* cases, const MeshSpan& mesh) = 0;
};

}  // namespace inkvis::cuda
