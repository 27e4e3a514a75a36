// The order in which translucent triangles are drawn.
#pragma once

#include <span>

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Sorts the triangles of several meshes together from far to near, for blending.
class DepthSorter {
 public:
  /// Of scratch memory: a key and a number, a spare for each, and three indices.
  static constexpr size_t kWordsPerTriangle = 7;

  explicit DepthSorter(Device& device) : device_(device) {}

  /// All `meshes` have their vertices in one array from `first_vertex`, and `sorted` gets indices into that.
  /// It returns when they are there.
  void sort(std::span<const MeshSpan> meshes, const Vertex* first_vertex, const Geometry& geometry, Double3 forward,
            uint32_t* sorted);

 private:
  Device& device_;
  Buffer arrays_{device_.memory()};
};

}  // namespace inkvis
