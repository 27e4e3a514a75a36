// Measures a surface that was extracted in slabs, a few layers at a time, so that it need never be in memory whole.
#pragma once

#include "engine/band_reader.hpp"
#include "engine/surface_set.hpp"
#include "inkvis/streaming/slab_extraction.hpp"

namespace inkvis {

/// The sums over a surface of `set`, given the band of it that starts at `first` in the set's mesh. Without a team,
/// that band is all of it.
Measurements::Sums measure_bands(Team* team, const SurfaceSet& set, MeshSize first, const ExtractedBand& extracted,
                                 Band band, Progress& progress);

}  // namespace inkvis
