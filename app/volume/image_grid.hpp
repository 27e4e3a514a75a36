// The grid of the image that a mask or a segmentation was drawn on, which supplies what its own file leaves out.
#pragma once

#include "inkvis/core/geometry.hpp"

namespace inkvis {

struct ImageGrid {
  Extent extent;
  Geometry geometry;
  /// The image's, so that the mask follows no other.
  std::string file;

  bool operator==(const ImageGrid& other) const;

  /// The same samples, with axis `from[a]` as axis `a`.
  ImageGrid reordered(Int3 from) const;
  /// Of `samples` that start at the index `first`, and lie `step` apart.
  Geometry resampled(Extent samples, Double3 first, Double3 step) const;
  /// Where its slices lie along `normal`, rising. That has unit length, and both are in LPS and millimetres. Empty
  /// unless it has several slices across `normal`, an anatomical space and a unit.
  std::vector<double> slice_heights(Double3 normal) const;
};

}  // namespace inkvis
