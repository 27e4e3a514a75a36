// Fewer triangles for the same labels.
#pragma once

#include "inkvis/labels/walls.hpp"
#include "inkvis/mesh/simplifying.hpp"

namespace inkvis {

/// Collapses edges of the walls in place, so that neighbours still share them. Each label keeps its topology and its
/// volume, so it may stop above the goal, which counts the triangles of all shells. Returns the deviation, in world
/// units. The result is the same on every run. Throws TooLarge or Cancelled.
double simplify_walls(Device& device, Walls& walls, const Geometry& geometry, Box box, SimplifyGoal goal,
                      Progress& progress);

}  // namespace inkvis
