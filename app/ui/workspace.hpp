// The whole of a window's state. The parts that act on all of it are declared here; the others are in panels.hpp.
#pragma once

#include "render/captions.hpp"
#include "render/gl/slice_renderer.hpp"
#include "render/gl/view_thread.hpp"
#include "scene/slices.hpp"
#include "session/figure_options.hpp"
#include "session/measuring.hpp"
#include "session/session.hpp"
#include "ui/file_request.hpp"
#include "ui/input_queue.hpp"
#include "ui/label_list.hpp"
#include "ui/own_presets.hpp"
#include "ui/panels.hpp"
#include "ui/piece_table.hpp"
#include "ui/preferences.hpp"
#include "ui/remedies.hpp"
#include "ui/screen.hpp"
#include "ui/thumbnail_set.hpp"

namespace inkvis::ui {

struct KeyPress {
  int key;
  bool control;
  bool shift;
};

/// A profile is a ruler that also plots the values along it.
enum class Tool { none, ruler, angle, profile };
/// Besides those for files and failures.
enum class Dialog { none, help, palette, series, presets };

/// A picture or movie that is being made on the view's thread. The result says what was done.
struct Saving {
  std::string label;
  std::future<std::string> result;
};

/// Null until the lab is first opened; lab_panel.cpp defines it.
struct LabState;

struct Workspace {
  Workspace(Screen& on, ViewThread& given) : screen(on), view(given) {}

  Screen& screen;
  ViewThread& view;
  std::function<void()> wake = [this] { screen.wake(); };
  Session session{device(), wake, with_controls_to_try};
  SliceRenderer slices{device(), wake};
  Captioner captioner;
  std::shared_ptr<LabState> lab;
  std::optional<Saving> saving;
  Preferences preferences = Preferences::load();
  /// Saves them when a file has opened, since the program may not live to do so.
  std::optional<Job<bool>> remembering;

  InputQueue events;
  /// Those of this frame.
  std::vector<KeyPress> keys;
  /// Set by whatever needs another frame without any input.
  bool animating = false;
  /// This many frames go to the screen even if ImGui draws the same, since a texture or the screen itself has changed.
  int frames_to_present = 0;
  /// Whether this frame shows a 3D picture that is out of date or still coarse, and since when frames have.
  bool is_drawing = false;
  double drawing_since = 0;
  /// The window closes once nothing is being written.
  bool quitting = false;

  size_t surface = 0;
  TransferEditing transfer;
  PieceTable pieces;
  LabelList labels;
  /// Of the layers of labels, by their places, for naming what the pointer is on.
  std::map<size_t, KeptLabelLooks> label_looks;
  /// The ids of the layers that were hidden already when Solo was pressed.
  std::set<uint64_t> hidden_before_solo;
  bool show_crop_handles = false;

  Tool tool = Tool::none;
  /// The points of a measurement that is not finished.
  std::vector<Double3> placed;
  /// The world position under the pointer, in any view.
  std::optional<Double3> pointed;
  /// The label whose surface it is on, which need not be that of the voxel there.
  std::optional<PickedLabel> pointed_label;
  /// What the 3D view has there, and the pixel and picture that this was asked of.
  struct Hover {
    std::tuple<int, int, uint64_t> asked;
    ViewThread::Pick found;
  } hover;
  /// A click on the 3D view waits here until the view's thread is free.
  struct Click {
    int x, y;
    bool is_double;
  };
  std::optional<Click> click;
  /// What a double click undoes of its first half.
  std::optional<Double3> crosshair_before_click;
  /// Whether the slices were put away by a double click, so that another brings them back.
  bool is_3d_maximised = false;
  struct ProfilePlot {
    bool is_open = false;
    Scene scene;
    SeenContents contents;
    Profile profile;
    /// The position that the pointer marks on it.
    std::optional<Double3> marked;
  } plot;

  FigureOptions figure{1920, 1440, 2}, movie_frame{1920, 1080, 2};
  MovieOptions movie_options;
  std::optional<FileRequest> file_request;
  FileDialogWork file_work{wake};
  Dialog dialog = Dialog::none;
  /// For the dialog that is open, or else for the start screen.
  ThumbnailSet thumbnails{wake};
  OwnPresets own_presets;
  struct Palette {
    std::string typed;
    int chosen = 0;
    /// The setting whose value is being typed.
    std::string editing;
    bool wants_focus = true;
  } palette;
  std::string typed_name;
  std::string toast;
  double toast_until = 0;

