// The three slices that a saved picture shows beside its 3D view.
#pragma once

#include "render/image.hpp"
#include "session/contents.hpp"

namespace inkvis {

/// How much of a picture's width they take; 0 if it is too small to hold them.
int slice_column_width(int width, int height);

/// `view`, with the slices in a column of that width to its right. `scene` has its defaults resolved. Throws TooLarge.
Image with_slice_column(const Image& view, int width, Device& device, const Scene& scene, const Contents& contents);

}  // namespace inkvis
