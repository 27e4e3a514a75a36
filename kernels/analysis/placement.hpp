// A volume's geometry, for kernels.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

struct Placement {
  Matrix3<double> axes;
  /// Null for an even axis.
  const double* tables[3];
  Int3 table_sizes;

  INKVIS_HD double coordinate(int axis, double index) const {
    if (tables[axis] == nullptr) return index;
    const int i = clamped(static_cast<int>(index), 0, table_sizes[axis] - 2);
    return tables[axis][i] + (index - i) * (tables[axis][i + 1] - tables[axis][i]);
  }

  INKVIS_HD double index_at(int axis, double coordinate) const {
    const double* table = tables[axis];
    if (table == nullptr) return coordinate;
    int low = 0;
    for (int high = table_sizes[axis] - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (table[middle] <= coordinate ? low : high) = middle;
    }
    return low + (coordinate - table[low]) / (table[low + 1] - table[low]);
  }
  INKVIS_HD Double3 index_at(Double3 coordinates) const {
    return {index_at(0, coordinates.x), index_at(1, coordinates.y), index_at(2, coordinates.z)};
  }
  /// From the geometry's origin.
  INKVIS_HD Double3 offset_of(Float3 index) const {
    return axes * Double3{coordinate(0, index.x), coordinate(1, index.y), coordinate(2, index.z)};
  }
};

/// Holds the tables in a device's memory.
class ResidentPlacement {
 public:
  ResidentPlacement(Device& device, const Geometry& geometry) : view_{geometry.axes, {}, {}} {
    for (int axis = 0; axis < 3; ++axis) {
      if (geometry.tables[axis].size() < 2) continue;
      tables_[axis] = device.upload(geometry.tables[axis]);
      view_.tables[axis] = tables_[axis].as<double>();
      view_.table_sizes[axis] = static_cast<int>(geometry.tables[axis].size());
    }
  }

  const Placement& view() const { return view_; }

 private:
  Placement view_;
  Buffer tables_[3]{Buffer(), Buffer(), Buffer()};
};

}  // namespace inkvis
