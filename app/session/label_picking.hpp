// Which label is at a place in the world.
#pragma once

#include "engine/volume.hpp"
#include "scene/label_looks.hpp"

namespace inkvis {

/// Both give the number of a label that `looks` shows, or 0. The first is of the voxel that has the point in it.
uint32_t label_in_voxel(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 point);
/// Of a point on a label's surface, seen along `way`. Smoothing may have left it just outside that label's voxels.
uint32_t label_behind(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 point, Double3 way);

}  // namespace inkvis
