// Extraction from volumes that do not fit, one slab of layers at a time.
#pragma once

#include <functional>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/progress.hpp"

namespace inkvis {

struct SlabSource {
  Extent extent;
  /// Of the widest samples that `read` gives.
  size_t sample_bytes;
  /// The layers from `first` to `last` in host memory, which may be `owner`'s. Called on another thread.
  std::function<VolumeView(int first, int last, Buffer& owner)> read;
};

/// For a volume that is whole in host memory.
SlabSource slabs_of(const VolumeView& volume);

/// Gives `take` the mesh of the ordered strategy in consecutive parts, in host memory and with their final indices.
/// The next slab is read and sent while one is extracted. At most `budget` bytes of the back end's memory are used;
/// the caps wait in host memory until the end. Throws TooLarge if not even a few layers fit.
SurfaceReport extract_in_slabs(Backend& backend, const SlabSource& source, const SurfaceRequest& request,
                               uint64_t budget, Progress& progress, const std::function<void(const MeshSpan&)>& take);

}  // namespace inkvis
