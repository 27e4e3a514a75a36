// The whole of a window's state. The parts that act on all of it are declared here; the others are in panels.hpp.
#pragma once

#include "render/gl/presenter.hpp"
#include "render/gl/slice_renderer.hpp"
#include "render/movie.hpp"
#include "render/view_renderer.hpp"
#include "session/session.hpp"
#include "ui/label_list.hpp"
#include "ui/piece_table.hpp"
#include "ui/preferences.hpp"
#include "ui/remedies.hpp"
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

enum class Tool { orbit, ruler };

/// A picture or movie that is being made. It borrows the renderer.
struct Saving {
  std::string label;
  /// Does a little of the work, and returns whether there is more.
  std::function<bool()> advance;
  std::function<double()> share;
  /// The view as it was, which is shown meanwhile.
  gl::Framebuffer backdrop;
};

/// Null until the lab is first opened; lab_panel.cpp defines it.
struct LabState;

struct Workspace {
  Workspace(GlInterop& given, const std::function<void()>& on_change, Raster raster)
      : interop(given),
        wake(on_change),
        session(given.device(), on_change, with_controls_to_try),
        presenter(given, raster) {}

  GlInterop& interop;
  std::function<void()> wake;
  Session session;
  Presenter presenter;
  Renderer& renderer = presenter.renderer();
  ViewRenderer picture{renderer};
  SliceRenderer slices{interop};
  std::shared_ptr<LabState> lab;
  std::optional<Saving> saving;
  Preferences preferences = Preferences::load();

  /// Since the last frame.
  std::vector<KeyPress> keys;
  /// Set by whatever needs another frame without any input.
  bool animating = false;
  /// This many frames go to the screen even if ImGui draws the same, since a texture or the screen itself has changed.
  int frames_to_present = 0;
  /// The window closes once nothing is being written.
  bool quitting = false;

  size_t surface = 0;
  size_t transfer_point = 0;
  Tool tool = Tool::orbit;
  std::vector<Double3> ruler;
  PieceTable pieces;
  LabelList labels;
  bool show_crop_handles = false;
  FigureOptions figure{1920, 1440, 2};
  MovieOptions movie_options;
  std::optional<FileRequest> file_request;
  bool show_help = false;
  std::string toast;
  double toast_until = 0;

  bool is_writing() const { return saving || session.is_exporting(); }
  Scene& scene() { return session.scene; }
  /// These two are of the layer that the panels are for.
  Layer& layer() { return session.layer(); }
  const Volume& volume() const { return *session.volume(); }
};

/// Any failure but the device's is shown in a dialog.
void attempt(Workspace& workspace, const std::function<void()>& action);
/// Moves the slow work on. A frame does this itself; a window that is hidden calls it alone.
void advance_work(Workspace& workspace);
/// Between ImGui's NewFrame and Render.
void draw_frame(Workspace& workspace);

// Each draws into the current ImGui window. All but the first three need a volume.
void menu_bar(Workspace& workspace);
void status_bar(Workspace& workspace);
void dialogs(Workspace& workspace);
void side_panel(Workspace& workspace);
void pieces_panel(Workspace& workspace);
void layer_list(Workspace& workspace);
/// The present layer's place in the world, and how it goes onto the others.
void layer_section(Workspace& workspace);
/// How it shows in slices.
void slice_controls(Workspace& workspace);
/// These two are for a layer of labels: its settings in the side panel, and its table.
void label_controls(Workspace& workspace);
void label_pane(Workspace& workspace);
void lab_panel(Workspace& workspace);
void viewport(Workspace& workspace);
/// Over the viewport, whose picture is the last item.
void overlays(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area);
void slice_panel(Workspace& workspace);

void handle_keys(Workspace& workspace);

// Each asks for a file name, and then acts.
void ask_to_open(Workspace& workspace);
void ask_to_add_layer(Workspace& workspace);
void ask_to_save_scene(Workspace& workspace);
void ask_to_export_mesh(Workspace& workspace);
void ask_to_export_table(Workspace& workspace);
void ask_to_save_picture(Workspace& workspace);
void ask_to_save_movie(Workspace& workspace);

/// The volume's name without its endings.
std::string stem_of(const Workspace& workspace);
/// Throws if `outputs` would replace the scene or a file of any layer.
void spare_inputs(const Workspace& workspace, const std::vector<std::string>& outputs);

/// For a label that is under the pointer in a view: names it, and if `is_clicked`, selects it in its table.
void point_at_label(Workspace& workspace, PickedLabel picked, bool is_clicked);

/// Tells the lab, if it runs, whether the window's own work disturbs its timings.
void disturb_lab(Workspace& workspace, bool disturbed);
void stop_lab(Workspace& workspace);

/// The shortcuts, for the help.
std::vector<std::pair<std::string, std::string>> shortcuts();

}  // namespace inkvis::ui
