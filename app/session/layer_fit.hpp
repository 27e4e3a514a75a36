// Whether layers lie on each other as their user is likely to have meant.
#pragma once

#include "scene/camera.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// A sentence for a layer that lies apart from all those before it, or else nothing. Entries may be null.
std::string overlap_note(const std::vector<const VolumeInfo*>& placed, size_t layer);

/// Out to the faces of the outermost voxels.
BoxCorners voxel_corners_of(const Geometry& geometry, Box box);

}  // namespace inkvis
