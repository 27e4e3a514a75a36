#include "engine/prepare.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numbers>
#include "volume/placement.hpp"

namespace inkvis {
namespace {

void convert_space(VolumeInfo& info, const Input& input) {
  if (info.geometry.space == Space::none && input.space != Space::none) {
    info.notes.emplace_back(
        "The file names no anatomical space, so its positions are taken to be in the one asked for.");
  } else if (info.geometry.space == Space::none && input.frame.space != Space::none) {
    info.notes.emplace_back(
        fmt::format("The file names no anatomical space, so its positions are taken to be {}, like the first layer's.",
                    name_of(input.frame.space)));
  }
  info.geometry = info.geometry.in_space(input.space).in_space(input.frame.space);
  if (info.geometry.space == Space::las) {
    info.notes.emplace_back(
        "The file's LAS space is left-handed, so 3D views and meshes are the body's mirror image; "
        "asking for the space lps or ras turns them round.");
  }
}

void convert_unit(VolumeInfo& info, const std::string& unit) {
  Geometry& geometry = info.geometry;
  if (unit.empty() || unit == geometry.unit) return;
  const std::optional<double> from = io::metres_in(geometry.unit), to = io::metres_in(unit);
  if (from && to) {
    geometry.origin = geometry.origin * (*from / *to);
    for (Double3& column : geometry.axes.column) column = column * (*from / *to);
  } else if (!geometry.unit.empty()) {
    info.notes.emplace_back(fmt::format("Its unit {} cannot be converted to {}, so its lengths are kept.",
                                        quote(geometry.unit), quote(unit)));
  }
  geometry.unit = unit;
}

}  // namespace

Double3 turned(Double3 way, Double3 degrees) {
  for (int axis = 0; axis < 3; ++axis) {
    // Right angles stay exact.
    const double angle = degrees[axis] * std::numbers::pi / 180;
    const auto tidy = [](double value) { return std::abs(value) < 1e-15 ? 0 : value; };
    const double cosine = tidy(std::cos(angle)), sine = tidy(std::sin(angle));
    double &u = way[(axis + 1) % 3], &v = way[(axis + 2) % 3];
    std::tie(u, v) = std::pair(cosine * u - sine * v, sine * u + cosine * v);
  }
  return way;
}

void describe_blurred(VolumeInfo& info) {
  info.type = blurred_type(info.type, info.rescale);
  info.rescale = {};
}

void apply_placement(VolumeInfo& info, const Input& input) {
  Geometry& geometry = info.geometry;
  const Double3 middle = middle_of(info);
  const Geometry before = info.molecule ? geometry : Geometry{};
  convert_space(info, input);
  convert_unit(info, input.unit);
  convert_unit(info, input.frame.unit);
  if (input.turn != Double3{}) {
    const Double3 pivot = geometry.to_world(middle);
    geometry.origin = pivot + turned(geometry.origin - pivot, input.turn);
    for (Double3& column : geometry.axes.column) column = turned(column, input.turn);
  }
  if (input.move != Double3{}) {
    const Double3 spacing = geometry.spacing();
    if (length(input.move) > io::kMaxOriginSteps * std::min({spacing.x, spacing.y, spacing.z}))
      throw Error(fmt::format("{}: it is moved by more than the limit of {:g} samples; move it less", input.file,
                              io::kMaxOriginSteps));
    geometry.origin = geometry.origin + input.move;
  }
  if (info.middle) info.middle = geometry.to_world(middle);
  move_with_grid(info.molecule, before, geometry);
}

WorldFrame frame_of(const Input& input, const Geometry& in_file) {
  const Space own = input.space != Space::none ? input.space : in_file.space;
  return {input.frame.space != Space::none ? input.frame.space : own, !input.frame.unit.empty() ? input.frame.unit
                                                                      : !input.unit.empty()     ? input.unit
                                                                                                : in_file.unit};
}

bool has_same_samples(const Input& one, const Input& other) {
  const auto unplaced = [](const Input& input) {
    return Input{input.file,   input.load,       {},
                 input.derive, input.denoise,    input.colour_source.empty() ? input.colour_by : "",
                 input.labels, input.label_names};
  };
  return unplaced(one) == unplaced(other);
}

Double3 denoising_sigmas(const Input& input, const VolumeInfo& info) {
  const Double3 spacing = info.geometry.spacing();
  const double sigma = input.denoise * std::min({spacing.x, spacing.y, spacing.z});
  return {sigma / spacing.x, sigma / spacing.y, sigma / spacing.z};
}

}  // namespace inkvis
