// What stands in for a volume that is too large to show.
#pragma once

#include "volume/volume_info.hpp"

namespace inkvis {

/// A volume's stand-ins are numbered by their coarseness. 1 is the volume itself. Then come the coarser levels of a
/// multiscale store, if it is one, and then the last of those binned by 2, 3 and so on.
struct Overview {
  int coarseness = 1;
  /// Unset where the volume's own samples are binned.
  std::optional<int> resolution;
  int bin = 1;
  /// How many of the volume's samples one of its own spans.
  Double3 step{1, 1, 1};
  /// The first of those that its first sample spans, once it is loaded.
  Double3 offset;

  /// `full` is the volume that `load` gives.
  static Overview of(const VolumeInfo& full, const LoadOptions& load, int coarseness);

  /// False for the volume itself.
  explicit operator bool() const { return coarseness > 1; }
  /// From the volume's region.
  Region region(Region full) const;
  /// From the volume's indices to its own.
  Box own_box(Box full) const;
  /// The other way: all samples that the box stands in for.
  Box full_box(Box own) const;
  /// Such as "binned by 2" or "at resolution level 3".
  std::string description() const;
};

/// Such as "level 2 of 0 to 5". Empty unless it is of a multiscale store.
std::string level_text(const VolumeInfo& info);

}  // namespace inkvis