  Device& device() const { return view.device(); }
  bool is_writing() const { return saving || session.is_exporting(); }
  /// Whether kernels' times, and the keys that change the strategy, are for this user.
  bool shows_timings() const { return preferences.show_lab || preferences.show_timings; }
  bool was_pressed(int key) const { return std::ranges::find(keys, key, &KeyPress::key) != keys.end(); }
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
void start_screen(Workspace& workspace);
void side_panel(Workspace& workspace);
void figure_panel(Workspace& workspace);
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
void profile_pane(Workspace& workspace);
void toolbar(Workspace& workspace);
/// The captions, the 3D view and the slices. `is_crowded` says that a pane beside them must not outgrow the 3D view.
void views(Workspace& workspace, bool is_crowded);

// The parts of `views`. Each is given the scene as it is drawn.
void viewport(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area);
void overlays(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area);
void notices(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area);
/// The first takes the mouse, and the second draws, after all views have taken it.
void work_slice(Workspace& workspace, const Scene& shown, const Contents& contents, const SliceView& slice,
                ImRect area);
void draw_slice(Workspace& workspace, const Scene& shown, const Contents& contents, const SliceView& slice,
                ImRect area);

/// Adds a point to the tool's measurement, which joins the scene once it is whole.
void place_point(Workspace& workspace, Double3 point);
void choose_tool(Workspace& workspace, Tool tool);
/// The measurement that is not finished, and the place that is marked on the profile.
void draw_tool(Workspace& workspace, Canvas& canvas, const RayCamera& camera, const std::string& unit);
/// The layer whose window the slices' controls set: the present one, or the values under its labels.
size_t windowed_layer(Workspace& workspace);
/// 0 for the 3D view alone, 1 for slices beside it, and 2 for four equal parts.
void choose_layout(Workspace& workspace, int layout);
void save_view(Workspace& workspace);

void handle_keys(Workspace& workspace);

/// Draws the one that is open, if any.
void dialogs(Workspace& workspace);
void open_dialog(Workspace& workspace, Dialog dialog);
/// `body` returns whether the dialog is done, and so does this. One that is `at_top` keeps its place as it grows.
bool modal(const std::string& title, float width, const std::function<bool()>& body, bool at_top = false);
/// The first is for Enter, and the second is a button that Escape presses too.
bool entered(const Workspace& workspace);
bool cancelled(const Workspace& workspace, const char* words);
void file_dialog(Workspace& workspace);
// The bodies of dialogs.
bool palette(Workspace& workspace);
bool series_gallery(Workspace& workspace);
bool preset_gallery(Workspace& workspace);

// Each asks for a file name, and then acts.
void ask_to_open(Workspace& workspace);
void ask_to_open_folder(Workspace& workspace);
void ask_to_add_layer(Workspace& workspace);
/// Asks where a layer's file, or its table of names, is now.
using FoundFile = std::function<void(const std::string& from, const std::string& to)>;
void ask_to_find(Workspace& workspace, const Layer& layer, const FoundFile& then);
void ask_to_save_scene(Workspace& workspace);
void ask_to_export_mesh(Workspace& workspace);
void ask_to_export_table(Workspace& workspace);
void ask_to_save_picture(Workspace& workspace);
void ask_to_save_movie(Workspace& workspace);
void copy_picture(Workspace& workspace);
void copy_command(Workspace& workspace);

/// The volume's name without its endings.
std::string stem_of(const Workspace& workspace);
/// Throws if `outputs` would replace the scene or a file of any layer.
void spare_inputs(const Workspace& workspace, const std::vector<std::string>& outputs);
/// The files that it spares.
std::vector<std::string> inputs_of(const Workspace& workspace);

/// The label that slices show there in a layer of labels, or null.
const Label* label_at(Workspace& workspace, const Scene& scene, const Contents& contents, size_t layer, Double3 point);
/// For a label that is under the pointer in a view: names it, and if `is_clicked`, selects it in its table.
void point_at_label(Workspace& workspace, PickedLabel picked, bool is_clicked);

/// Tells the lab, if it runs, whether the window's own work disturbs its timings.
void disturb_lab(Workspace& workspace, bool disturbed);
void stop_lab(Workspace& workspace);

}  // namespace inkvis::ui
