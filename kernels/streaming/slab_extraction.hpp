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

/// What the cells between two heights add to a mesh.
struct ExtractedBand {
  /// Of what is its own.
  SurfaceReport report;
  /// Its triangles also use the first vertices of the band above, and the first of that one's caps.
  uint64_t borrowed = 0, borrowed_by_caps = 0;
};

/// The same for the cells from height `low` to `high`, which lie within the request's box. The mesh that `take` gets
/// has its own vertices, then the borrowed ones, and then the same for its caps. The whole mesh has all bands' own
/// vertices in turn and then all those of their caps, and likewise their triangles.
ExtractedBand extract_band(SlabFeed& feed, const SurfaceRequest& request, int low, int high, Progress& progress,
                           const std::function<void(const MeshSpan&)>& take);

}  // namespace inkvis
