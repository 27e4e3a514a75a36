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
  /// Its bounds, in index space.
  Float3 low, high;

  /// These two need the edges to have been checked.
  bool is_open() const { return open_edges != 0; }
  bool is_cavity() const { return !is_open() && volume < 0; }
  double area_without_caps() const { return area - cap_area; }

  bool touches(Box box) const {
    const Float3 gaps = lesser(low - box.low.as<float>(), box.high.as<float>() - high);
    return gaps.x <= 0 || gaps.y <= 0 || gaps.z <= 0;
  }
};

/// Which piece each vertex is in. Triangles that share a vertex are connected.
class PieceLabels {
 public:
  struct View {
    /// From zero, in an order that differs from run to run.
    uint32_t* numbers;
    const uint32_t* parents;

    INKVIS_HD bool is_first(uint64_t vertex) const { return parents[vertex] == vertex; }
  };

  explicit PieceLabels(Device& device) : device_(device) {}

  /// Returns the number of pieces.
  uint32_t find(const MeshSpan& mesh);
  View view() const { return {numbers_.as<uint32_t>(), parents_.as<uint32_t>()}; }
  /// The position of each piece's first vertex, in the order of those.
  std::vector<Float3> first_positions(const MeshSpan& mesh);

 private:
  Device& device_;
  Buffer parents_{device_.memory()};
  Buffer numbers_{device_.memory()};
};

/// It holds until its finder is used again.
struct FoundPieces {
  MeshSpan mesh;
  Geometry geometry;
  Box box;
  /// By falling area.
  std::vector<Piece> pieces;
  /// For each vertex, its piece's place among them. In the device's memory.
  const uint32_t* of_vertex = nullptr;
};

/// Owns its scratch memory between calls, so that it can run at every step of a drag.
class PieceFinder {
 public:
  explicit PieceFinder(Device& device) : device_(device) {}

  Device& device() const { return device_; }

  /// `box` is what the mesh was limited to.
  FoundPieces find(const MeshSpan& mesh, const Geometry& geometry, Box box, bool check_edges);
  /// Collapses every triangle of the other pieces to three zero indices.
  void keep_only(const FoundPieces& found, const std::vector<bool>& keep);

 private:
  Device& device_;
  PieceLabels labels_{device_};
  Buffer pieces_{device_.memory()};
  Buffer edges_{device_.memory()};
  Buffer small_{device_.memory()};
};

}  // namespace inkvis
