// Opening, saving and exporting. Each asks for a name through dialogs.cpp.
#include <algorithm>

#include "base/clashes.hpp"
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

void picture_options(Workspace& workspace) {
  FigureOptions& figure = workspace.figure;
  int size[] = {figure.width, figure.height};
  label("Size");
  ImGui::InputInt2("##size", size);
  figure.width = std::clamp(size[0], 1, kMaxFigureSide);
  figure.height = std::clamp(size[1], 1, kMaxFigureSide);
  setting(workspace.scene(), "scale-bar");
  ImGui::SameLine();
  setting(workspace.scene(), "transparent");
}

FigureOptions figure_options(Workspace& workspace) {
  FigureOptions figure = workspace.figure;
  figure.is_paced = true;
  if (!workspace.interop.device().on_gpu() && !shows_only_meshes(workspace.scene())) figure.supersample = 1;
  return figure;
}

/// `work` is a Figure or a Movie. `finish` returns what was saved.
template <class Work, class Finish>
void start_saving(Workspace& workspace, const char* label, const std::shared_ptr<Work>& work, const Finish& finish) {
  if (workspace.saving) throw Error("Another picture or movie is still being saved; wait for it, or cancel it.");
  const gl::Framebuffer& view = workspace.presenter.picture();
  gl::Framebuffer backdrop;
  backdrop.resize(std::max(view.width(), 1), std::max(view.height(), 1));
  if (view.width() > 0) view.copy_to(backdrop, GL_COLOR_BUFFER_BIT);
  const auto advance = [&session = workspace.session, work, finish] {
    if (work->advance()) return true;
    session.messages.push_back("Saved " + finish(*work));
    return false;
  };
  workspace.saving = {label, advance, [work] { return work->share(); }, std::move(backdrop)};
  workspace.session.playing = false;
  workspace.picture.forget();
}

void ask_to_export_labels(Workspace& workspace) {
  const auto start = [&](const std::string& path) {
    std::vector<std::string> inputs = workspace.session.contents().files();
    inputs.push_back(workspace.session.scene_file);
    workspace.session.export_labels(
        path, false,
        [path, inputs](Device& device, const LabelSet& set, const Look& look, const std::string&, Progress& progress) {
          refuse_replacing_inputs(label_paths(set, look, path), inputs);
          return write_labels(device, set, look, path, progress);
        });
  };
  const auto hint = [] {
    caption("The labels that are shown become named parts. With {name} or {label} in the name, each gets a file.");
  };
  // Of a pattern's files, one that is there already is asked about.
  const auto first_file = [&](const std::string& path) {
    const SharedLabelSet& set = workspace.session.of_layer(workspace.session.current()).label_set();
    const std::vector<std::string> all =
        set ? label_paths(*set, workspace.layer().look, path) : std::vector<std::string>();
    const auto there = std::ranges::find_if(all, [](const std::string& one) {
      std::error_code error;
      return std::filesystem::exists(one, error);
    });
    return there != all.end() ? *there : path;
  };
  workspace.file_request = {"Export the labels", mesh_extensions(), stem_of(workspace) + ".glb", start, hint,
                            first_file};
}

void ask_to_export_label_table(Workspace& workspace) {
  const auto start = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    workspace.session.export_labels(
        path, true, [path](Device&, const LabelSet& set, const Look& look, const std::string& mean_of, Progress&) {
          write_label_table(set, look, mean_of, path);
          return std::vector<std::string>{};
        });
  };
  workspace.file_request = {"Export the table of labels", {".csv", ".json"}, stem_of(workspace) + "-labels.csv", start};
}

/// Without surfaces that only stand in for those of the scene.
std::pair<Scene, Contents> layers_to_save(const Session& session) {
  auto [scene, contents] = session.shown_layers();
  for (size_t i = 0; i < contents.size(); ++i)
    contents[i].surfaces = session.of_layer(i).surface_set(session.scene.layers[i]);
  return {scene, contents};
}

}  // namespace

std::string stem_of(const Workspace& workspace) {
  std::string name = workspace.volume().name();
  if (is_builtin(name)) name = name.substr(name.find(':') + 1);
  return name.substr(0, name.find_first_of(".:"));
}

void spare_inputs(const Workspace& workspace, const std::vector<std::string>& outputs) {
  refuse_replacing_inputs(outputs, {workspace.session.scene_file});
  refuse_replacing_inputs(outputs, workspace.session.contents().files());
}

void ask_to_open(Workspace& workspace) {
  std::vector<std::string> extensions = known_extensions();
  extensions.emplace_back(".json");
  workspace.file_request = {"Open a volume, a folder or a scene", extensions, "",
                            [&](const std::string& path) { workspace.session.open(path); }};
}

void ask_to_add_layer(Workspace& workspace) {
  ask_to_open(workspace);
  workspace.file_request->title = "Add a layer";
  workspace.file_request->then = [&](const std::string& path) { workspace.session.add(path); };
}

void ask_to_save_scene(Workspace& workspace) {
  workspace.file_request = {"Save the scene", {".json"}, stem_of(workspace) + ".json", [&](const std::string& path) {
                              refuse_replacing_inputs({path}, workspace.session.contents().files());
                              write_scene(workspace.scene(), path);
                              workspace.session.scene_file = path;
                              workspace.preferences.add_recent(path);
                              workspace.session.messages.push_back("Saved " + path);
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

void ask_to_save_picture(Workspace& workspace) {
  const auto save = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    const auto [scene, contents] = layers_to_save(workspace.session);
    const auto figure = std::make_shared<Figure>(workspace.renderer, scene, contents, figure_options(workspace));
    start_saving(workspace, "Saving the picture", figure, [path](const Figure& drawn) {
      write_png(drawn.image(), path);
      return path;
    });
  };
  workspace.file_request = {
      "Save a picture", {".png"}, stem_of(workspace) + ".png", save, [&] { picture_options(workspace); }};
}

void ask_to_save_movie(Workspace& workspace) {
  MovieOptions& options = workspace.movie_options;
  options.kind = workspace.session.contents().steps() > 1 ? MovieOptions::Kind::time : MovieOptions::Kind::turntable;
  const auto start = [&](const std::string& path) {
    const auto [scene, contents] = layers_to_save(workspace.session);
    spare_inputs(workspace, Movie::outputs(path, options, contents));
    const auto movie =
        std::make_shared<Movie>(workspace.renderer, scene, contents, figure_options(workspace), options, path);
    const auto tell = [&session = workspace.session](Movie& made) {
      for (const std::string& note : made.take_notes()) session.messages.push_back(note);
    };
    tell(*movie);
    start_saving(workspace, "Saving the movie", movie, [tell](Movie& made) {
      tell(made);
      return made.description();
    });
  };
  const auto controls = [&] {
    if (auto kind = static_cast<int>(options.kind);
        segments("kind", {"Time steps", "Turntable", "Level sweep"}, kind)) {
      options.kind = static_cast<MovieOptions::Kind>(kind);
    }
    picture_options(workspace);
  };
  const auto first_file = [](const std::string& path) {
    return lower_extension(path) == ".png" ? frame_path(path, 0).string() : path;
  };
  workspace.file_request = {"Save a movie", movie_extensions(), stem_of(workspace) + ".mp4",
                            start,          controls,           first_file};
}

}  // namespace inkvis::ui
