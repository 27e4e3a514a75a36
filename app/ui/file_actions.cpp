// Opening, saving and exporting. Each asks for a name through dialogs.cpp.
#include <algorithm>

#include "mesh/writers.hpp"
#include "scene/product_report.hpp"
#include "scene/race_report.hpp"
#include "scene/scene_file.hpp"
#include "ui/workspace.hpp"
#include "volume/load.hpp"

namespace inkvis::ui {
namespace {

/// The volume's name without its endings.
std::string stem_of(const Workspace& workspace) {
  std::string name = workspace.dataset().name();
  if (is_builtin(name)) name = name.substr(name.find(':') + 1);
  return name.substr(0, name.find_first_of(".:"));
}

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

/// For a figure that will borrow the window's renderer.
FigureOptions figure_options(Workspace& workspace) {
  workspace.drawn = {};
  FigureOptions figure = workspace.figure;
  figure.product = workspace.session.product();
  if (!workspace.bridge.backend().on_gpu() && workspace.scene().look.mode != Mode::mesh) figure.supersample = 1;
  return figure;
}

}  // namespace

void ask_to_open(Workspace& workspace) {
  std::vector<std::string> extensions = known_extensions();
  extensions.emplace_back(".json");
  workspace.file_request = {"Open a volume, a folder or a scene", extensions, "",
                            [&](const std::string& path) { workspace.session.open(path); }};
}

void ask_to_save_scene(Workspace& workspace) {
  workspace.file_request = {"Save the scene", {".json"}, stem_of(workspace) + ".json", [&](const std::string& path) {
                              write_scene(workspace.scene(), path);
                              workspace.preferences.add_recent(path);
                              workspace.session.messages.push_back("Saved " + path);
                            }};
}

void ask_to_export_mesh(Workspace& workspace) {
  workspace.file_request = {"Export the mesh", mesh_extensions(), stem_of(workspace) + ".stl",
                            [&](const std::string& path) {
                              workspace.session.export_product([path](const Product& product, Progress& progress) {
                                std::vector<std::string> messages = write_mesh(product.world(), path, progress);
                                messages.push_back("Saved " + path);
                                return messages;
                              });
                            }};
}

void ask_to_export_table(Workspace& workspace) {
  workspace.file_request = {"Export the table of pieces",
                            {".csv", ".json"},
                            stem_of(workspace) + "-pieces.csv",
                            [&](const std::string& path) {
                              workspace.session.export_product([path](const Product& product, Progress&) {
                                write_pieces(product, path);
                                return std::vector{"Saved " + path};
                              });
                            }};
}

void ask_to_save_picture(Workspace& workspace) {
  const auto save = [&](const std::string& path) {
    const auto [scene, dataset] = workspace.session.shown();
    write_png(draw_figure(workspace.renderer, scene, dataset, figure_options(workspace)), path);
    workspace.session.messages.push_back("Saved " + path);
  };
  workspace.file_request = {
      "Save a picture", {".png"}, stem_of(workspace) + ".png", save, [&] { picture_options(workspace); }};
}

void ask_to_save_movie(Workspace& workspace) {
  MovieOptions& options = workspace.movie_options;
  options.kind = workspace.dataset().info.times.size() > 1 ? MovieOptions::Kind::time : MovieOptions::Kind::turntable;
  const auto start = [&](const std::string& path) {
    const auto [scene, dataset] = workspace.session.shown();
    workspace.session.playing = false;
    workspace.movie =
        std::make_unique<Movie>(workspace.renderer, scene, dataset, figure_options(workspace), options, path);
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

void ask_to_export_race(Workspace& workspace) {
  workspace.file_request = {"Export the race",
                            {".csv", ".json"},
                            stem_of(workspace) + "-race.csv",
                            [&, results = workspace.lab->snapshot().results](const std::string& path) {
                              write_text_file(
                                  path, lower_extension(path) == ".json" ? race_json(results) : race_csv(results));
                              workspace.session.messages.push_back("Saved " + path);
                            }};
}

}  // namespace inkvis::ui
