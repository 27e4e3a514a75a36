// What VTK's legacy, XML and HDF formats share.
#pragma once

#include "volume/source.hpp"

namespace inkvis::io {

/// A range of VTK's point indices, which may start anywhere.
struct VtkExtent {
  Vec3<int64_t> low;
  Extent points;

  /// From the low and high index of each axis in turn.
  static VtkExtent from(std::span<const double> bounds);
};

/// The points of an image. `direction` is empty, or a matrix row after row.
Geometry image_geometry(const VtkExtent& extent, Double3 origin, Double3 spacing, std::span<const double> direction);

/// Records which array is shown. Given the geometry of `points`, moves it to the cells if the array is on them.
/// Returns the extent of the array's samples.
Extent use_array(Source& source, int index, Extent points);

/// Names the kind of data set, as any of the formats spells it, and says what to do instead.
[[noreturn]] void refuse_data_set(std::string_view kind);

}  // namespace inkvis::io
