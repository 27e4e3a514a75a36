// Fewer triangles for the same shape.
#pragma once

#include <span>
#include <vector>

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/progress.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Simplifying stops at whichever it reaches first. Zero sets no limit.
struct SimplifyGoal {
  /// Of all the meshes together.
  uint64_t triangles = 0;
  /// How far a mesh may stray from its original, in world units.
  double tolerance = 0;

  bool operator==(const SimplifyGoal&) const = default;
};

struct SimplifiedMesh {
  MeshBuffers buffers;
  MeshSize size;
  /// From the original, as `deviation_between` measures it.
  double deviation = 0;
};

/// Collapses edges of meshes in the device's memory, the cheapest of all first, and leaves the originals as they are.
/// Each piece keeps its topology and its volume; caps and open borders stay on their planes, and the rest within `box`.
/// So it may stop above the budget. The result is the same on every run. Throws TooLarge or Cancelled.
std::vector<SimplifiedMesh> simplify_meshes(Device& device, std::span<const MeshSpan> meshes, const Geometry& geometry,
                                            Box box, SimplifyGoal goal, Progress& progress);

}  // namespace inkvis
