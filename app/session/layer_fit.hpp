// Whether layers lie on each other as their user is likely to have meant.
#pragma once

#include "scene/camera.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// Gives `mask`, whose file states no spacing, the spacing, origin, space and unit of `image`, which has as many
/// samples. Both descriptions are of whole volumes as they are stored, and `describe` gives such for another input of
/// the mask. Unset if no settings would put it there. `sets_frame` says whether the image is the scene's first layer.
std::optional<Layer> fitted_to(Layer mask, const VolumeInfo& of_mask, const Input& image, VolumeInfo of_image,
                               bool sets_frame, const std::function<VolumeInfo(const Input&)>& describe);

/// A sentence for a layer that lies apart from all those before it, or else nothing. Entries may be null.
std::string overlap_note(const std::vector<const VolumeInfo*>& placed, size_t layer);

/// Out to the faces of the outermost voxels.
BoxCorners voxel_corners_of(const Geometry& geometry, Box box);

}  // namespace inkvis
