#include "volume/image_grid.hpp"

#include <algorithm>
#include <cmath>

#include "volume/placement.hpp"

namespace inkvis {

bool ImageGrid::operator==(const ImageGrid& other) const {
  const Geometry& theirs = other.geometry;
  return file == other.file && extent == other.extent && geometry.origin == theirs.origin &&
         std::ranges::equal(geometry.axes.column, theirs.axes.column) && geometry.tables == theirs.tables &&
         geometry.space == theirs.space && geometry.unit == theirs.unit;
}

ImageGrid ImageGrid::reordered(Int3 from) const {
  ImageGrid result = *this;
  for (int axis = 0; axis < 3; ++axis) {
    result.extent[axis] = extent[from[axis]];
    result.geometry.axes.column[axis] = geometry.axes.column[from[axis]];
    result.geometry.tables[axis] = geometry.tables[from[axis]];
  }
  return result;
}

Geometry ImageGrid::resampled(Extent samples, Double3 first, Double3 step) const {
  Geometry result = geometry;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::vector<double>& table = result.tables[axis]; table.empty()) {
      result.origin = result.origin + result.axes.column[axis] * first[axis];
      result.axes.column[axis] = result.axes.column[axis] * step[axis];
    } else {
      table.resize(samples[axis]);
      for (int i = 0; i < samples[axis]; ++i) table[i] = geometry.coordinate(axis, first[axis] + i * step[axis]);
    }
  }
  return result;
}

std::vector<double> ImageGrid::slice_heights(Double3 normal) const {
  const std::optional<double> metres = io::metres_in(geometry.unit);
  if (!metres || geometry.space == Space::none) return {};
  const Geometry lps = geometry.in_space(Space::lps);
  const auto lies_in_slice = [&](int axis) {
    return std::abs(dot(normalized(lps.axes.column[axis % 3]), normal)) < 2e-3;
  };
  std::vector<double> heights;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] < 2 || !lies_in_slice(axis + 1) || !lies_in_slice(axis + 2)) continue;
    for (Double3 index; index[axis] < extent[axis]; ++index[axis])
      heights.push_back(dot(lps.to_world(index), normal) * *metres * 1000);
  }
  std::ranges::sort(heights);
  return heights;
}

}  // namespace inkvis
