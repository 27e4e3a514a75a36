// Colours by which the surfaces of several layers can be told apart.
#pragma once

#include "scene/scene.hpp"

namespace inkvis {

/// Gives each surface of a layer a colour that no surface before it has, while there are any left. A signed pair is red
/// and blue if it can be, or else yellow and green.
void make_stand_out(Scene& scene, size_t layer);

}  // namespace inkvis
