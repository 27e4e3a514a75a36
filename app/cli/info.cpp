#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/remedies.hpp"
#include "cli/terminal.hpp"
#include "engine/load.hpp"
#include "engine/streamed_volume.hpp"
#include "scene/camera.hpp"
#include "scene/value_text.hpp"

namespace inkvis {
namespace {

uint64_t count_not_finite(const VolumeInfo& info, const Statistics& values) {
  return sample_count(info.extent) - values.finite - values.left_out - info.hidden_samples;
}

std::string as_json(const std::string& file, const VolumeInfo& info, const Statistics& values) {
  const Geometry& geometry = info.geometry;
  const auto measured = [&](const Json& value) { return values.finite != 0 ? value : Json(); };
  Json json{{"file", file},
            {"format", info.format},
            {"size", info.extent},
            {"type", name_of(info.type)},
            {"range", measured({values.minimum, values.maximum})},
            {"mean", measured(values.mean)},
            {"sigma", measured(values.deviation)},
            {"not_finite", count_not_finite(info, values)},
            {"hidden", info.hidden_samples},
            {"padding", values.left_out},
            {"value_unit", info.value_unit},
            {"slope", info.rescale.slope},
            {"intercept", info.rescale.intercept},
            {"spacing", geometry.spacing()},
            {"origin", geometry.to_world({})},
            {"axes", geometry.axes.column},
            {"coordinates", geometry.tables},
            {"space", name_of(geometry.space)},
            {"unit", geometry.unit},
            {"array", info.array},
            {"arrays", Json::array()},
            {"time_steps", info.times.size()},
            {"times", info.times},
            {"series", Json::array()},
            {"resolution", info.resolution},
            {"resolutions", Json::array()},
            {"segmentation", info.is_segmentation},
            {"channels", Json::array()},
            {"notes", with_flags_to_try(info.notes)}};
  for (const ArrayInfo& array : info.arrays) {
    json["arrays"].push_back(
        {{"name", array.name}, {"type", array.type}, {"components", array.components}, {"on_cells", array.on_cells}});
    if (array.extent) json["arrays"].back()["size"] = *array.extent;
  }
  for (const SeriesInfo& series : info.series) {
    json["series"].push_back({{"id", series.id}, {"description", series.description}, {"size", series.extent}});
  }
  for (const Resolution& level : info.resolutions)
    json["resolutions"].push_back({{"size", level.extent}, {"step", level.step}});
  for (const Channel& channel : info.channels)
    json["channels"].push_back(
        {{"name", channel.name}, {"colour", channel.colour ? Json(to_text(Srgb(*channel.colour))) : Json()}});
  return json_text(json);
}

std::string as_text(const VolumeInfo& info, const Statistics& values) {
  const Geometry& geometry = info.geometry;
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<12}{}\n", label, printable(value));
  };
  const auto three = [](Double3 v) { return fmt::format("{:.6g}, {:.6g}, {:.6g}", v.x + 0.0, v.y + 0.0, v.z + 0.0); };
  row("Format", info.format);
  row("Size", fmt::format("{} {}, {}", to_text(info.extent), name_of(info.type),
                          describe_bytes(sample_count(info.extent) * size_of(info.type))));
  if (values.finite != 0) {
    const auto spelled = [&](double value) { return spelled_within(value, values.maximum - values.minimum); };
    row("Range",
        fmt::format("{} to {}{}{}; mean {}, sigma {:.6g}", spelled(values.minimum), spelled(values.maximum),
                    info.value_unit.empty() ? "" : " ", info.value_unit, spelled(values.mean), values.deviation));
  }
  for (const auto& [label, count] : {std::pair("Not finite", count_not_finite(info, values)),
                                     {"Hidden", info.hidden_samples},
                                     {"Padding", values.left_out}}) {
    if (count != 0) row(label, grouped(count) + " samples");
  }
  row("Spacing",
      three(geometry.spacing()) + " " + geometry.unit + (geometry.is_even() ? "" : " (uneven; these are means)"));
  row("Origin", three(geometry.to_world({})) + " " + std::string(name_of(geometry.space)));
  for (int axis = 0; axis < 3; ++axis) {
    const Double3 direction = normalized(geometry.axes.column[axis]);
    row(axis == 0 ? "Axes" : "",
        fmt::format("{} (towards {})", three(direction), direction_name(direction, geometry.space)));
  }
  for (int i = 0; i < std::ssize(info.arrays); ++i) {
    const ArrayInfo& array = info.arrays[i];
    row(i == 0 ? "Arrays" : "",
        fmt::format("{}: {}{}{}{}{}", array.name, array.extent ? to_text(*array.extent) + " " : "", array.type,
                    array.components > 1 ? fmt::format(" x {}", array.components) : "",
                    array.on_cells ? ", on cells" : "", i == info.array && info.arrays.size() > 1 ? " (shown)" : ""));
  }
  for (int i = 0; i < std::ssize(info.resolutions); ++i)
    row(i == 0 ? "Resolutions" : "",
        fmt::format("{}: {}{}", i, to_text(info.resolutions[i].extent), i == info.resolution ? " (shown)" : ""));
  for (size_t i = 0; info.are_channels && i < info.channels.size(); ++i)
    row(i == 0 ? "Channels" : "",
        fmt::format("{}: {}", i, info.channels[i].name.empty() ? "no name" : info.channels[i].name));
  if (info.is_segmentation) row("Labels", "a segmentation; `inkvis extract --labels all` lists them");
  row("Time steps", info.times.size() > 1
                        ? fmt::format("{}, from {:g} to {:g}", info.times.size(), info.times.front(), info.times.back())
                        : "1");
  for (int i = 0; i < std::ssize(info.series); ++i) {
    const SeriesInfo& series = info.series[i];
    row(i == 0 ? "Series" : "",
        fmt::format("{}: {}{}{}", series.id, series.extent.x > 0 ? to_text(series.extent) + " " : "",
                    series.description, i == info.chosen_series ? " (shown)" : ""));
  }
  return text;
}

}  // namespace

void run_info(const Invocation& invocation) {
  const Input& input = invocation.scene.first().input;
  MachineOptions machine = invocation.machine;
  // One pass over the samples is done on the CPU before a GPU would have started.
  if (!machine.needs_cuda()) machine.backend = "cpu";
  const std::unique_ptr<Device> device = choose_device(machine).device;
  const auto [info, values] = [&] {
    TerminalProgress progress("Loading");
    const Opened opened = open_input(input, progress);
    if (const SharedVolume volume = load_if_it_fits(*device, opened, progress))
      return std::pair(volume->info, volume->statistics(*device));
    StreamedVolume volume(*device, opened, progress);
    const Statistics& statistics = volume.statistics(*device);
    volume.describe();
    return std::pair(volume.info, statistics);
  }();
  note_all(with_flags_to_try(info.notes));
  print(invocation.json ? as_json(input.file, info, values) : as_text(info, values));
}

}  // namespace inkvis
