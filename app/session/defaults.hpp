// The choices that a scene leaves to its data.
#pragma once

#include "session/contents.hpp"

namespace inkvis {

/// Of a volume that has been surveyed.
Range usual_window(const Volume& volume);

/// Levels become values, and the camera, ranges and positions are set. They then hold while time steps change.
void resolve_defaults(Scene& scene, Device& device, const Contents& contents);
/// The same for a scene of one layer.
void resolve_defaults(Scene& scene, Device& device, const Volume& volume);

/// Clears the levels and ranges that were chosen for other values. The surfaces' colours stay.
void forget_values(Layer& layer);
/// Hands back to the data the choices that were made for another grid, other values, or another colour array.
void forget_choices(Scene& scene, size_t number, const Volume& before, const Volume& now);
/// For the first layer, after an undo: converts what that leaves of the view, if it brings another space or unit.
void carry_viewpoint(View& view, const Volume& before, const Volume& now);

}  // namespace inkvis
