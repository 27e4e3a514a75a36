#include <fmt/core.h>

#include <algorithm>
#include "base/usage_error.hpp"
#include "cli/remedies.hpp"
#include "cli/terminal.hpp"
#include "engine/team_surfaces.hpp"
#include "mesh/writers.hpp"
#include "scene/layers.hpp"
#include "scene/scene_file.hpp"
#include "session/defaults.hpp"
#include "session/export.hpp"
#include "session/finer_data.hpp"
#include "session/label_export.hpp"
#include "session/label_report.hpp"
#include "session/layer_opener.hpp"
#include "session/surface_report.hpp"

namespace inkvis {

namespace {

void note_other_layers(const Scene& scene, size_t chosen) {
  const std::optional<size_t> means = mean_source_of(scene, chosen);
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.layers[i];
    const bool is_of_image = means && !layer.has_labels() && layer.input.file == scene.layers[*means].input.file;
    if (layer.visible && i != chosen && !is_of_image)
      return note("only the layer " + quote(name_of(scene.layers[chosen])) +
                  " is extracted; for the next, hide it in its scene, or put --no-visible after its own file");
  }
}

void extract_labels(const Invocation& invocation, const LayerOpener& opener, size_t number, Device& device) {
  const Scene& scene = opener.scene;
  const Look& look = scene.layers[number].look;
  const bool reports = invocation.json || invocation.output.empty() || !invocation.table.empty();
  const auto asks_for_means = [](const auto& given) { return given.contains("mean-of"); };
  if (const std::string& word = scene.layers[number].mean_of;
      lacks_mean_source(scene, number) && std::ranges::any_of(invocation.given_to, asks_for_means)) {
    std::vector<std::string> names;
    for (const Layer& layer : scene.layers) {
      if (!layer.has_labels()) names.push_back(quote(name_of(layer)));
    }
    throw UsageError(
        fmt::format("--mean-of: no layer of values is called {}; give one of {}", quote(word), listed(names)));
  }
  const size_t source = reports ? mean_source_of(scene, number).value_or(number) : number;
  const auto [set, of_values] = [&]() -> LabelsWithMeans {
    TerminalProgress progress("Extracting");
    const LabelExtraction extraction = scene.layers[number].label_extraction();
    if (source == number) return {make_labels(device, opener.opened(number), extraction, nullptr, progress)};
    return make_labels_with_means(device, opener.opened(number), extraction, opener.opened(source), progress);
  }();
  std::vector<std::string> outputs =
      invocation.output.empty() ? std::vector<std::string>() : label_paths(set, look, invocation.output);
  outputs.push_back(invocation.table);
  check_clashes(outputs, invocation, set.files);
  note_volume(scene, number, set.info);
  note_volume(scene, source, of_values);
  note_all(set.notes);
  note_all(unknown_labels(*set.table, look));

  if (!invocation.output.empty()) {
    TerminalProgress progress("Writing");
    note_all(write_labels(device, set, look, invocation.output, progress));
  }
  // A pattern has made no folder if there are no labels.
  make_folder_of(invocation.table), make_folder_of(invocation.save_scene);
  const std::string mean_of = source != number ? name_of(scene.layers[source]) : "";
  if (!invocation.table.empty()) write_label_table(set, look, mean_of, invocation.table);
  if (!invocation.save_scene.empty()) write_scene(scene, invocation.save_scene);
  print(invocation.json ? labels_json(set, look, mean_of) : printable(labels_summary(set, look), "\n"));
}

/// Leaves the levels in `scene` as values. Its other defaults take further passes, and so are resolved only if asked.
/// It gives nothing to a rank that has handed its part to the first.
std::optional<SurfaceSet> make_surfaces_of(Scene& scene, size_t number, Opened opened, Device& device, Team* team,
                                           const SurfaceSetOptions& options, bool resolves_all) {
  TerminalProgress progress("Extracting");
  Layer layer = scene.layers[number];
  if (!resolves_all) narrow_to_box(layer, opened, progress);
  SharedVolume volume = team == nullptr ? load_if_it_fits(device, opened, progress) : nullptr;
  if (volume && resolves_all) resolve_defaults(scene, device, *volume);
  std::optional<SurfaceSet> set =
      team != nullptr ? share_surfaces(*team, device, opened, layer.extraction(), options, progress)
      : volume        ? make_surfaces(device, std::move(volume), layer.extraction(), options, progress)
                      : stream_surfaces(device, opened, layer.extraction(), options, progress);
  for (size_t i = 0; set && i < layer.surfaces.size(); ++i)
    scene.layers[number].surfaces[i].level = set->extraction.surfaces[i].level;
  return set;
}

void extract_surfaces(const Invocation& invocation, const LayerOpener& opener, size_t number, Device& device) {
  const bool reports = invocation.json || invocation.output.empty();
  const Measuring measuring = !invocation.table.empty() ? Measuring::pieces
                              : reports                 ? Measuring::sums
                                                        : Measuring::none;
  Scene scene = opener.scene;
  const std::optional<SurfaceSet> made =
      make_surfaces_of(scene, number, opener.opened(number), device, invocation.team,
                       export_options(scene.only(number), device, measuring, invocation.output),
                       !invocation.save_scene.empty() && scene.layers.size() == 1);
  if (!made) return;
  const SurfaceSet& surface_set = *made;
  check_clashes({invocation.output, invocation.table}, invocation, surface_set.files);
  note_volume(scene, number, surface_set.info);
  note_all(surface_set.notes);
  for (size_t i = 0; i < surface_set.parts.size(); ++i) {
    const double level = surface_set.extraction.surfaces[i].level.amount;
    if (opener.scene.layers[number].surfaces[i].level.kind != Level::Kind::value)
      note(fmt::format("the level is {:.{}g}", level, surface_set.info.type == SampleType::float64 ? 15 : 7));
    if (surface_set.extracted[i].triangles == 0)
      note(fmt::format("the surface at level {:g} is empty; `inkvis info` shows the range of values", level));
  }

  if (!invocation.output.empty()) {
    TerminalProgress progress("Writing");
    note_all(write_surfaces(surface_set, scene.layers[number], invocation.output, progress, invocation.team));
  }
  if (invocation.team != nullptr && !invocation.team->is_first()) return;
  if (!invocation.table.empty()) write_pieces(surface_set, invocation.table);
  if (!invocation.save_scene.empty()) write_scene(scene, invocation.save_scene);
  if (invocation.json) return print(surface_json(surface_set, false));
  for (const auto& [label, value] : surface_summary(surface_set))
    print(fmt::format("{:<17}{}\n", label, printable(value)));
}

}  // namespace

