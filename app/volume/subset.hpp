// Applies the options that are the same for every format to a source's description.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

/// Which of a source's samples make the volume.
struct Subset {
  /// Of the result.
  VolumeInfo info;
  /// The first sample taken, and how many along each axis make one sample of the result.
  Int3 low, bin;
  /// Whether that is the middle one of them, and not their mean.
  bool takes_middle = false;
  /// Unset for the magnitude.
  std::optional<int> component;
  /// Whether the source's rescale is applied to the samples rather than passed on.
  bool applies_rescale = false;
  /// Whether a sample of the result is other than its stored bytes, binning aside.
  bool converts = false;
};

/// Throws NeedsOptions if positions and directions would not fit the float32 that meshes and rays use.
void check_scale(const VolumeInfo& info);

/// Reports options that do not fit the source.
Subset select(RowSource& source, const LoadOptions& options);

}  // namespace inkvis::io
