#include "volume/placement.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numbers>

namespace inkvis::io {
namespace {

struct Unit {
  std::string_view name;
  double metres;
  std::string_view aliases;
};

/// All those of OME's schema. ImageJ and older headers spell µ and Å as one byte.
constexpr Unit kUnits[] = {
    {"m", 1, "meter metre"},
    {"dm", 1e-1, "decimeter decimetre"},
    {"cm", 1e-2, "centimeter centimetre"},
    {"mm", 1e-3, "millimeter millimetre"},
    {"µm", 1e-6, "um μm \xB5m micron micrometer micrometre \\u00b5m"},
    {"nm", 1e-9, "nanometer nanometre"},
    {"Å", 1e-10, "a å \xC5 \u212B angstrom ångström \\u00c5"},
    {"bohr", 5.29177210544e-11, "bohr"},
    {"pm", 1e-12, "picometer picometre"},
    {"fm", 1e-15, "femtometer femtometre"},
    {"am", 1e-18},
    {"zm", 1e-21},
    {"ym", 1e-24},
    {"dam", 1e1},
    {"hm", 1e2},
    {"km", 1e3, "kilometer kilometre"},
    {"Mm", 1e6},
    {"Gm", 1e9},
    {"Tm", 1e12},
    {"Pm", 1e15},
    {"Em", 1e18},
    {"Zm", 1e21},
    {"Ym", 1e24},
    {"thou", 0.0254e-3},
    {"pt", 0.0254 / 72},
    {"li", 0.0254 / 12},
    {"in", 0.0254, "inch inche"},
    {"ft", 0.3048, "foot feet"},
    {"yd", 0.9144, "yard"},
    {"mi", 1609.344, "mile"},
    {"ua", 149597870700, "au"},
    {"ly", 9460730472580800},
    {"pc", 3.085677581491367e16, "parsec"},
};

const Unit* find_unit(std::string_view name) {
  // Letter case tells Mm from mm, so it is overlooked only where nothing matches with it.
  const std::string spelling(trimmed(name)), key = lowered(spelling);
  if (const auto* exact = std::ranges::find(kUnits, spelling, &Unit::name); exact != std::end(kUnits)) return exact;
  for (const Unit& unit : kUnits) {
    if (key == unit.name) return &unit;
    for (const std::string_view alias : words_of(unit.aliases)) {
      if (key == alias || key == fmt::format("{}s", alias)) return &unit;
    }
  }
  return nullptr;
}

bool is_step(Double3 step) {
  return step != Double3{} && std::isfinite(step.x) && std::isfinite(step.y) && std::isfinite(step.z);
}

/// Of unit length, however long or short `step` is.
Double3 direction_of(Double3 step) { return step / std::hypot(step.x, step.y, step.z); }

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
      fail("the coordinates of axis {} repeat or turn back at sample {}; sort the grid and export it again", axis, i);
    }
    even &= std::abs(positions[i] - step * static_cast<double>(i)) <= tolerance * step;
  }
  direction = direction * (even ? sign * step : sign);
  if (!even) geometry.tables[axis] = std::move(positions);
}

void set_spacing(Geometry& geometry, int axis, double step) {
  if (!geometry.tables[axis].empty()) {
    geometry.origin = geometry.origin + geometry.axes.column[axis] * geometry.tables[axis][0];
    geometry.tables[axis].clear();
  }
  geometry.axes.column[axis] = direction_of(geometry.axes.column[axis]) * step;
}

void place_slices(const std::vector<Double3>& positions, Double3 normal, RowSource& source) {
  // Positions are often decimal text of few digits.
  constexpr double kEvenSteps = 0.01;
  Geometry& geometry = source.info.geometry;
  const std::string unit = geometry.unit.empty() ? "" : " " + geometry.unit;
  const Double3 direction = normalized(positions.back() - positions[0]);
  std::vector<double> distances;
  double stray = 0, least_gap = HUGE_VAL, most_gap = 0;
  for (const Double3 position : positions) {
    const Double3 offset = position - positions[0];
    const double distance = dot(offset, normal) / dot(direction, normal);
    stray = std::max(stray, length(offset - direction * distance));
    if (!distances.empty()) {
      least_gap = std::min(least_gap, distance - distances.back());
      most_gap = std::max(most_gap, distance - distances.back());
    }
    distances.push_back(distance);
  }
  const double pixel = std::min(length(geometry.axes.column[0]), length(geometry.axes.column[1]));
  if (stray > 2 * pixel) {
    fail("its slices stray up to {:g}{} from a straight line, so they make no grid; put each scan in its own folder",
         stray, unit);
  }
  if (stray > 0.25 * pixel)
    source.note("Slices are moved by up to {:g}{} within their planes to line them up.", stray, unit);
  if (const double tilt = std::acos(std::min(dot(direction, normal), 1.0)) * 180 / std::numbers::pi; tilt > 0.05) {
    source.note("The stack is tilted by {:g} degrees, so the grid is sheared.", std::round(tilt * 10) / 10);
  }
  geometry.origin = positions[0];
  geometry.axes.column[2] = direction;
  set_positions(geometry, 2, distances, kEvenSteps);
  if (!geometry.tables[2].empty()) {
    source.note(
        "The slices are unevenly spaced, from {:g} to {:g}{}, or some are missing; each lies where its file says.",
        least_gap, most_gap, unit);
  }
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
  return std::abs(dot(direction_of(a), cross(direction_of(b), direction_of(c)))) > 1e-6;
}

void complete_geometry(RowSource& source) {
  Geometry& geometry = source.info.geometry;
  auto& column = geometry.axes.column;
  for (int axis = 0; axis < 3; ++axis) {
    if (is_step(column[axis])) continue;
    const Double3 normal = cross(column[(axis + 1) % 3], column[(axis + 2) % 3]);
    column[axis] = is_step(normal) ? direction_of(normal) : Matrix3<double>{}.column[axis];
    if (source.info.extent[axis] > 1) source.has_spacing = false;
  }
  if (!spans_volume(geometry.axes)) fail_damaged("its three axes lie in one plane");
  if (!std::isfinite(length(geometry.origin))) {
    geometry.origin = {};
    source.note("The file's origin is not a number, so 0, 0, 0 is assumed.");
  }
}

std::string unit_named(std::string_view name) {
  if (const Unit* unit = find_unit(name)) return std::string(unit->name);
  return is_one_of(lowered(trimmed(name)), {"pixel", "pixels", "px", "reference frame", "???"})
             ? ""
             : printable(trimmed(name));
}

std::optional<double> metres_in(std::string_view unit) {
  const Unit* known = find_unit(unit);
  return known != nullptr ? std::optional(known->metres) : std::nullopt;
}

double unit_ratio(std::string_view unit, RowSource& source) {
  const std::string& target = source.info.geometry.unit;
  if (trimmed(unit).empty() || unit_named(unit) == target) return 1;
  const Unit* from = find_unit(unit);
  const Unit* to = find_unit(target);
  if (from != nullptr && to != nullptr) return from->metres / to->metres;
  source.note_with(Advice::offer(LoadOption::spacing, "sets all"),
                   "One axis is in {}, which cannot be converted to the first one's unit.", quote(unit));
  return 1;
}

}  // namespace inkvis::io
