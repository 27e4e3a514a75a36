// The meshes that Python holds, and all that is done with them. None is ever changed: each step makes another.
#pragma once

#include "engine/surface_set.hpp"
#include "python/source.hpp"

namespace inkvis::python {

struct HeldMesh {
  Mesh mesh;
  /// Set for a label's.
  std::optional<Rgb> colour;
  /// Of an isosurface.
  std::optional<double> level;
  /// If it was simplified, how far that moved it at most, in world units.
  std::optional<double> deviation;

  /// The same kind of surface in another shape.
  HeldMesh with(Mesh other) const { return {std::move(other), colour, level, deviation}; }
};

/// Of the layer, the first surface counts, with its cap and its box in the array's axes, and what its input does to the
/// samples.
HeldMesh isosurface(Worker& worker, const Source& source, const Layer& layer, Notes& notes, Progress& progress);

/// Chooses pieces, smooths and simplifies, as the layer says.
HeldMesh finished(Worker& worker, const HeldMesh& held, const Layer& layer, Notes& notes, Progress& progress);

/// By falling area. The second's are on the host.
std::vector<Piece> measured(Worker& worker, const HeldMesh& held);
std::vector<HeldMesh> split_into_pieces(Worker& worker, const HeldMesh& held);

/// The three have room for all the vertices or triangles.
void export_arrays(Worker& worker, const HeldMesh& held, Outlet::Wanted positions, Outlet::Wanted normals,
                   Outlet::Wanted faces);

void save_mesh(Worker& worker, const HeldMesh& held, const std::string& path, Notes& notes, Progress& progress);

/// A mesh's bytes, for another process that runs the same version. The second throws Error if they are not that.
std::string serialised(Worker& worker, const HeldMesh& held);
HeldMesh deserialised(std::string_view bytes);

}  // namespace inkvis::python
