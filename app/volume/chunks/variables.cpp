#include "volume/chunks/variables.hpp"

#include <set>

#include "volume/chunks/missing_values.hpp"
#include "volume/chunks/roles.hpp"
#include "volume/io/paths.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

Meaning meaning_of_coordinate(const Variable& coordinate) {
  const std::string units = lowered(coordinate.text("units"));
  if (const Meaning declared = meaning_of(coordinate.text("axis")); declared != Meaning::unknown) return declared;
  if (contains(units, " since ")) return Meaning::time;
  if (units.starts_with("degree") && (units.ends_with("east") || units.ends_with("_e"))) return Meaning::x;
  if (units.starts_with("degree") && (units.ends_with("north") || units.ends_with("_n"))) return Meaning::y;
  if (is_one_of(units, {"pa", "hpa", "kpa", "mb", "mbar", "millibar", "millibars", "bar", "dbar", "decibar", "atm"}) ||
      !coordinate.text("positive").empty())
    return Meaning::z;
  const std::string name = coordinate.text("standard_name");
  if (is_one_of(name, {"projection_x_coordinate", "grid_longitude"})) return Meaning::x;
  if (is_one_of(name, {"projection_y_coordinate", "grid_latitude"})) return Meaning::y;
  return is_one_of(name, {"air_pressure", "model_level_number"}) ? Meaning::z : meaning_of(name);
}

Stored type_of(const Variable& variable) {
  const bool is_unsigned = name_of(variable.type).starts_with("int") && lowered(variable.text("_Unsigned")) == "true";
  return is_unsigned ? stored_sized('u', size_of(variable.type)).value() : variable.type;
}

/// A variable that could be shown.
struct Candidate {
  const Variable* variable;
  Roles roles;
  /// How many of its dimensions the file does not explain.
  size_t guesses;
  bool has_channels, names_time;

  uint64_t size_along(int dimension) const { return dimension < 0 ? 1 : variable->shape[dimension]; }
  Vec3<uint64_t> sizes() const {
    return {size_along(roles.space.x), size_along(roles.space.y), size_along(roles.space.z)};
  }
  /// Volumes come before pictures, and then the larger before the smaller.
  std::pair<bool, double> rank() const {
    const Double3 sides = sizes().as<double>();
    return {std::min({sides.x, sides.y, sides.z}) > 1, sides.x * sides.y * sides.z};
  }
};

class VariableReader {
 public:
  VariableReader(const Request& request, const std::vector<Variable>& variables) : request_(request) {
    for (const Variable& variable : variables) {
      if (variable.shape.size() == 1) coordinates_[variable.name] = &variable;
    }
    std::set<std::string> bounds;
    for (const auto& [name, coordinate] : coordinates_) bounds.insert(coordinate->text("bounds"));
    for (const Variable& variable : variables) {
      if (variable.shape.size() > 1 && !bounds.contains(file_name(variable.name))) list(variable);
    }
    if (candidates_.empty()) {
      fail(
          "it holds no array of numbers in the shape (z, y, x), with at most time and components beside those; "
          "save the volume as one");
    }
  }

  RowSource open(bool is_netcdf) && {
    const Candidate& chosen = choose();
    const Variable& variable = *chosen.variable;
    const Roles roles = chosen.roles;
    set_steps(source_, chosen.size_along(roles.time), request_.options.time);
    ChunkedArray array = variable.open();
    array.type = type_of(variable);
    attach_chunks(source_, std::move(array), roles, request_.options.time, request_.progress);
    source_.is_vector = roles.component + 1 == std::ssize(variable.shape) && !chosen.has_channels;
    source_.has_channels = !source_.is_vector;
    source_.info.steps_may_be_channels = roles.time >= 0 && roles.component < 0 && !chosen.names_time;
    if (chosen.guesses > 0 && (variable.shape.size() > 3 || chosen.guesses < variable.shape.size()))
      source_.note("The shape is read as {}.", describe(roles, variable.shape.size()));
    if (const Variable* times = coordinate_of(variable, roles.time)) {
      source_.info.times = unpacked(*times);
      source_.info.time_unit = printable(times->text("units"));
    }
    source_.info.rescale = packing_of(variable);
    source_.info.value_unit = printable(variable.text("units"));
    place(variable, roles.space);
    hide_missing_values(request_, variable, is_netcdf, source_);
    return std::move(source_);
  }

 private:
  /// The one that is linked, or else one in the variable's own group or in a group above. Null if there is none.
  const Variable* coordinate_of(const Variable& variable, int dimension) const {
    if (dimension < 0 || variable.dimensions.empty()) return nullptr;
    const auto named = [&](const std::string& name) {
      const auto found = coordinates_.find(name);
      return found != coordinates_.end() && found->second->shape[0] == variable.shape[dimension] ? found->second
                                                                                                 : nullptr;
    };
    if (!variable.scales.empty()) return named(variable.scales[dimension]);
    for (std::string group = variable.name; !group.empty();) {
      group.resize(contains(group, "/") ? group.rfind('/') : 0);
      if (const Variable* found = named((group.empty() ? "" : group + "/") + variable.dimensions[dimension]))
        return found;
    }
    return nullptr;
  }

