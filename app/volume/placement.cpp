#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

struct Unit {
  std::string_view name;
  double metres;
  std::string_view aliases;
};

constexpr Unit kUnits[] = {
    {"m", 1, "meter metre"},
    {"cm", 1e-2, "centimeter centimetre"},
    {"mm", 1e-3, "millimeter millimetre"},
    {"µm", 1e-6, "um μm micron micrometer micrometre \\u00b5m"},
    {"nm", 1e-9, "nanometer nanometre"},
    {"Å", 1e-10, "a angstrom \\u00c5"},
    {"pm", 1e-12, "picometer picometre"},
    {"in", 0.0254, "inch inche"},
};

const Unit* find_unit(std::string_view name) {
  const std::string key = lowered(printable(trimmed(name)));
  for (const Unit& unit : kUnits) {
    if (key == unit.name) return &unit;
    for (const std::string_view alias : split(unit.aliases)) {
      if (key == alias || key == join({alias, "s"})) return &unit;
    }
  }
  return nullptr;
}

bool is_step(Double3 step) { return std::isnormal(length(step)); }

}  // namespace

void scale_axes(Geometry& geometry, Double3 spacing) {
  for (int axis = 0; axis < 3; ++axis) geometry.axes.column[axis] = geometry.axes.column[axis] * spacing[axis];
}

void set_positions(Geometry& geometry, int axis, std::vector<double> positions, double tolerance) {
  Double3& direction = geometry.axes.column[axis];
  const double first = positions.front();
  geometry.origin = geometry.origin + direction * first;
  if (positions.size() < 2) return;
  const double sign = positions.back() < first ? -1 : 1;
  const double step = sign * (positions.back() - first) / static_cast<double>(positions.size() - 1);
  bool even = true;
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i] = sign * (positions[i] - first);
    if (!std::isfinite(positions[i]) || (i > 0 && positions[i] <= positions[i - 1])) {
      fail({"the coordinates of axis ", axis, " repeat or turn back at sample ", i,
            "; sort the grid and export it again"});
    }
    even &= std::abs(positions[i] - step * static_cast<double>(i)) <= tolerance * step;
  }
  direction = direction * (even ? sign * step : sign);
  if (!even) geometry.tables[axis] = std::move(positions);
}

Extent cells_of(Extent points) { return greater(points - Int3{1, 1, 1}, Int3{1, 1, 1}); }

void move_to_cell_centres(Geometry& geometry, Extent points) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& table = geometry.tables[axis];
    if (points[axis] < 2) continue;
    if (table.empty()) {
      geometry.origin = geometry.origin + geometry.axes.column[axis] * 0.5;
    } else {
      for (size_t i = 0; i + 1 < table.size(); ++i) table[i] = (table[i] + table[i + 1]) / 2;
      table.pop_back();
    }
  }
}

bool spans_volume(const Matrix3<double>& axes) {
  const auto& [a, b, c] = axes.column;
  return std::isnormal(axes.determinant()) && std::abs(dot(normalized(a), cross(normalized(b), normalized(c)))) > 1e-6;
}

void complete_geometry(Source& source) {
  Geometry& geometry = source.info.geometry;
  auto& column = geometry.axes.column;
  for (int axis = 0; axis < 3; ++axis) {
    if (is_step(column[axis])) continue;
    const Double3 normal = cross(column[(axis + 1) % 3], column[(axis + 2) % 3]);
    column[axis] = is_step(normal) ? normalized(normal) : Matrix3<double>{}.column[axis];
    if (source.info.extent[axis] > 1) source.has_spacing = false;
  }
  if (!spans_volume(geometry.axes)) fail_damaged({"its three axes lie in one plane"});
  if (!std::isfinite(length(geometry.origin))) {
    geometry.origin = {};
    source.note({"The file's origin is not a number, so 0, 0, 0 is assumed."});
  }
}

std::string unit_named(std::string_view name) {
  if (const Unit* unit = find_unit(name)) return std::string(unit->name);
  return is_one_of(lowered(trimmed(name)), {"pixel", "pixels", "px", "???"}) ? "" : printable(trimmed(name));
}

double unit_ratio(std::string_view unit, std::string_view target) {
  const Unit* from = find_unit(unit);
  const Unit* to = find_unit(target);
  return from != nullptr && to != nullptr ? from->metres / to->metres : 1;
}

}  // namespace inkvis::io
