#include "session/measuring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/text.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "scene/layers.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

std::string with_unit(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + " (" + unit + ")";
}

std::vector<double> values_at(Device& device, const Volume& volume, Box box, const std::vector<Double3>& positions) {
  constexpr double kSlack = 1e-4;
  std::vector<Vertex> points;
  std::vector<bool> is_inside;
  for (const Double3& position : positions) {
    const Double3 index = volume.info.geometry.to_index(position);
    const Double3 kept = greater(lesser(index, box.high.as<double>()), box.low.as<double>());
    is_inside.push_back(box.has_cells() && length(index - kept) < kSlack);
    points.push_back({is_inside.back() ? kept.as<float>() : Float3{}});
  }
  // The sampler gives float32, which holds a narrow range far from zero only as a difference.
  const double centre = std::clamp(0.0, volume.survey().bulk.low, volume.survey().bulk.high);
  const Buffer places = device.upload(points), found(points.size() * sizeof(float), device.overhead_memory());
  sample_at_vertices(device, {places.as<Vertex>(), nullptr, {points.size(), 0}}, volume.view(), {}, centre,
                     found.as<float>());
  std::vector<double> values;
  for (const float value : device.download(found.as<float>(), points.size()))
    values.push_back(is_inside[values.size()] ? centre + value : NAN);
  return values;
}

}  // namespace

std::string measure_text(const Measure& measure, const std::string& unit) {
  const std::vector<Double3>& points = measure.points;
  const Double3 first = points[0] - points[1];
  if (points.size() == 2) return std::string(trimmed(to_four_digits(length(first)) + " " + printable(unit)));
  const Double3 second = points[2] - points[1];
  return fmt::format("{:.1f}°", std::atan2(length(cross(first, second)), dot(first, second)) * 180 / std::numbers::pi);
}

const Measure* last_length(const View& view) {
  const auto found = std::find_if(view.measures.rbegin(), view.measures.rend(),
                                  [](const Measure& measure) { return measure.points.size() == 2; });
  return found != view.measures.rend() ? &*found : nullptr;
}

std::optional<Int3> sample_at(const VolumeInfo& info, Double3 world) {
  const Double3 index = info.geometry.to_index(world) + Double3{0.5, 0.5, 0.5};
  const bool is_inside = lesser(index, Double3{}) == Double3{} &&
                         lesser(index, info.extent.as<double>() - Double3{1e-6, 1e-6, 1e-6}) == index;
  return is_inside ? std::optional(index.as<int>()) : std::nullopt;
}

double value_at(Device& device, const Volume& volume, Int3 at) {
  return volume.info.rescale.to_value(visit_type(volume.info.type, [&]<class T>(T) -> double {
    return device.download(Samples<T>(volume.view()).address(at), 1)[0];
  }));
}

Profile profile_along(Device& device, const Scene& scene, const Contents& contents, const Measure& line) {
  constexpr double kMostSteps = 4096;
  const Double3 from = line.points[0], to = line.points[1];
  std::vector<size_t> drawn = drawn_layers(scene, contents);
  std::erase_if(drawn, [&](size_t i) { return contents[i].volume->labels != nullptr; });
  double voxels = 1;
  for (const size_t i : drawn) {
    const Geometry& geometry = contents[i].volume->info.geometry;
    voxels = std::max(voxels, length(geometry.to_index(to) - geometry.to_index(from)));
  }
  const auto steps = static_cast<int>(std::min(std::ceil(2 * voxels - 1e-6), kMostSteps));
  Profile profile{.unit = contents.lead().info.geometry.unit};
  for (int step = 0; step <= steps; ++step) profile.positions.push_back(from + (to - from) * step / steps);
  for (const size_t i : drawn) {
    const Layer& layer = scene.layers[i];
    const Volume& volume = *contents[i].volume;
    const std::string name = name_of(layer) + (volume.overview ? ", " + volume.overview.description() : "");
    profile.curves.push_back({with_unit(name, volume.info.value_unit), layer.colour_of(0),
                              values_at(device, volume, shown_box(layer, volume), profile.positions)});
  }
  return profile;
}

std::string profile_csv(const Profile& profile) {
  std::vector<std::string> heads;
  for (const char* name : {"distance", "x", "y", "z"}) heads.push_back(csv_field(with_unit(name, profile.unit)));
  for (const Profile::Curve& curve : profile.curves) heads.push_back(csv_field(curve.name));
  std::string csv = join(heads, ",") + "\n";
  for (size_t step = 0; step < profile.positions.size(); ++step) {
    const Double3 at = profile.positions[step];
    csv += fmt::format("{:.10g},{:.10g},{:.10g},{:.10g}", profile.distance(step), at.x, at.y, at.z);
    for (const Profile::Curve& curve : profile.curves)
      csv += std::isnan(curve.values[step]) ? "," : fmt::format(",{:.10g}", curve.values[step]);
    csv += "\n";
  }
  return csv;
}

}  // namespace inkvis
