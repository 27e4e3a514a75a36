#include "session/label_report.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/output_file.hpp"
#include "scene/value_text.hpp"
#include "session/label_export.hpp"
#include "session/surface_report.hpp"

namespace inkvis {
namespace {

std::string label_method_of(const LabelSet& set) {
  std::string method = "surface nets" + sampling_clauses(set.input, set.info);
  const int steps = set.extraction.smoothing;
  method += steps > 0 ? fmt::format("; {} smoothing steps that keep volume", steps) : "; not smoothed";
  return set.deviation ? method + "; simplified" : method;
}

MeshSize total_size(const LabelSet& set, const std::vector<uint32_t>& numbers) {
  MeshSize size;
  for (const uint32_t number : numbers) size = size + set.shells.size_of(number);
  return size;
}

std::string labels_csv(const LabelSet& set, const Look& look, const std::string& mean_of) {
  const LabelLooks looks(*set.table, look);
  const Geometry& geometry = set.info.geometry;
  const std::string made =
      fmt::format("{},{},{},{},{}", csv_field(mean_of), csv_field(geometry.unit), name_of(geometry.space),
                  csv_field(label_method_of(set)), csv_field(set.input.file));
  std::string csv =
      "label,name,colour,voxels,volume,area,centroid_x,centroid_y,centroid_z,triangles,mean,mean_of,unit,space,method,"
      "file\n";
  for (const uint32_t number : exported_labels(set, looks)) {
    const Label& label = (*set.table)[number];
    const auto& [volume, area, centroid] = set.measures[number];
    const bool has_mean = !set.means.empty() && std::isfinite(set.means[number]);
    csv += fmt::format("{},{},{},{},{:.9g},{:.9g},{:.9g},{:.9g},{:.9g},{},{},{}\n", to_text(label.id),
                       csv_field(label.name), to_text(looks.colours[number]), set.voxels[number], volume, area,
                       centroid.x, centroid.y, centroid.z, set.shells.size_of(number).triangles,
                       has_mean ? fmt::format("{:.9g}", set.means[number]) : "", made);
  }
  return csv;
}

}  // namespace

std::string labels_json(const LabelSet& set, const Look& look, const std::string& mean_of) {
  const LabelLooks looks(*set.table, look);
  const std::vector<uint32_t> numbers = exported_labels(set, looks);
  const MeshSize size = total_size(set, numbers);
  const Geometry& geometry = set.info.geometry;
  Json labels = Json::array();
  for (const uint32_t number : numbers) {
    const Label& label = (*set.table)[number];
    const auto& [volume, area, centroid] = set.measures[number];
    labels.push_back(
        {{"label", label.id < 0 ? Json(static_cast<int64_t>(label.id)) : Json(static_cast<uint64_t>(label.id))},
         {"name", label.name},
         {"colour", to_text(looks.colours[number])},
         {"voxels", set.voxels[number]},
         {"volume", volume},
         {"area", area},
         {"centroid", centroid},
         {"triangles", set.shells.size_of(number).triangles},
         {"mean", set.means.empty() ? Json() : Json(set.means[number])}});
  }
  Json json{{"file", set.input.file},
            {"vertices", size.vertices},
            {"triangles", size.triangles},
            {"backend", set.backend},
            {"streamed", set.streamed},
            {"milliseconds", {{"total", set.milliseconds}}},
            {"unit", geometry.unit},
            {"space", name_of(geometry.space)},
            {"voxel_size", geometry.spacing()},
            {"method", label_method_of(set)},
            {"deviation", set.deviation ? Json(*set.deviation) : Json()},
            {"mean_of", set.means.empty() ? Json() : Json(mean_of)}};
  json["labels"] = std::move(labels);
  return json_text(json);
}

void write_label_table(const LabelSet& set, const Look& look, const std::string& mean_of,
                       const std::filesystem::path& path) {
  write_text_file(path,
                  lower_extension(path) == ".json" ? labels_json(set, look, mean_of) : labels_csv(set, look, mean_of));
}

std::string labels_summary(const LabelSet& set, const Look& look) {
  constexpr size_t kMostRows = 200;
  const std::vector<uint32_t> numbers = exported_labels(set, LabelLooks(*set.table, look));
  const std::span<const uint32_t> listed = std::span(numbers).first(std::min(numbers.size(), kMostRows));
  const std::string unit = printable(set.info.geometry.unit);
  size_t width = 5;
  for (const uint32_t number : listed) width = std::max(width, to_text((*set.table)[number].id).size());
  std::string text;
  const auto row = [&](const std::string& id, const std::array<std::string, 4>& figures, const std::string& name) {
    text += fmt::format("{:>{}} {:>13} {:>13} {:>13}{}{}\n", id, width, figures[0], figures[1], figures[2],
                        set.means.empty() ? "" : fmt::format(" {:>11}", figures[3]), name.empty() ? "" : "  " + name);
  };
  if (!listed.empty())
    row("Label",
        {"Voxels", unit.empty() ? "Volume" : "Volume " + unit + "³", unit.empty() ? "Area" : "Area " + unit + "²",
         "Mean"},
        "Name");
  for (const uint32_t number : listed) {
    const bool has_mean = !set.means.empty() && std::isfinite(set.means[number]);
    row(to_text((*set.table)[number].id),
        {grouped(set.voxels[number]), amount_text(set.measures[number].volume), amount_text(set.measures[number].area),
         has_mean ? fmt::format("{:.5g}", set.means[number]) : ""},
        (*set.table)[number].name);
  }
  if (listed.size() < numbers.size()) text += fmt::format("and {} more\n", grouped(numbers.size() - listed.size()));
  text += fmt::format("{:<17}{}\n{:<17}{}\n", "Labels", grouped(numbers.size()), "Triangles",
                      grouped(total_size(set, numbers).triangles));
  return set.deviation ? text + fmt::format("{:<17}{:.3g} {}\n", "Deviation", *set.deviation, unit) : text;
}

}  // namespace inkvis
