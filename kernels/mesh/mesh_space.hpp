// Where finishing works: float32 along the grid's own axes, in which lengths have their true proportions.
#pragma once

#include <algorithm>

#include "inkvis/analysis/placement.hpp"

namespace inkvis {

/// Its unit is the least spacing, so with cubic voxels it is index space. The faces of cells are normal to its axes.
struct MeshSpace {
  Placement placement;
  /// For each axis, the coordinate of its first sample, and units for each of its coordinate's.
  Double3 start;
  Float3 scale;
  /// The directions of the grid's axes, which matter only if they are not at right angles.
  Matrix3<float> shear;
  bool is_sheared;
  bool is_even;
  /// In world units.
  double unit;

  INKVIS_HD float place(int axis, float index) const {
    if (placement.tables[axis] == nullptr) return index * scale[axis];
    return static_cast<float>((placement.coordinate(axis, index) - start[axis]) * scale[axis]);
  }

  INKVIS_HD Float3 place(Float3 index) const {
    return is_even ? index * scale : Float3{place(0, index.x), place(1, index.y), place(2, index.z)};
  }

  /// Takes a placed point to where distances are true even on a sheared grid.
  INKVIS_HD Float3 sheared(Float3 placed) const { return is_sheared ? shear * placed : placed; }

  INKVIS_HD float index_of(int axis, float placed) const {
    return static_cast<float>(placement.index_at(axis, static_cast<double>(placed) / scale[axis] + start[axis]));
  }

  /// The size of the cell round `index`. A normal here, times that, is one in index space.
  INKVIS_HD Float3 stretch(Float3 index) const {
    if (is_even) return scale;
    const Float3 low{std::floor(index.x), std::floor(index.y), std::floor(index.z)};
    return place(low + Float3{1, 1, 1}) - place(low);
  }
};

/// Holds an uneven grid's tables in a device's memory. The geometry must outlive it.
class ResidentMeshSpace {
 public:
  ResidentMeshSpace(Device& device, const Geometry& geometry) : geometry_(geometry), placement_(device, geometry) {
    const Double3 spacing = geometry.spacing();
    const double unit = std::min({spacing.x, spacing.y, spacing.z});
    Double3 start, scale;
    Matrix3<double> directions;
    for (int axis = 0; axis < 3; ++axis) {
      start[axis] = geometry.coordinate(axis, 0);
      scale[axis] = length(geometry.axes.column[axis]) / unit;
      directions.column[axis] = normalized(geometry.axes.column[axis]);
    }
    const bool is_sheared = std::abs(directions.determinant()) < 1 - 1e-9;
    view_ = {placement_.view(), start, scale.as<float>(), directions.as<float>(), is_sheared, geometry.is_even(), unit};
  }

  const MeshSpace& view() const { return view_; }

  /// MeshSpace::place, for the host.
  Double3 place(Double3 index) const {
    for (int axis = 0; axis < 3; ++axis) index[axis] = geometry_.coordinate(axis, index[axis]);
    return (index - view_.start) * view_.scale.as<double>();
  }

 private:
  const Geometry& geometry_;
  ResidentPlacement placement_;
  MeshSpace view_{};
};

}  // namespace inkvis
