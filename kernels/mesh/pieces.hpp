// The connected pieces of a mesh, with their areas and volumes, in the device's memory.
#pragma once

#include <optional>
#include <vector>

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// In world units.
struct Piece {
  uint64_t triangles = 0;
  double area = 0;
  /// The part of `area` that lies on the faces of the box.
  double cap_area = 0;
  /// Enclosed, so negative for the wall of a cavity. Means nothing if there are open edges.
  double volume = 0;
  /// Of the surface.
  Double3 centre;
  /// Edges with one triangle, and with more than two. Zero unless edges were checked.
  uint64_t open_edges = 0;
  uint64_t non_manifold_edges = 0;
  /// The piece's lowest vertex index.
  uint32_t first_vertex = 0;
};

/// Owns its scratch memory between calls, so that it can run at every step of a drag.
class PieceFinder {
 public:
  explicit PieceFinder(Device& device) : device_(device) {}

  /// The pieces by falling area. Triangles that share a vertex are connected. `box` is what the mesh was limited to.
  std::vector<Piece> find(const MeshSpan& mesh, const Geometry& geometry, Box box, bool check_edges);

  /// The next two act on the mesh last given to `find`, and name pieces by their place in its result.
  /// The piece with the vertex nearest to a world point.
  size_t nearest(Double3 point);
  /// Collapses every triangle of the other pieces to three zero indices.
  void keep_only(const std::vector<bool>& keep);

 private:
  Device& device_;
  MeshSpan mesh_;
  Geometry geometry_;
  /// For each piece, by falling area, its number in `numbers_`.
  std::vector<uint32_t> order_;
  Buffer parents_{device_.memory()};
  Buffer numbers_{device_.memory()};
  Buffer pieces_{device_.memory()};
  Buffer edges_{device_.memory()};
  Buffer small_{device_.memory()};
};

}  // namespace inkvis
