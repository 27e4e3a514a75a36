// Opening, saving and exporting. Each asks for a name through file_dialog.cpp.
#include <algorithm>

#include "base/clashes.hpp"
#include "base/text.hpp"
#include "mesh/writers.hpp"
#include "scene/layers.hpp"
#include "scene/scene_file.hpp"
#include "session/label_export.hpp"
#include "session/label_report.hpp"
#include "session/surface_report.hpp"
#include "ui/workspace.hpp"
#include "volume/file_source.hpp"

namespace inkvis::ui {
namespace {

std::vector<std::string> with_hidden_count(std::vector<std::string> notes, const LabelSet& set, const Look& look) {
  if (const size_t count = hidden_count(set, look); count > 0)
    notes.push_back(count == 1 ? "One hidden label was left out" : grouped(count) + " hidden labels were left out");
  return notes;
}

std::optional<std::string> first_existing(const std::vector<std::string>& paths) {
  const auto there = std::ranges::find_if(paths, [](const std::string& path) {
    std::error_code error;
    return std::filesystem::exists(path, error);
  });
  return there != paths.end() ? std::optional(*there) : std::nullopt;
}

void ask_to_export_labels(Workspace& workspace) {
  // The dialog asks about one of a pattern's files that is there already, but knows only the labels extracted so far.
  const auto asked_about = [set = workspace.session.of_layer(workspace.session.current()).label_set(),
                            look = workspace.layer().look](const std::string& path) {
    return first_existing(set ? label_paths(*set, look, path) : std::vector{path});
  };
  const auto start = [&workspace, asked_about](const std::string& path) {
    const auto write = [path, asked_about, inputs = inputs_of(workspace)](Device& device, const LabelSet& set,
                                                                          const Look& look, const std::string&,
                                                                          Progress& progress) {
      const std::vector<std::string> paths = label_paths(set, look, path);
      refuse_replacing_inputs(paths, inputs);
      if (const std::optional<std::string> there = first_existing(paths); there && !asked_about(path)) {
        throw Error(*there +
                    " already exists, so nothing was written; choose another name, or export again once its "
                    "label is in the table, to replace it");
      }
      std::vector<std::string> notes = write_labels(device, set, look, path, progress);
      if (paths.size() > 1) notes.push_back(grouped(paths.size()) + " files were written");
      return with_hidden_count(notes, set, look);
    };
    workspace.session.export_labels(path, false, write);
  };
  const auto hint = [] {
    caption("The labels that are shown become named parts. With {name} or {label} in the name, each gets a file.");
  };
  const auto first_file = [asked_about](const std::string& path) { return asked_about(path).value_or(path); };
  workspace.file_request = {"Export the labels", mesh_extensions(), stem_of(workspace) + ".glb", start, hint,
                            first_file};
}

void ask_to_export_label_table(Workspace& workspace) {
  const auto start = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    workspace.session.export_labels(
        path, true, [path](Device&, const LabelSet& set, const Look& look, const std::string& mean_of, Progress&) {
          write_label_table(set, look, mean_of, path);
          return with_hidden_count(set.notes, set, look);
        });
  };
  workspace.file_request = {"Export the table of labels", {".csv", ".json"}, stem_of(workspace) + "-labels.csv", start};
}

}  // namespace

std::string stem_of(const Workspace& workspace) {
  std::string name = workspace.volume().name();
  if (is_builtin(name)) name = name.substr(name.find(':') + 1);
  return name.substr(0, name.find_first_of(".:"));
}

std::vector<std::string> inputs_of(const Workspace& workspace) {
  std::vector<std::string> inputs = workspace.session.contents().files();
  inputs.push_back(workspace.session.scene_file);
  return inputs;
}

void spare_inputs(const Workspace& workspace, const std::vector<std::string>& outputs) {
  refuse_replacing_inputs(outputs, inputs_of(workspace));
}

void ask_to_open(Workspace& workspace) {
  std::vector<std::string> extensions = known_extensions();
  extensions.emplace_back(".json");
  workspace.file_request = {"Open a volume, a folder or a scene", extensions, "",
                            [&](const std::string& path) { workspace.session.open(path); }};
}

void ask_to_open_folder(Workspace& workspace) {
  ask_to_open(workspace);
  workspace.file_request.value().wants_folder = true;
}

void ask_to_add_layer(Workspace& workspace) {
  ask_to_open(workspace);
  workspace.file_request->title = "Add a layer";
  workspace.file_request->then = [&](const std::string& path) { workspace.session.add(path); };
}

void ask_to_find(Workspace& workspace, const Layer& layer, const FoundFile& then) {
  const std::string missing = missing_file_of(layer), file = missing.empty() ? layer.input.file : missing;
  ask_to_open(workspace);
  workspace.file_request->title = "Find " + short_name(file);
  if (file != layer.input.file) workspace.file_request->extensions = {lower_extension(file)};
  workspace.file_request->then = [file, then](const std::string& path) { then(file, path); };
}

void ask_to_save_scene(Workspace& workspace) {
  workspace.file_request = {"Save the scene", {".json"}, stem_of(workspace) + ".json", [&](const std::string& path) {
                              refuse_replacing_inputs({path}, workspace.session.contents().files());
                              workspace.session.write_text(path, scene_text(workspace.scene(), path));
                              workspace.session.scene_file = path;
                              workspace.preferences.add_recent(path);
                            }};
}

void ask_to_export_mesh(Workspace& workspace) {
  if (workspace.layer().has_labels()) return ask_to_export_labels(workspace);
  const auto start = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    workspace.session.export_surfaces(path, Measuring::none,
                                      [path](const SurfaceSet& surface_set, const Layer& layer, Progress& progress) {
                                        return write_surfaces(surface_set, layer, path, progress);
                                      });
  };
  workspace.file_request = {"Export the mesh", mesh_extensions(), stem_of(workspace) + ".stl", start};
}

void ask_to_export_table(Workspace& workspace) {
  if (workspace.layer().has_labels()) return ask_to_export_label_table(workspace);
  const auto start = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    workspace.session.export_surfaces(path, Measuring::pieces,
                                      [path](const SurfaceSet& surface_set, const Layer&, Progress&) {
                                        write_pieces(surface_set, path);
                                        return std::vector<std::string>{};
                                      });
  };
  workspace.file_request = {"Export the table of pieces", {".csv", ".json"}, stem_of(workspace) + "-pieces.csv", start};
}

}  // namespace inkvis::ui
