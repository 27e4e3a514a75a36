// What VTK's legacy, XML and HDF formats share.
#pragma once

#include "volume/row_source.hpp"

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

/// As `choose_array`, but an array of flags is never the default.
int choose_vtk_array(const std::vector<ArrayInfo>& arrays, const std::string& wanted, std::string_view active);

/// Gathers the points and cells that a grid's flags hide: those of vtkGhostType, and of the Probe filter's mask.
class Blanking {
 public:
  /// `shown` is the array that is loaded.
  Blanking(Extent points, ArrayInfo shown, const Request& request)
      : points_(points), shown_(std::move(shown)), request_(request) {}

  /// Whether `add` has a use for it.
  bool wants(const ArrayInfo& array) const;
  /// Reads the flags of the whole grid, or of a piece that starts at `low`.
  void add(const ArrayInfo& array, const RowSource& flags, Int3 low = {});
  /// Marks the source's samples and cells.
  void apply(RowSource& source);

 private:
  Extent points_;
  ArrayInfo shown_;
  const Request& request_;
  /// Made at the first that is hidden. Both have the extent of the points.
  std::optional<BitGrid> hidden_points_, hidden_cells_;
};

/// Records which array is shown. Given the geometry of `points`, moves it to the cells if the array is on them.
/// Returns the extent of the array's samples.
Extent use_array(RowSource& source, int index, Extent points);

}  // namespace inkvis::io
