// The whole job for all of an extraction's surfaces, at full resolution: what is measured and written.
#pragma once

#include "engine/load.hpp"
#include "engine/mesh.hpp"
#include "mesh/world_mesh.hpp"

namespace inkvis {

/// In world units.
struct Measurements {
  struct Entry {
    size_t surface;
    Piece piece;
    /// A world position that picks it, even if finishing has moved its surface.
    Double3 seed;
  };

  struct Sums : Piece {
    size_t pieces = 0;

    void add(const Piece& piece);
    void add(const Sums& others);
    /// Unset for a surface that is open.
    std::optional<double> enclosed() const { return open_edges == 0 ? std::optional(volume) : std::nullopt; }
  };

  /// Surface by surface, and then by falling area. It may be empty if only the sums were asked for.
  std::vector<Entry> pieces;
  /// The sums over all of them, and over each surface's own.
  Sums total;
  std::vector<Sums> surfaces;
  /// For each vertex of the set's mesh, its entry. Empty unless the options ask for it.
  std::vector<uint32_t> of_vertex;
};

struct SurfaceSet {
  Input input;
  /// With its levels as values.
  Extraction extraction;
  VolumeInfo info;
  /// All that were read.
  std::vector<std::string> files;

  /// Of the extraction, summed over the surfaces, before any cleaning.
  SurfaceReport report;
  std::string backend;
  std::string strategy;
  bool streamed = false;
  std::optional<Measurements> measurements;
  std::vector<std::string> notes;

  /// All surfaces in one, on the host.
  Mesh mesh{{}, {}, HostMesh{}};
  /// Set where that is only one rank's share of them.
  std::optional<MeshShare> share;
  /// The size of each whole surface, and as it was extracted.
  std::vector<MeshSize> parts, extracted;
  /// If they were simplified, how far each has moved at most, in world units.
  std::vector<double> deviations;
  /// Set where an array colours it: that array's bulk, and its value at each vertex less the middle of that.
  std::optional<Range> value_bulk;
  std::vector<float> values;

  MeshSize size() const { return share ? share->whole : mesh.span().size; }
  /// How many of the mesh's vertices are of one surface.
  uint64_t held_vertices(size_t surface) const;
  /// As the mesh's.
  WorldMesh world(std::span<const Rgb> colours = {}) const;
  SurfaceRequest request_for(const Isosurface& surface) const {
    return {surface.level.amount, surface.inside, extraction.cap, extraction.box};
  }
  double region_volume() const;
  /// The entry of the measured piece that is nearest to a world position. It needs each vertex's piece, and a vertex.
  size_t piece_near(Double3 point) const;
};

using SharedSurfaceSet = std::shared_ptr<const SurfaceSet>;

/// Listing the pieces needs the whole mesh in memory. The last also notes each vertex's piece.
enum class Measuring { none, sums, pieces, with_vertices };

/// None of these changes the mesh.
struct SurfaceSetOptions {
  Measuring measuring = Measuring::pieces;
  /// A file on the disk where a streamed mesh may wait; empty for the temporary folder.
  std::filesystem::path spool_beside;
  /// The one to time, and what makes it if it is no ink strategy.
  StrategyInfo strategy = kInkStrategies[1];
  surface::MakeSelector rivals = nullptr;
};

/// Streams the volume if it or its mesh does not fit. An overview is read again from its source. Both throw Error,
/// TooLarge or Cancelled.
SurfaceSet make_surfaces(Device& device, SharedVolume volume, const Extraction& extraction,
                         const SurfaceSetOptions& options, Progress& progress);
SurfaceSet make_surfaces(Device& device, const Opened& opened, const Extraction& extraction,
                         const SurfaceSetOptions& options, Progress& progress);
/// For a volume that is known not to fit.
SurfaceSet stream_surfaces(Device& device, const Opened& opened, const Extraction& extraction,
                           const SurfaceSetOptions& options, Progress& progress);

// The steps of that, for those who extract the meshes another way.

/// With its levels as values, and no mesh yet.
SurfaceSet begin_surface_set(Device& device, const AnyVolume& volume, Extraction extraction, Progress& progress);
std::filesystem::path spool_place(const SurfaceSetOptions& options);
/// Throws TooLarge for a mesh of over `most_bytes`.
void require_room_to_gather(MeshSize size, uint64_t most_bytes);
/// Given a mesh for each surface, from which hidden cells have not yet been dropped.
SurfaceSet finish_surface_set(Device& device, SurfaceSet set, std::vector<HostMesh> meshes,
                              const SurfaceSetOptions& options, Progress& progress);

}  // namespace inkvis
