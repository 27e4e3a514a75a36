// A scene's finished surfaces at full resolution: what is measured and exported.
#pragma once

#include "inkvis/mesh/pieces.hpp"
#include "mesh/host_mesh.hpp"
#include "mesh/spool.hpp"
#include "mesh/world_mesh.hpp"
#include "scene/dataset.hpp"

namespace inkvis {

/// In world units.
struct Measurements {
  struct Entry {
    size_t surface;
    Piece piece;
  };

  struct Sums : Piece {
    size_t pieces = 0;

    void add(const Piece& piece);
    /// Unset for a surface that is open.
    std::optional<double> enclosed() const { return open_edges == 0 ? std::optional(volume) : std::nullopt; }
  };

  /// Surface by surface, and then by falling area.
  std::vector<Entry> pieces;
  /// The sums over all of them, and over each surface's own.
  Sums total;
  std::vector<Sums> surfaces;
};

struct Product {
  /// With its levels as values.
  Scene scene;
  VolumeInfo info;
  Box box;
  /// Of the extraction, summed over the surfaces, before any cleaning.
  SurfaceReport report;
  std::string backend;
  std::string strategy;
  bool streamed = false;
  std::optional<Measurements> measurements;
  std::vector<std::string> notes;

  /// All surfaces in one, in host memory.
  MeshSpan mesh;
  /// The size of each surface in it.
  std::vector<MeshSize> parts;
  std::vector<Rgb> colours;
  HostMesh held;
  std::unique_ptr<MeshSpool> spool;

  bool is_of(const Scene& other) const { return scene.has_surfaces_of(other); }
  WorldMesh world() const { return {mesh, info.geometry, colours}; }
  double region_volume() const;
};

using SharedProduct = std::shared_ptr<const Product>;

/// What to do about measurements, which need the whole mesh in memory.
enum class Measuring { none, if_possible, needed };

struct ProductOptions {
  Measuring measuring = Measuring::needed;
  uint64_t memory_limit = std::numeric_limits<uint64_t>::max();
  /// A file on the disk where a streamed mesh may wait; empty for the temporary folder.
  std::filesystem::path spool_beside;
};

/// Streams the volume if it or its mesh does not fit. `dataset` may be null, or an overview; it is used if it is the
/// scene's volume at full resolution. Throws Error, TooLarge or Cancelled.
Product make_product(Backend& backend, const Scene& scene, SharedDataset dataset, const ProductOptions& options,
                     Progress& progress);

/// Collapses the triangles of the pieces that `filter` drops, in the back end's memory.
void filter_pieces(PieceFinder& finder, const MeshSpan& mesh, const Geometry& geometry, Box box,
                   const PieceFilter& filter);

}  // namespace inkvis
