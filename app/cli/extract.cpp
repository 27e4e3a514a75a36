#include <fmt/core.h>

#include "cli/remedies.hpp"
#include "cli/terminal.hpp"
#include "mesh/writers.hpp"
#include "scene/scene_file.hpp"
#include "session/defaults.hpp"
#include "session/export.hpp"
#include "session/surface_report.hpp"

namespace inkvis {

namespace {

/// Leaves the levels in `scene` as values. Its other defaults take further passes, and so are resolved only if asked.
SurfaceSet make_surfaces_of(Scene& scene, Device& device, const SurfaceSetOptions& options, bool resolves_all) {
  TerminalProgress progress("Extracting");
  Layer& layer = scene.first();
  const Opened opened = open_input(layer.input, progress);
  SharedVolume volume = load_if_it_fits(device, opened, progress);
  if (volume && resolves_all) resolve_defaults(scene, device, *volume);
  SurfaceSet set = volume ? make_surfaces(device, std::move(volume), layer.extraction(), options, progress)
                          : stream_surfaces(device, opened, layer.extraction(), options, progress);
  for (size_t i = 0; i < layer.surfaces.size(); ++i) layer.surfaces[i].level = set.extraction.surfaces[i].level;
  return set;
}

}  // namespace

void run_extract(const Invocation& invocation) {
  check_output(invocation.output, mesh_extensions());
  check_output(invocation.table, {".csv", ".json"});
  check_output(invocation.save_scene, {".json"});
  check_clashes({invocation.output, invocation.table}, invocation, {invocation.scene.first().input.file});
  const auto [device, reason] = choose_device(invocation.machine);
  note_fallbacks(invocation, *device, reason);

  const bool reports = invocation.json || invocation.output.empty();
  const Measuring measuring = !invocation.table.empty() ? Measuring::needed
                              : reports                 ? Measuring::if_possible
                                                        : Measuring::none;
  Scene scene = invocation.scene;
  const SurfaceSet surface_set = make_surfaces_of(
      scene, *device, export_options(scene, *device, measuring, invocation.output), !invocation.save_scene.empty());
  check_clashes({invocation.output, invocation.table}, invocation, surface_set.files);
  note_all(with_flags_to_try(surface_set.info.notes));
  note_all(surface_set.notes);
  for (size_t i = 0; i < surface_set.parts.size(); ++i) {
    const double level = surface_set.extraction.surfaces[i].level.amount;
    if (invocation.scene.first().surfaces[i].level.kind != Level::Kind::value)
      note(fmt::format("the level is {:.{}g}", level, surface_set.info.type == SampleType::float64 ? 15 : 7));
    if (surface_set.extracted[i].triangles == 0)
      note(fmt::format("the surface at level {:g} is empty; `inkvis info` shows the range of values", level));
  }

  if (!invocation.output.empty()) {
    TerminalProgress progress("Writing");
    note_all(write_surfaces(surface_set, scene.first(), invocation.output, progress));
  }
  if (!invocation.table.empty()) write_pieces(surface_set, invocation.table);
  if (!invocation.save_scene.empty()) write_scene(scene, invocation.save_scene);
  if (invocation.json) return print(surface_json(surface_set, false));
  for (const auto& [label, value] : surface_summary(surface_set))
    print(fmt::format("{:<17}{}\n", label, printable(value)));
}

}  // namespace inkvis
