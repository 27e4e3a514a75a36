// Which pieces of a mesh a filter keeps.
#pragma once

#include "engine/extraction.hpp"
#include "inkvis/mesh/pieces.hpp"

namespace inkvis {

/// Collapses the triangles of the pieces that `filter` drops, in place in the finder's device's memory. Seeds count for
/// whichever surface they name; see PieceFilter::of_surface.
void collapse_pieces(PieceFinder& finder, const MeshSpan& mesh, const Geometry& geometry, Box box,
                     const PieceFilter& filter);

}  // namespace inkvis
