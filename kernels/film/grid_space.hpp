// The space in which rays are straight and meshes are drawn.
#pragma once

#include "inkvis/core/geometry.hpp"

namespace inkvis {

/// Index space with each uneven axis stretched by its table. Tables are shifted and scaled to run as indices do, so
/// that float32 holds them.
struct GridSpace {
  Double3 origin;
  Matrix3<double> to_world;
  Matrix3<double> from_world;
  std::vector<float> tables;

  explicit GridSpace(const Geometry& geometry) : origin(geometry.to_world({})), to_world(geometry.axes) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& table = geometry.tables[axis];
      const double step = geometry.spacing()[axis] / length(geometry.axes.column[axis]);
      to_world.column[axis] = to_world.column[axis] * step;
      for (const double coordinate : table) tables.push_back(static_cast<float>((coordinate - table[0]) / step));
    }
    from_world = to_world.inverse();
  }

  /// Where the table of `axis` starts in a copy of `tables`, or null if it has none.
  static const float* table_in(const float* copy, const Geometry& geometry, int axis) {
    for (int before = 0; before < axis; ++before) copy += geometry.tables[before].size();
    return geometry.tables[axis].empty() ? nullptr : copy;
  }

  Float3 direction(Double3 world) const { return (from_world * world).as<float>(); }
};

}  // namespace inkvis
