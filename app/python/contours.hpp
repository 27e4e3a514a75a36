// Bare marching cubes, whose vertices lie exactly at the crossings: for scikit-image's callers, and for gradients.
#pragma once

#include "inkvis/mesh/arrays.hpp"
#include "python/source.hpp"

namespace inkvis::python {

/// Which samples are inside.
enum class InsideRule {
  above,
  below,
  /// As scikit-image has it: those that exceed the level once they are rounded to float32.
  above_in_float32
};

/// On a worker's device.
struct Contour {
  SharedVolume volume;
  double level;
  Mesh mesh;
};

Contour contour_of(Worker& worker, const Source& source, double level, InsideRule rule);

/// Those that are wanted have room for all the vertices or triangles. See mesh/crossings.hpp.
struct ContourArrays {
  Outlet::Wanted positions, faces, normals, ranges, edges;
  bool has_double_positions = false;
  Facing facing = Facing::outward;
};
void export_contour(Worker& worker, const Contour& contour, const ContourArrays& arrays);

/// The source's samples are floats, and the two gradients are of their type. All are on the worker's device.
void export_gradient(Worker& worker, const Source& source, double level, std::span<const int64_t> edges,
                     const void* by_position, void* by_sample);

/// Of the finite samples. Unset if there are none.
std::optional<Range> range_of(Worker& worker, const Source& source);

}  // namespace inkvis::python
