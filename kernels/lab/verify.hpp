// Checks a strategy's result against plain loops over the samples, in the device's memory.
#pragma once

#include "inkvis/device/device.hpp"
#include "inkvis/surface/request.hpp"

namespace inkvis {

/// The active cells of one request, found without the bit plane, the threshold or any compaction.
class ReferenceCells {
 public:
  ReferenceCells(Device& device, const VolumeView& volume, const SurfaceRequest& request);

  uint64_t count() const { return count_; }

  /// Whether the report's list, if it has one, holds each active cell exactly once: in rising order, if that is kept.
  bool matches(Device& device, const SurfaceReport& report, Ordering ordering) const;

 private:
  Buffer flags_;
  uint64_t count_ = 0;
};

/// Equal for meshes with the same triangles, vertex for vertex, in whatever order they are stored.
uint64_t fingerprint(Device& device, const MeshSpan& mesh);

}  // namespace inkvis
