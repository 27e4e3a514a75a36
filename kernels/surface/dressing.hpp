// What drawing needs beyond the mesh itself, made in the back end's memory. Both return when they are done.
#pragma once

#include <span>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/geometry.hpp"

namespace inkvis {

/// Writes the rescaled value of `volume` at each vertex, less `centre`, for colouring. Its indices are `shift` from the
/// mesh's.
void sample_at_vertices(Backend& backend, const MeshSpan& mesh, const VolumeView& volume, Float3 shift, double centre,
                        float* values);

/// Sorts the triangles of several meshes together from far to near, for blending.
class DepthSorter {
 public:
  /// Of scratch memory: a key and a number, a spare for each, and three indices.
  static constexpr size_t kWordsPerTriangle = 7;

  explicit DepthSorter(Backend& backend) : backend_(backend) {}

  /// All `meshes` have their vertices in one array from `first_vertex`, and `sorted` gets indices into that.
  void sort(std::span<const MeshSpan> meshes, const Vertex* first_vertex, const Geometry& geometry, Double3 forward,
            uint32_t* sorted);

 private:
  Backend& backend_;
  Buffer arrays_{backend_.memory()};
};

}  // namespace inkvis
