#include "scene/stored_grids.hpp"

#include <algorithm>
#include <array>

#include "volume/placement.hpp"

namespace inkvis {
namespace {

std::optional<WorldFrame> frame_in(const Json& stored) {
  const Json space = stored.is_object() ? stored.value("space", Json("")) : Json();
  for (const Space known : {Space::none, Space::lps, Space::ras, Space::las}) {
    if (space == name_of(known) && stored.value("unit", Json("")).is_string())
      return WorldFrame{known, io::unit_named(stored.value("unit", ""))};
  }
  return std::nullopt;
}

Double3 vector_from(const Json& stored) { return io::vector_at(stored.get<std::array<double, 3>>().data()); }

std::optional<ImageGrid> grid_in(const Json& stored) try {
  const std::optional<WorldFrame> frame = frame_in(stored);
  if (!frame) return std::nullopt;
  ImageGrid grid{{}, {vector_from(stored.at("origin")), {}, stored.at("coordinates"), frame->space, frame->unit}};
  for (int axis = 0; axis < 3; ++axis) {
    const double size = vector_from(stored.at("size"))[axis];
    if (!(size >= 1 && size <= kMaxAxis)) return std::nullopt;
    grid.extent[axis] = static_cast<int>(size);
    grid.geometry.axes.column[axis] = vector_from(stored.at("axes").at(axis));
    const std::vector<double>& table = grid.geometry.tables[axis];
    if ((!table.empty() && std::ssize(table) != grid.extent[axis]) ||
        std::ranges::adjacent_find(table, std::greater_equal()) != table.end())
      return std::nullopt;
  }
  return io::spans_volume(grid.geometry.axes) ? std::optional(grid) : std::nullopt;
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace

Json stored_frame(const WorldFrame& frame) { return {{"space", name_of(frame.space)}, {"unit", frame.unit}}; }

Json stored_grid(const ImageGrid& grid) {
  const Geometry& geometry = grid.geometry;
  Json json{{"size", grid.extent},
            {"origin", geometry.origin},
            {"axes", geometry.axes.column},
            {"coordinates", geometry.tables}};
  json.update(stored_frame({geometry.space, geometry.unit}));
  return json;
}

WorldFrame frame_from(const Json& stored) {
  if (stored.is_null()) return {};
  if (const std::optional<WorldFrame> frame = frame_in(stored)) return *frame;
  throw Error(R"("frame" is not like {"space": "RAS", "unit": "mm"}; correct or remove it)");
}

std::optional<ImageGrid> grid_from(const Json& stored) {
  std::optional<ImageGrid> grid = grid_in(stored);
  if (!grid && !stored.is_null())
    throw Error(R"("image-grid" lacks a sound "size", "origin", "axes" or "coordinates"; correct or remove it)");
  return grid;
}

}  // namespace inkvis
