// Measures a surface whose bands lie with the ranks of a team.
#pragma once

#include "engine/band_reader.hpp"
#include "engine/surface_set.hpp"
#include "inkvis/streaming/slab_extraction.hpp"

namespace inkvis {

/// The sums over the whole surface, given this rank's band of it on the host.
Measurements::Sums measure_bands(Team& team, const MeshSpan& mesh, const ExtractedBand& extracted, Band band,
                                 const Geometry& geometry, Box box);

}  // namespace inkvis
