#include "ui/commands.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "session/requests.hpp"

namespace inkvis::ui {
namespace {

using Needs = Command::Needs;

void toggle(bool& flag) { flag = !flag; }

void step_strategy(Workspace& workspace, int step) {
  const Device& device = workspace.device();
  const std::vector<StrategyInfo> all = strategies_on(device);
  std::string& name = workspace.scene().view.strategy;
  const auto current = std::ranges::find(all, strategy_on(device, name).name, &StrategyInfo::name) - all.begin();
  name = all[(current + std::ssize(all) + step) % std::ssize(all)].name;
}

void step_time(Workspace& workspace, int step) {
  const Contents contents = workspace.session.contents();
  set_time(workspace.scene(), contents,
           (time_of(workspace.scene(), contents) + contents.steps() + step) % contents.steps());
}

void step_level(Workspace& workspace, double share) {
  if (workspace.volume().labels) return;
  const Range bulk = workspace.volume().survey().bulk;
  Layer& layer = workspace.layer();
  const size_t chosen = std::min(workspace.surface, layer.surfaces.size() - 1);
  layer.move_level(chosen, layer.surfaces[chosen].level.amount + share * (bulk.high - bulk.low));
}

void reset_views(Workspace& workspace) {
  View& view = workspace.scene().view;
  view.camera = {.orthographic = view.camera.orthographic, .fit = Camera::Fit::object};
  view.slice.zoom = 1;
  view.slice.focus.reset();
}

/// From that layout to the 3D view alone, and from any other to that one.
void toggle_layout(Workspace& workspace, SliceLayout layout) {
  const View& view = workspace.scene().view;
  const bool is_present = view.slices && view.slice.layout == layout && view.slice.alone.empty();
  choose_layout(workspace, is_present ? 0 : 1 + static_cast<int>(layout));
}

void remove_measure(Workspace& workspace) {
  if (std::vector<Measure>& measures = workspace.scene().view.measures; !measures.empty()) measures.pop_back();
}

void ask_to_add_folder(Workspace& workspace) {
  ask_to_add_layer(workspace);
  workspace.file_request.value().wants_folder = true;
}

void reopen_previous(Workspace& workspace) {
  const auto [scene, file] = workspace.session.previous.value();
  workspace.session.open(scene, file);
}

constexpr Command kCommands[] = {
    {"File", "Open…", "Ctrl+O", {GLFW_KEY_O, true}, ask_to_open, Needs::nothing},
    {"File", "Open a folder…", "Ctrl+Shift+O", {GLFW_KEY_O, true, true}, ask_to_open_folder, Needs::nothing},
    {"File", "Reopen the previous scene", "", {}, reopen_previous, Needs::previous_scene},
    {"File", "Add a layer…", "Ctrl+L", {GLFW_KEY_L, true}, ask_to_add_layer},
    {"File", "Add a folder as a layer…", "", {}, ask_to_add_folder},
    {"File", "Save scene…", "Ctrl+S", {GLFW_KEY_S, true}, ask_to_save_scene},
    {"File", "Export mesh…", "Ctrl+E", {GLFW_KEY_E, true}, ask_to_export_mesh},
    {"File", "Export table…", "Ctrl+T", {GLFW_KEY_T, true}, ask_to_export_table},
    {"File", "Save picture…", "Ctrl+I", {GLFW_KEY_I, true}, ask_to_save_picture},
    {"File", "Save movie…", "Ctrl+M", {GLFW_KEY_M, true}, ask_to_save_movie},
    {"File", "Quit", "Ctrl+Q", {GLFW_KEY_Q, true}, [](Workspace& w) { w.quitting = true; }, Needs::nothing},
    {"Edit", "Undo", "Ctrl+Z", {GLFW_KEY_Z, true}, [](Workspace& w) { w.session.undo(); }},
    {"Edit", "Redo", "Ctrl+Shift+Z", {GLFW_KEY_Z, true, true}, [](Workspace& w) { w.session.redo(); }},
    {"Edit", "Copy picture", "Ctrl+C", {GLFW_KEY_C, true}, copy_picture},
    {"Edit", "Copy command line", "Ctrl+Shift+C", {GLFW_KEY_C, true, true}, copy_command},
    {"Edit", "Raise the level", "Up", {GLFW_KEY_UP}, [](Workspace& w) { step_level(w, 0.005); }},
    {"Edit", "Lower the level", "Down", {GLFW_KEY_DOWN}, [](Workspace& w) { step_level(w, -0.005); }},
    {"View", "Reset the views", "R", {GLFW_KEY_R}, reset_views},
    {"View", "Save this view", "K", {GLFW_KEY_K}, save_view},
    {"View",
     "Orbit round the crosshair",
     "G",
     {GLFW_KEY_G},
     [](Workspace& w) { w.scene().view.camera.focus = w.scene().view.slice.focus = w.scene().view.crosshair; }},
    {"View", "Slices", "X", {GLFW_KEY_X}, [](Workspace& w) { toggle_layout(w, SliceLayout::beside); }},
    {"View", "Four-up", "F", {GLFW_KEY_F}, [](Workspace& w) { toggle_layout(w, SliceLayout::four_up); }},
    {"View",
     "Next mode",
     "V",
     {GLFW_KEY_V},
     [](Workspace& w) { w.layer().look.mode = static_cast<Mode>((static_cast<int>(w.layer().look.mode) + 1) % 4); }},
    {"View",
     "Next layer",
     "N",
     {GLFW_KEY_N},
     [](Workspace& w) { w.session.select((w.session.current() + 1) % w.scene().layers.size()); }},
    {"View", "Hide or show the layer", "H", {GLFW_KEY_H}, [](Workspace& w) { toggle(w.layer().visible); }},
    {"View", "Orthographic", "O", {GLFW_KEY_O}, [](Workspace& w) { toggle(w.scene().view.camera.orthographic); }},
    {"View", "Clip plane", "C", {GLFW_KEY_C}, [](Workspace& w) { toggle(w.scene().view.clip); }},
    {"View",
     "Play or pause",
     "Space",
     {GLFW_KEY_SPACE},
     [](Workspace& w) { w.session.playing = !w.session.playing && w.session.contents().steps() > 1; }},
    {"View", "Next time step", "Right", {GLFW_KEY_RIGHT}, [](Workspace& w) { step_time(w, 1); }},
    {"View", "Previous time step", "Left", {GLFW_KEY_LEFT}, [](Workspace& w) { step_time(w, -1); }},
    {"Tools", "Ruler", "M", {GLFW_KEY_M}, [](Workspace& w) { choose_tool(w, Tool::ruler); }},
    {"Tools", "Angle", "A", {GLFW_KEY_A}, [](Workspace& w) { choose_tool(w, Tool::angle); }},
    {"Tools", "Line profile", "P", {GLFW_KEY_P}, [](Workspace& w) { choose_tool(w, Tool::profile); }},
    {"Tools", "Remove the last measurement", "Delete", {GLFW_KEY_DELETE}, remove_measure},
    {"Tools", "Strategy lab", "L", {GLFW_KEY_L}, [](Workspace& w) { toggle(w.preferences.show_lab); }},
    {"Tools", "Show or hide kernel times", "T", {GLFW_KEY_T}, [](Workspace& w) { toggle(w.preferences.show_timings); }},
    {"Tools", "Next strategy", "S", {GLFW_KEY_S}, [](Workspace& w) { step_strategy(w, 1); }, Needs::timings},
    {"Tools",
     "Previous strategy",
     "Shift+S",
     {GLFW_KEY_S, false, true},
     [](Workspace& w) { step_strategy(w, -1); },
     Needs::timings},
    {"Help",
     "Find a command or setting…",
     "Ctrl+P",
     {GLFW_KEY_P, true},
     [](Workspace& w) { open_dialog(w, Dialog::palette); },
     Needs::nothing},
    {"Help", "Shortcuts", "F1", {GLFW_KEY_F1}, [](Workspace& w) { open_dialog(w, Dialog::help); }, Needs::nothing},
};

}  // namespace

std::span<const Command> commands() { return kCommands; }

}  // namespace inkvis::ui
