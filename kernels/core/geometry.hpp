// Where a grid's samples lie in the world.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "inkvis/core/volume_view.hpp"

namespace inkvis {

/// Anatomical meaning of the world axes: x points left or right, y posterior or anterior, and z superior. LAS is
/// left-handed, so it shows the body's mirror image.
enum class Space { none, lps, ras, las };

/// Such as "LPS". Empty for none.
std::string_view name_of(Space space);
/// Multiplying by it turns a vector of that space into LPS, and back. Ones for none.
Double3 signs_to_lps(Space space);

/// world = origin + axes * (coordinate(0, i), coordinate(1, j), coordinate(2, k))
struct Geometry {
  Double3 origin;
  /// One step along each grid axis. May mirror and shear, but is not singular.
  Matrix3<double> axes;
  /// Empty for an even axis, whose coordinate is the index. Otherwise one strictly increasing entry per sample.
  std::array<std::vector<double>, 3> tables;
  Space space = Space::none;
  /// Of lengths, such as "mm". Empty where the file does not say.
  std::string unit;

  /// Linear between samples, and beyond the ends.
  double coordinate(int axis, double index) const;
  double index_at(int axis, double coordinate) const;
  /// Coordinate per index at `index`: 1 on an even axis.
  double stretch(int axis, double index) const;

  Double3 to_world(Double3 index) const;
  Double3 to_index(Double3 world) const;

  bool is_even() const { return tables[0].empty() && tables[1].empty() && tables[2].empty(); }
  bool mirrors() const { return axes.determinant() < 0; }
  /// World distance between neighbouring samples; the mean on an uneven axis.
  Double3 spacing() const;

  /// The same points named in another anatomical space. Without a space of its own, it only takes the name.
  Geometry in_space(Space target) const;
};

}  // namespace inkvis
