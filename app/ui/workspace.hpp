// What the panels work on. They edit it, and own nothing.
#pragma once

#include "render/movie.hpp"
#include "scene/lab.hpp"
#include "scene/session.hpp"
#include "ui/preferences.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {

struct FileRequest {
  std::string title;
  /// Those to list; when saving, also those allowed.
  std::vector<std::string> extensions;
  /// Empty to open a file or folder.
  std::string suggested_name;
  /// May throw Error.
  std::function<void(const std::string&)> then;
  /// Draws more controls.
  std::function<void()> options;
  /// The first file that saving under a name would write, where that is another.
  std::function<std::string(const std::string&)> written;

  std::filesystem::path folder;
  std::string typed;
  std::vector<std::pair<bool, std::string>> listing;
  bool confirming = false;
};

struct KeyPress {
  int key;
  bool control;
  bool shift;
};

enum class Tool { orbit, ruler, pick_piece };

/// A picture of the scene, and what it was drawn from.
struct Drawn {
  Scene scene;
  std::weak_ptr<const Dataset> dataset;
  std::weak_ptr<const Product> product;
  int width = 0;
  int height = 0;
  int sample = 0;
  int coarseness = 1;
  double changed_at = 0;
  /// Why there is no picture; empty otherwise.
  std::string problem;
};

/// A picture or movie that is being made. It borrows the renderer.
struct Saving {
  std::string label;
  /// Does a little of the work, and returns whether there is more.
  std::function<bool()> advance;
  std::function<double()> share;
  /// The view as it was, which is shown meanwhile.
  gl::Framebuffer backdrop;
};

struct Workspace {
  Workspace(Bridge& given, const std::function<void()>& on_change, uint64_t max_triangles)
      : bridge(given),
        wake(on_change),
        session(given.backend(), given.memory_limit(), on_change),
        renderer(given, max_triangles) {}

  Bridge& bridge;
  std::function<void()> wake;
  Session session;
  Renderer renderer;
  std::array<std::unique_ptr<RayPass>, 3> slices;
  std::unique_ptr<Lab> lab;
  std::optional<Saving> saving;
  Preferences preferences = Preferences::load();

  /// Since the last frame.
  std::vector<KeyPress> keys;
  /// Set by whatever needs another frame without any input.
  bool animating = false;
  /// The window closes once nothing is being written.
  bool quitting = false;

  Drawn drawn;
  std::array<Drawn, 3> drawn_slices;
  size_t surface = 0;
  size_t transfer_point = 0;
  Tool tool = Tool::orbit;
  std::vector<Double3> ruler;
  bool show_crop_handles = false;
  Workload workload = Workload::cells;
  FigureOptions figure{1920, 1440, 2};
  MovieOptions movie_options;
  std::optional<FileRequest> file_request;
  bool show_help = false;
  std::string toast;
  double toast_until = 0;

  bool is_writing() const { return saving || session.is_exporting(); }
  Scene& scene() { return session.scene; }
  const Dataset& dataset() const { return *session.dataset(); }
};

/// Any failure but the device's is shown in a dialog.
void attempt(Workspace& workspace, const std::function<void()>& action);
/// Moves the slow work on. A frame does this itself; a window that is hidden calls it alone.
void advance_work(Workspace& workspace);
/// Between ImGui's NewFrame and Render.
void draw_frame(Workspace& workspace);

// Each draws into the current ImGui window. All but the first three need a dataset.
void menu_bar(Workspace& workspace);
void status_bar(Workspace& workspace);
void dialogs(Workspace& workspace);
void side_panel(Workspace& workspace);
void level_panel(Workspace& workspace);
void transfer_panel(Workspace& workspace);
void lab_panel(Workspace& workspace);
void viewport(Workspace& workspace);
void slice_panel(Workspace& workspace);
/// Over the viewport, whose picture is the last item.
void overlays(Workspace& workspace, const Scene& shown, ImRect area);

void handle_keys(Workspace& workspace);

// Each asks for a file name, and then acts.
void ask_to_open(Workspace& workspace);
void ask_to_save_scene(Workspace& workspace);
void ask_to_export_mesh(Workspace& workspace);
void ask_to_export_table(Workspace& workspace);
void ask_to_save_picture(Workspace& workspace);
void ask_to_save_movie(Workspace& workspace);
void ask_to_export_race(Workspace& workspace);

/// The histogram's bars on a log scale, across `range`.
void draw_histogram(const Plot& plot, const Histogram& histogram, Range range, ImU32 colour);

/// The shortcuts, for the help.
std::vector<std::pair<std::string, std::string>> shortcuts();

}  // namespace inkvis::ui