void run_extract(const Invocation& invocation) {
  const auto labelled =
      std::ranges::find_if(invocation.scene.layers, [](const Layer& one) { return one.visible && one.has_labels(); });
  const bool has_pattern = labelled != invocation.scene.layers.end() && is_label_pattern(invocation.output);
  if (has_pattern) {
    // Its folders are made once the names are known.
    check_extension(invocation.output, mesh_extensions());
  } else {
    if (is_label_pattern(invocation.output))
      note("{label} and {name} are only replaced for a layer of labels; add --labels all for a file of each");
    check_output(invocation.output, mesh_extensions());
  }
  const auto check_beside = [&](const std::string& path, const std::vector<std::string>& extensions) {
    if (has_pattern && makes_folder_of(invocation.output, path)) return check_extension(path, extensions);
    check_output(path, extensions);
  };
  check_beside(invocation.table, {".csv", ".json"});
  check_beside(invocation.save_scene, {".json"});
  check_clashes({invocation.output, invocation.table}, invocation, files_named_in(invocation.scene));
  const auto [device, reason] = choose_device(invocation.machine);
  note_fallbacks(invocation, *device, reason);

  std::optional<TerminalProgress> progress("Opening");
  const LayerOpener opener(invocation.scene, {}, *progress);
  progress.reset();
  const Scene& scene = opener.scene;
  note_all(opener.notes());
  const size_t chosen = layer_to_extract(scene);
  note_other_layers(scene, chosen);
  (scene.layers[chosen].has_labels() ? extract_labels : extract_surfaces)(invocation, opener, chosen, *device);
}

}  // namespace inkvis
