// Extraction from volumes that do not fit, one slab of layers at a time.
#pragma once

#include "inkvis/streaming/slab_feed.hpp"
#include "inkvis/surface/request.hpp"

namespace inkvis {

/// Gives `take` the mesh of the ordered strategy in consecutive parts, in host memory and with their final indices. A
/// part may hold only vertices, or only triangles. The device's memory stays within the feed's budget; the caps wait
/// in host memory until the end. Throws TooLarge if not even one layer's surface fits.
SurfaceReport extract_in_slabs(SlabFeed& feed, const SurfaceRequest& request, Progress& progress,
                               const std::function<void(const MeshSpan&)>& take);

}  // namespace inkvis
