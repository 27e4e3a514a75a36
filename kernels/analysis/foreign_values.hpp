// One volume's values at the places of another grid, as both lie in the world.
#pragma once

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/analysis/placement.hpp"

namespace inkvis {

struct ForeignValues {
  /// Its axes lead to the coordinates of `to`, once `offset` is added.
  Placement from, to;
  Double3 offset;
  ValueReader reader;
  Extent extent;

  /// Finds the volume's index for one of the grid's. The outermost samples hold for half a step, and beyond that it
  /// returns false.
  INKVIS_HD bool find(Float3 index, Float3& there) const {
    there = to.index_at(from.offset_of(index) + offset).as<float>();
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      // Headers round their geometry, and grids that are meant to be the same should give each other their own samples.
      constexpr float kRounding = 1e-3F;
      const auto last = static_cast<float>(extent[axis] - 1);
      if (!(there[axis] >= -0.5F - kRounding && there[axis] <= last + 0.5F + kRounding)) return false;
      const float whole = std::floor(there[axis] + 0.5F);
      there[axis] = quick_clamp(std::fabs(there[axis] - whole) < kRounding ? whole : there[axis], 0, last);
    }
    return true;
  }

  /// Less the reader's centre, and trilinear. It is NaN outside the volume.
  INKVIS_HD float at(Float3 index) const {
    Float3 there;
    return find(index, there) ? reader.between(there) : NAN;
  }
};

/// Holds the tables of both grids in a device's memory.
class ResidentForeignValues {
 public:
  /// `volume`, which lies at `placed`, is to be read at the indices of `grid`, less `centre`.
  ResidentForeignValues(Device& device, const Geometry& grid, const VolumeView& volume, const Geometry& placed,
                        double centre)
      : from_(device, grid),
        to_(device, placed),
        view_{from_.view(), to_.view(), {}, ValueReader(volume, centre), volume.extent} {
    const Matrix3<double> inverse = placed.axes.inverse();
    for (Double3& column : view_.from.axes.column) column = inverse * column;
    // A table of one entry is a shift.
    const auto start = [](const Geometry& geometry) {
      const auto along = [&](int axis) { return geometry.tables[axis].size() == 1 ? geometry.tables[axis][0] : 0; };
      return geometry.origin + geometry.axes * Double3{along(0), along(1), along(2)};
    };
    view_.offset = inverse * (start(grid) - start(placed));
  }
  const ForeignValues& view() const { return view_; }

 private:
  ResidentPlacement from_, to_;
  ForeignValues view_;
};

}  // namespace inkvis
