// Puts a mask whose file lacks a geometry on the image that it was drawn on.
#pragma once

#include "engine/input.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// Whether its file leaves out what an image could supply, or has only the geometry that tools write for none.
bool may_need_image(const Input& input, const VolumeInfo& header);

/// What a mask and one image have to do with each other.
struct MaskFit {
  enum class Kind {
    /// These are in order of preference. The mask is to take `grid`.
    takes_grid,
    /// The same, if the reader then finds each of its frames on one of the grid's slices.
    takes_slices,
    /// The mask is to give up the one that it has taken.
    loses_grid,
    /// It is on the image already, so others of its size are no cause for doubt.
    lies_on,
    /// They have as many samples, but the mask lies elsewhere, and nothing shows safely how to mend that.
    misses,
    unrelated
  };

  Kind kind = Kind::unrelated;
  ImageGrid grid;
};

/// The headers are of whole volumes, as they are stored. `sets_frame` says whether the image is the first layer.
MaskFit fit_mask(const Input& mask, const VolumeInfo& of_mask, const Input& image, const VolumeInfo& of_image,
                 bool sets_frame);

}  // namespace inkvis
