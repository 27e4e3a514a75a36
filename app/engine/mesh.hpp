// One surface as a value, and the steps that finish it.
#pragma once

#include "engine/volume.hpp"
#include "inkvis/mesh/pieces.hpp"
#include "inkvis/mesh/simplifying.hpp"
#include "inkvis/surface/extractor.hpp"
#include "mesh/host_mesh.hpp"
#include "mesh/world_mesh.hpp"

namespace inkvis {

/// Vertices are in the volume's index space.
class Mesh {
 public:
  Geometry geometry;
  /// The samples that it was limited to, on whose faces any caps lie.
  Box box;

  /// It is in the device's memory, at the start of `buffers`.
  Mesh(Geometry placed, Box limits, const Device& device, std::unique_ptr<MeshTarget> buffers, MeshSize size);
  Mesh(Geometry placed, Box limits, HostMesh held);
  /// It stays on disk, and is read through a mapping.
  Mesh(Geometry placed, Box limits, std::unique_ptr<MeshSpool> spool);

  const MeshSpan& span() const { return span_; }
  /// What the writers take, of a mesh on the host. `colours` is empty, or has one for each vertex.
  WorldMesh world(std::span<const Rgb> colours = {}, const MeshShare* share = nullptr) const {
    return {span_, geometry, colours, {}, spool_.get(), share};
  }
  /// Of one on disk: gives up the memory that reading it has taken.
  void let_go() const {
    if (spool_) spool_->let_go();
  }
  /// An ordinal, or kHost.
  int device() const { return device_; }
  /// Copies only if it is not in plain host memory already.
  HostMesh into_host(Device& device) &&;
  /// The same for the device's memory, where it can then be written to. If that throws TooLarge, it is on the host.
  void move_to(Device& device);

 private:
  MeshSpan span_;
  int device_ = kHost;
  /// One of these three owns it.
  std::unique_ptr<MeshTarget> buffers_;
  HostMesh held_;
  std::unique_ptr<MeshSpool> spool_;
};

/// Extracts into `target`, and leaves out the volume's hidden cells.
SurfaceReport extract_into(MeshTarget& target, SurfaceExtractor& extractor, const Volume& volume,
                           const SurfaceRequest& request);

struct Extracted {
  Mesh mesh;
  SurfaceReport report;
};

/// The mesh is always in the canonical order. If the request's strategy has another `ordering`, it is run first, and
/// the report is of that run. Throws TooLarge if the mesh does not fit whole.
Extracted extract(SurfaceExtractor& extractor, const Volume& volume, SurfaceRequest request, Ordering ordering);

/// These steps take a mesh on the host or on `device`, and leave their work on `device`. If they throw, the mesh that
/// they were given still has its shape, so that another device can try.
Mesh keep_pieces(Device& device, Mesh&& mesh, const PieceFilter& filter);
Mesh smooth(Device& device, Mesh&& mesh, int passes, Progress& progress);

struct Simplified {
  Mesh mesh;
  /// The greatest distance from the mesh that it was made from, in world units.
  double deviation;
};

/// The meshes are of one volume and box, and share the budget. It stops above that where no sound mesh is smaller.
std::vector<Simplified> simplify(Device& device, std::span<Mesh> meshes, SimplifyGoal goal, Progress& progress);

struct Measured {
  /// By falling area.
  std::vector<Piece> pieces;
  /// Each vertex's piece, if that was asked for.
  std::vector<uint32_t> of_vertex;
};

/// These two need the mesh on the device. The values are less the array's centre.
Measured measure(Device& device, const Mesh& mesh, bool with_vertices = false);
std::vector<float> values_at_vertices(Device& device, const Mesh& mesh, const ColourArray& array);

}  // namespace inkvis
