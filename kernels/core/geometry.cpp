#include "inkvis/core/geometry.hpp"

#include <algorithm>

namespace inkvis {
namespace {

size_t segment_at(const std::vector<double>& table, double index) {
  return static_cast<size_t>(std::clamp(index, 0.0, static_cast<double>(table.size() - 2)));
}

}  // namespace

std::string_view name_of(Space space) {
  constexpr std::string_view kNames[] = {"", "LPS", "RAS", "LAS"};
  return kNames[static_cast<int>(space)];
}

Double3 signs_to_lps(Space space) {
  return {space == Space::ras ? -1.0 : 1.0, space == Space::ras || space == Space::las ? -1.0 : 1.0, 1};
}

double Geometry::coordinate(int axis, double index) const {
  const auto& table = tables[axis];
  if (table.size() < 2) return table.empty() ? index : table[0] + index;
  const size_t i = segment_at(table, index);
  return table[i] + (index - static_cast<double>(i)) * (table[i + 1] - table[i]);
}

double Geometry::index_at(int axis, double coordinate) const {
  const auto& table = tables[axis];
  if (table.size() < 2) return table.empty() ? coordinate : coordinate - table[0];
  const size_t i = std::upper_bound(table.begin() + 1, table.end() - 1, coordinate) - table.begin() - 1;
  return static_cast<double>(i) + (coordinate - table[i]) / (table[i + 1] - table[i]);
}

double Geometry::stretch(int axis, double index) const {
  if (tables[axis].size() < 2) return 1;
  const double last = static_cast<double>(tables[axis].size() - 1);
  const double low = std::clamp(index - 1, 0.0, last - 1);
  const double high = std::clamp(index + 1, 1.0, last);
  return (coordinate(axis, high) - coordinate(axis, low)) / (high - low);
}

Double3 Geometry::to_world(Double3 index) const {
  return origin + axes * Double3{coordinate(0, index.x), coordinate(1, index.y), coordinate(2, index.z)};
}

Double3 Geometry::to_index(Double3 world) const {
  const Double3 grid = axes.inverse() * (world - origin);
  return {index_at(0, grid.x), index_at(1, grid.y), index_at(2, grid.z)};
}

Double3 Geometry::spacing() const {
  Double3 result;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& table = tables[axis];
    const double step = table.size() < 2 ? 1 : (table.back() - table.front()) / static_cast<double>(table.size() - 1);
    result[axis] = length(axes.column[axis]) * step;
  }
  return result;
}

Geometry Geometry::in_space(Space target) const {
  Geometry result = *this;
  if (target == Space::none) return result;
  result.space = target;
  if (space == Space::none || space == target) return result;
  const Double3 signs = signs_to_lps(space) * signs_to_lps(target);
  result.origin = origin * signs;
  for (Double3& column : result.axes.column) column = column * signs;
  return result;
}

}  // namespace inkvis
