// Each label's own surface, made from the walls: closed, manifold and facing outward.
#pragma once

#include "inkvis/labels/walls.hpp"

namespace inkvis {

/// In a device's memory, label after label. Two neighbours have the same triangles, on the same points, turned over.
struct Shells {
  explicit Shells(const Memory& memory) : buffers(memory), owners(memory), neighbours(memory) {}

  MeshSpan mesh() const { return buffers.span(starts.empty() ? MeshSize{} : starts.back()); }
  MeshSize size_of(uint32_t label) const {
    return {starts[label + 1].vertices - starts[label].vertices, starts[label + 1].triangles - starts[label].triangles};
  }

  /// Indices count from the first vertex of all.
  MeshBuffers buffers;
  /// The label of each vertex, and the one beyond each triangle.
  Buffer owners, neighbours;
  /// By label, with one more for the end.
  std::vector<MeshSize> starts;
};

/// `highest` is as in WallRequest. The result is the same on every run. Throws TooLarge.
Shells shells_of(Device& device, const WallSpan& walls, uint32_t highest);

/// In world units.
struct LabelMeasures {
  double volume = 0, area = 0;
  /// Of what is enclosed.
  Double3 centroid;
};

/// By label.
std::vector<LabelMeasures> measure(Device& device, const Shells& shells, const Geometry& geometry);

/// Writes the triangles that can be seen when only the labels with a `shown` entry are drawn, and returns their number.
/// Of a wall between two of those, it takes the higher one's side if `inner_walls` is set, and otherwise none.
/// `indices` is in the device's memory, and null only counts.
uint64_t visible_triangles(Device& device, const Shells& shells, const std::vector<uint8_t>& shown, bool inner_walls,
                           uint32_t* indices);

}  // namespace inkvis