  void list(const Variable& variable) {
    std::vector<Meaning> meanings(variable.shape.size(), Meaning::unknown);
    for (int i = 0; i < std::ssize(variable.dimensions); ++i) {
      const Variable* coordinate = coordinate_of(variable, i);
      const Meaning declared = coordinate != nullptr ? meaning_of_coordinate(*coordinate) : Meaning::unknown;
      meanings[i] = declared != Meaning::unknown ? declared : meaning_of(file_name(variable.dimensions[i]));
    }
    const std::optional<Roles> roles = assign_roles(variable.shape, meanings, request_.options);
    if (!roles || std::ranges::count(variable.shape, 0) != 0) return;
    const Candidate& listed = candidates_.emplace_back(Candidate{
        &variable, *roles, static_cast<size_t>(std::ranges::count(meanings, Meaning::unknown)),
        std::ranges::count(meanings, Meaning::component) > 0, std::ranges::count(meanings, Meaning::time) > 0});
    const auto narrowed = [](uint64_t size) { return static_cast<int>(std::min<uint64_t>(size, INT32_MAX)); };
    const Vec3<uint64_t> sizes = listed.sizes();
    source_.info.arrays.push_back({printable(variable.name), std::string(name_of(variable.type)),
                                   narrowed(listed.size_along(roles->component)), false,
                                   Extent{narrowed(sizes.x), narrowed(sizes.y), narrowed(sizes.z)}});
  }

  const Candidate& choose() {
    const auto best = std::ranges::max_element(candidates_, {}, &Candidate::rank);
    std::string wanted = request_.options.array;
    if (wanted.starts_with('/')) wanted.erase(0, 1);
    source_.info.array = choose_array(source_.info.arrays, wanted, best->variable->name);
    const auto alike = std::ranges::count_if(
        candidates_, [&](const Candidate& one) { return one.rank().first == best->rank().first; });
    if (wanted.empty() && alike > 1) {
      source_.note_with(Advice::offer(LoadOption::array, "picks another"), "Showing {}, of {} arrays.",
                        quote(best->variable->name), candidates_.size());
    }
    return candidates_[source_.info.array];
  }

  std::vector<double> unpacked(const Variable& coordinate) const {
    std::vector<double> values = values_of(coordinate.open(), request_.progress);
    for (const Rescale packing = packing_of(coordinate); double& value : values) value = packing.to_value(value);
    return values;
  }

  void place(const Variable& variable, Int3 dimensions) {
    Geometry& geometry = source_.info.geometry;
    if (const std::vector<double> steps = variable.numbers("element_size_um"); steps.size() >= 2) {
      for (size_t axis = 0; axis < std::min<size_t>(steps.size(), 3); ++axis)
        geometry.axes.column[axis][static_cast<int>(axis)] = steps[steps.size() - 1 - axis];
      geometry.unit = unit_named("um");
      return;
    }
    std::array<const Variable*, 3> coordinates{};
    std::vector<std::string> units;
    for (int axis = 0; axis < 3; ++axis) {
      coordinates[axis] = coordinate_of(variable, dimensions[axis]);
      if (coordinates[axis] == nullptr && source_.info.extent[axis] > 1) source_.has_spacing = false;
      if (coordinates[axis] != nullptr) units.push_back(printable(coordinates[axis]->text("units")));
    }
    const auto is_length = [](const std::string& unit) { return metres_in(unit).has_value(); };
    const auto first_length = std::ranges::find_if(units, is_length);
    const std::string unit = first_length != units.end() ? *first_length : "";
    if (std::ranges::all_of(units, is_length)) {
      geometry.unit = unit_named(unit);
    } else if (std::ranges::adjacent_find(units, std::not_equal_to()) != units.end()) {
      std::ranges::transform(units, units.begin(), quote);
      source_.note_with(Advice::offer(LoadOption::spacing, "sets all"),
                        "The coordinates are in {}, which are not all lengths.", join(units, ", "));
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (coordinates[axis] == nullptr) continue;
      std::vector<double> positions = unpacked(*coordinates[axis]);
      const std::string own = coordinates[axis]->text("units");
      const double ratio = is_length(own) ? metres_in(own).value_or(1) / metres_in(unit).value_or(1) : 1;
      for (size_t i = 0; i < positions.size(); ++i) {
        positions[i] *= ratio;
        // Longitudes may pass through 360 or 180.
        if (i > 0 && axis == 0 && own.starts_with("degree"))
          positions[i] -= 360 * std::round((positions[i] - positions[i - 1]) / 360);
      }
      set_positions(geometry, axis, std::move(positions));
    }
    if (coordinates[2] != nullptr && lowered(coordinates[2]->text("positive")) == "down")
      source_.note(
          "Its z counts downward, as the file's does, so a view with z up shows it mirrored from top to bottom.");
    if (!source_.has_spacing && !variable.text("coordinates").empty())
      source_.note("Its auxiliary coordinates are not used, so a curved grid is shown flat.");
  }

  const Request& request_;
  std::map<std::string, const Variable*> coordinates_;
  std::vector<Candidate> candidates_;
  RowSource source_;
};

}  // namespace

Rescale packing_of(const Variable& variable) {
  const auto scale = variable.numbers("scale_factor"), offset = variable.numbers("add_offset");
  return {scale.empty() ? 1 : scale[0], offset.empty() ? 0 : offset[0]};
}

RowSource open_variables(const Request& request, const std::vector<Variable>& variables, bool is_netcdf) {
  return VariableReader(request, variables).open(is_netcdf);
}

}  // namespace inkvis::io
