// Saving pictures and movies, and copying a picture or the command that makes it.
#include <fmt/core.h>

#include <algorithm>

#include "base/clashes.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "render/movie.hpp"
#include "scene/command_line.hpp"
#include "scene/layers.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void picture_options(Workspace& workspace, FigureOptions& figure) {
  label("Size in pixels");
  whole_number_field("Width", figure.width, 1, kMaxFigureSide, em(4.5F));
  beside();
  whole_number_field("Height", figure.height, 1, kMaxFigureSide, em(4.5F));
  setting(workspace.scene(), "scale-bar");
  ImGui::SameLine();
  setting(workspace.scene(), "transparent");
}

void movie_options(Workspace& workspace) {
  MovieOptions& options = workspace.movie_options;
  if (auto kind = static_cast<int>(options.kind);
      segments("kind", {"Time steps", "Turntable", "Level sweep", "Saved views"}, kind))
    options.kind = static_cast<MovieOptions::Kind>(kind);
  label("Frame rate");
  whole_number_field("Frames a second", options.per_second, 1, 240, em(4.5F));
  tooltip("Frames a second (--fps)");
  ImGui::SameLine(0, em());
  label("Frames");
  whole_number_field("Frames", options.frames, 0, 1000000, em(4.5F));
  tooltip("0 gives one for each time step, two seconds from each view to the next, or else 120 (--frames)");
  if (options.frames == 0) {
    ImGui::SameLine();
    caption("automatic");
  }
  picture_options(workspace, workspace.movie_frame);
}

FigureOptions as_drawn(Workspace& workspace, FigureOptions figure) {
  figure.is_paced = true;
  if (!workspace.device().on_gpu() && !shows_only_meshes(workspace.scene())) figure.supersample = 1;
  return figure;
}

/// Without surfaces that only stand in for those of the scene.
std::pair<Scene, Contents> layers_to_save(const Session& session) {
  auto [scene, contents] = session.shown_layers();
  for (size_t i = 0; i < contents.size(); ++i)
    contents[i].surfaces = session.of_layer(i).surface_set(session.scene.layers[i]);
  return {scene, contents};
}

void start_saving(Workspace& workspace, const char* label, std::function<std::string(Renderer&, Progress&)> work) {
  if (workspace.saving) throw Error("Another picture or movie is still being made; wait for it, or cancel it.");
  workspace.saving = {label, workspace.view.lend(std::move(work))};
  workspace.session.playing = false;
}

/// `finish` runs on the view's thread, and says what it did.
void start_figure(Workspace& workspace, const char* label, const std::function<std::string(const Image&)>& finish) {
  start_saving(workspace, label,
               [layers = layers_to_save(workspace.session), options = as_drawn(workspace, workspace.figure), finish](
                   Renderer& renderer, Progress& progress) {
                 Figure figure(renderer, layers.first, layers.second, options);
                 while (figure.advance()) progress.report(figure.share());
                 return finish(figure.image());
               });
}

}  // namespace

void ask_to_save_picture(Workspace& workspace) {
  const auto save = [&](const std::string& path) {
    spare_inputs(workspace, {path});
    start_figure(workspace, "Saving the picture",
                 [path](const Image& image) { return write_png(image, path), "Saved " + path; });
  };
  workspace.file_request = {"Save a picture", {".png"}, stem_of(workspace) + ".png", save, [&] {
                              picture_options(workspace, workspace.figure);
                            }};
}

void ask_to_save_movie(Workspace& workspace) {
  MovieOptions& options = workspace.movie_options;
  options.kind = workspace.scene().view.views.size() > 1    ? MovieOptions::Kind::views
                 : workspace.session.contents().steps() > 1 ? MovieOptions::Kind::time
                                                            : MovieOptions::Kind::turntable;
  const auto start = [&](const std::string& path) {
    const auto layers = layers_to_save(workspace.session);
    start_saving(workspace, "Saving the movie",
                 [layers, figure = as_drawn(workspace, workspace.movie_frame), options, path,
                  inputs = inputs_of(workspace)](Renderer& renderer, Progress& progress) {
                   refuse_replacing_inputs(Movie::outputs(path, options, layers.first, layers.second), inputs);
                   Movie movie(renderer, layers.first, layers.second, figure, options, path);
                   while (movie.advance()) progress.report(movie.share());
                   std::vector<std::string> said = movie.take_notes();
                   said.push_back("Saved " + movie.description());
                   return join(said, "\n");
                 });
  };
  const auto first_file = [](const std::string& path) {
    return lower_extension(path) == ".png" ? frame_path(path, 0).string() : path;
  };
  workspace.file_request = {
      "Save a movie", movie_extensions(), stem_of(workspace) + ".mp4", start, [&] { movie_options(workspace); },
      first_file};
}

void copy_picture(Workspace& workspace) {
  attempt(workspace, [&] {
    start_figure(workspace, "Copying the picture", [&screen = workspace.screen](const Image& image) {
      screen.copy_png(png_of(image, "the clipboard"));
      return fmt::format("Copied the picture, {} × {} pixels", image.width, image.height);
    });
  });
}

void copy_command(Workspace& workspace) {
  const FigureOptions figure = as_drawn(workspace, workspace.figure);
  std::string line = "inkvis render";
  for (const std::string& word : scene_arguments(workspace.scene())) line += " " + shell_word(word);
  line += fmt::format(" --size={}x{} --supersample={} {}", figure.width, figure.height, figure.supersample,
                      shell_word("--output=" + stem_of(workspace) + "-figure.png"));
  ImGui::SetClipboardText(line.c_str());
  workspace.session.messages.emplace_back("Copied the command that makes this picture");
}

}  // namespace inkvis::ui
