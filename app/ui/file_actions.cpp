// Opening, saving and exporting. Each asks for a name through dialogs.cpp.
#include <algorithm>

#include "base/clashes.hpp"
#include "mesh/writers.hpp"
#include "scene/scene_file.hpp"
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
  if (!workspace.interop.device().on_gpu() && workspace.scene().first().look.mode != Mode::mesh) figure.supersample = 1;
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

}  // namespace

std::string stem_of(const Workspace& workspace) {
  std::string name = workspace.volume().name();
  if (is_builtin(name)) name = name.substr(name.find(':') + 1);
  return name.substr(0, name.find_first_of(".:"));
}

void spare_inputs(const Workspace& workspace, const std::vector<std::string>& outputs) {
  refuse_replacing_inputs(outputs, {workspace.session.scene_file});
  refuse_replacing_inputs(outputs, workspace.volume().files());
}

void ask_to_open(Workspace& workspace) {
  std::vector<std::string> extensions = known_extensions();
  extensions.emplace_back(".json");
  workspace.file_request = {"Open a volume, a folder or a scene", extensions, "",
                            [&](const std::string& path) { workspace.session.open(path); }};
}

void ask_to_save_scene(Workspace& workspace) {
  workspace.file_request = {"Save the scene", {".json"}, stem_of(workspace) + ".json", [&](const std::string& path) {
                              refuse_replacing_inputs({path}, workspace.volume().files());
                              write_scene(workspace.scene(), path);
                              workspace.session.scene_file = path;
                              workspace.preferences.add_recent(path);
                              workspace.session.messages.push_back("Saved " + path);
                            }};
}

void ask_to_export_mesh(Workspace& workspace) {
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
  const auto start = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    workspace.session.export_surfaces(path, Measuring::needed,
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
    const auto [scene, volume] = workspace.session.shown();
    const auto figure = std::make_shared<Figure>(workspace.renderer, scene, volume, figure_options(workspace),
                                                 workspace.session.surface_set());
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
  options.kind = workspace.volume().info.times.size() > 1 ? MovieOptions::Kind::time : MovieOptions::Kind::turntable;
  const auto start = [&](const std::string& path) {
    const auto [scene, volume] = workspace.session.shown();
    spare_inputs(workspace, Movie::outputs(path, options, *volume));
    const auto movie = std::make_shared<Movie>(workspace.renderer, scene, volume, figure_options(workspace), options,
                                               path, workspace.session.surface_set());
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
    return lower_extension(path) == ".png" ? Movie::frame_path(path, 0).string() : path;
  };
  workspace.file_request = {"Save a movie", movie_extensions(), stem_of(workspace) + ".mp4",
                            start,          controls,           first_file};
}

}  // namespace inkvis::ui
