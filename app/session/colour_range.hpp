// The values that a colour map spans unless it is told others.
#pragma once

#include "engine/surface_set.hpp"
#include "scene/scene.hpp"

namespace inkvis {

/// For an array of the same file, that is its bulk. Another volume, such as a potential or a local resolution, mostly
/// has its extremes far from the surfaces, so there it is the bulk of the values on those.
///
/// The volume or the set is coloured, and the scene is of that layer alone, with levels that are values.
Range usual_colour_range(const Scene& scene, Device& device, const Volume& volume);
Range usual_colour_range(const SurfaceSet& set);

}  // namespace inkvis
