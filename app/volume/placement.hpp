// The steps that readers share in building a Geometry.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

/// The first three of `values`, each `stride` apart.
inline Double3 vector_at(const double* values, size_t stride = 1) {
  return {values[0], values[stride], values[2 * stride]};
}

/// From nine values, row after row.
inline Matrix3<double> matrix_from_rows(const double* values) {
  return {{vector_at(values, 3), vector_at(values + 1, 3), vector_at(values + 2, 3)}};
}

/// Multiplies each axis by its spacing.
void scale_axes(Geometry& geometry, Double3 spacing);

/// Puts the samples at `positions` along the axis's present direction, which has length 1. They must rise or fall
/// throughout. The axis stays even if none is further than `tolerance` steps from where that would put it.
void set_positions(Geometry& geometry, int axis, std::vector<double> positions, double tolerance = 1e-4);

/// Makes the axis even, keeping its direction and its first sample's place.
void set_spacing(Geometry& geometry, int axis, double step);

/// Given the first two axes, sets the origin and the third from the first sample of each slice. There are at least
/// two, and they rise along `normal`. Notes tilt and gaps, and reports slices that do not lie on a line.
void place_slices(const std::vector<Double3>& positions, Double3 normal, RowSource& source);

/// The cells between `points`. As in VTK, an axis of one point has one layer of cells.
Extent cells_of(Extent points);
/// Moves the samples from a grid's points to the centres of its cells.
void move_to_cell_centres(Geometry& geometry, Extent points);

/// Replaces axes that are zero or not finite by unit steps, with a note. Reports axes that still span no volume.
void complete_geometry(RowSource& source);
bool spans_volume(const Matrix3<double>& axes);

/// One spelling for each unit of length ("micron" and "um" give "µm"), and none for "pixel".
std::string unit_named(std::string_view name);
/// Unset for a unit that is not known.
std::optional<double> metres_in(std::string_view unit);
/// How many of the source's unit make one of `unit`. 1 for none, or with a note if either is unknown.
double unit_ratio(std::string_view unit, RowSource& source);

}  // namespace inkvis::io
