// Surfaces that a team extracts, each rank from its own band of the volume.
#pragma once

#include "engine/surface_set.hpp"
#include "engine/team.hpp"

namespace inkvis {

/// Each rank gets its share of the set that one process would make, with the counts and measurements of the whole. If
/// the work needs the whole mesh, the first rank gets that instead, and the others get nothing. The input is neither
/// labels nor derived, and has no colours.
std::optional<SurfaceSet> share_surfaces(Team& team, Device& device, const Opened& opened, const Extraction& extraction,
                                         const SurfaceSetOptions& options, Progress& progress);

}  // namespace inkvis
