// Small pictures to choose by. Each function throws Error, TooLarge or Cancelled.
#pragma once

#include "render/image.hpp"
#include "render/renderer.hpp"

namespace inkvis {

/// The 3D view alone, without annotations, and fitted to what it shows.
Image thumbnail_of(Renderer& renderer, Scene scene, const Contents& contents, int width, int height,
                   Progress& progress);

/// The middle one of an input's `slices`, in grey and in its true proportions. It reads no other.
Image middle_slice_of(Device& device, Input input, int slices, int side, Progress& progress);

}  // namespace inkvis
