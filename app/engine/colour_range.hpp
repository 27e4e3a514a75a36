// The values that a colour map spans unless it is told others.
#pragma once

#include "engine/surface_set.hpp"

namespace inkvis {

/// For an array of the same file, that is its bulk. Another volume, such as a potential or a local resolution, mostly
/// has its extremes far from the surfaces, so there it is the bulk of the values on those.
///
/// The volume or the set is coloured, and the extraction's levels are values.
Range usual_colour_range(Device& device, const Volume& volume, const Extraction& extraction);
Range usual_colour_range(const SurfaceSet& set);

}  // namespace inkvis
