// Whether layers lie on each other as their user is likely to have meant.
#pragma once

#include "scene/camera.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// For whole volumes: whether `own` has the size of `other`, and states no spacing where theirs differ. Masks are often
/// saved so.
bool lacks_spacing_of(const VolumeInfo& own, const VolumeInfo& other);
/// Whether the two have their samples in the same places.
bool have_same_grid(const VolumeInfo& one, const VolumeInfo& other);

/// A sentence for a layer that lies apart from all those before it, or that lacks the geometry of one of its own size.
/// Otherwise it is empty. Entries may be null.
std::string fit_note(const std::vector<const VolumeInfo*>& placed, size_t layer);

/// Out to the faces of the outermost voxels.
BoxCorners voxel_corners_of(const Geometry& geometry, Box box);

}  // namespace inkvis
