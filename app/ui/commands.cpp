// Everything that a menu item or a key can do, declared once for both and for the help.
#include <GLFW/glfw3.h>

#include <algorithm>

#include "inkvis/analysis/builtin.hpp"
#include "session/requests.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

struct Command {
  std::string_view menu;
  const char* label;
  const char* shortcut;
  KeyPress key;
  void (*act)(Workspace&);
  bool needs_volume = true;
};

void toggle(bool& flag) { flag = !flag; }

void step_strategy(Workspace& workspace, int step) {
  const Device& device = workspace.interop.device();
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
  std::vector<Surface>& surfaces = workspace.layer().surfaces;
  surfaces[std::min(workspace.surface, surfaces.size() - 1)].level.amount += share * (bulk.high - bulk.low);
}

constexpr Command kCommands[] = {
    {"File", "Open…", "Ctrl+O", {GLFW_KEY_O, true}, ask_to_open, false},
    {"File", "Add a layer…", "Ctrl+L", {GLFW_KEY_L, true}, ask_to_add_layer},
    {"File", "Save scene…", "Ctrl+S", {GLFW_KEY_S, true}, ask_to_save_scene},
    {"File", "Export mesh…", "Ctrl+E", {GLFW_KEY_E, true}, ask_to_export_mesh},
    {"File", "Export table…", "Ctrl+T", {GLFW_KEY_T, true}, ask_to_export_table},
    {"File", "Save picture…", "Ctrl+P", {GLFW_KEY_P, true}, ask_to_save_picture},
    {"File", "Save movie…", "Ctrl+M", {GLFW_KEY_M, true}, ask_to_save_movie},
    {"File", "Quit", "Ctrl+Q", {GLFW_KEY_Q, true}, [](Workspace& w) { w.quitting = true; }, false},
    {"Edit", "Undo", "Ctrl+Z", {GLFW_KEY_Z, true}, [](Workspace& w) { w.session.undo(); }},
    {"Edit", "Redo", "Ctrl+Shift+Z", {GLFW_KEY_Z, true, true}, [](Workspace& w) { w.session.redo(); }},
    {"Edit", "Raise the level", "Up", {GLFW_KEY_UP}, [](Workspace& w) { step_level(w, 0.005); }},
    {"Edit", "Lower the level", "Down", {GLFW_KEY_DOWN}, [](Workspace& w) { step_level(w, -0.005); }},
    {"Edit", "Next strategy", "S", {GLFW_KEY_S}, [](Workspace& w) { step_strategy(w, 1); }},
    {"Edit", "Previous strategy", "Shift+S", {GLFW_KEY_S, false, true}, [](Workspace& w) { step_strategy(w, -1); }},
    {"View",
     "Reset the camera",
     "R",
     {GLFW_KEY_R},
     [](Workspace& w) { w.scene().view.camera = {.orthographic = w.scene().view.camera.orthographic}; }},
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
    {"View", "Slices", "X", {GLFW_KEY_X}, [](Workspace& w) { toggle(w.scene().view.slices); }},
    {"View", "Clip plane", "C", {GLFW_KEY_C}, [](Workspace& w) { toggle(w.scene().view.clip); }},
    {"View", "Ruler", "M", {GLFW_KEY_M}, [](Workspace& w) { w.tool = Tool::ruler; }},
    {"View", "Strategy lab", "L", {GLFW_KEY_L}, [](Workspace& w) { toggle(w.preferences.show_lab); }},
    {"View",
     "Play or pause",
     "Space",
     {GLFW_KEY_SPACE},
     [](Workspace& w) { w.session.playing = !w.session.playing && w.session.contents().steps() > 1; }},
    {"View", "Next time step", "Right", {GLFW_KEY_RIGHT}, [](Workspace& w) { step_time(w, 1); }},
    {"View", "Previous time step", "Left", {GLFW_KEY_LEFT}, [](Workspace& w) { step_time(w, -1); }},
    {"Help", "Shortcuts", "F1", {GLFW_KEY_F1}, [](Workspace& w) { w.show_help = true; }, false},
};

bool available(const Command& command, const Workspace& workspace) {
  return !command.needs_volume || workspace.session.volume();
}

void open_menus(Workspace& workspace) {
  if (ImGui::BeginMenu("Open recent", !workspace.preferences.recent.empty())) {
    for (const std::string& file : workspace.preferences.recent) {
      if (ImGui::MenuItem(file.c_str())) workspace.session.open(file);
    }
    ImGui::EndMenu();
  }
  if (ImGui::BeginMenu("Built-in fields")) {
    for (const FieldInfo& field : builtin_fields()) {
      if (ImGui::MenuItem(std::string(field.name).c_str()))
        workspace.session.open("builtin:" + std::string(field.name));
      tooltip(field.summary);
    }
    ImGui::EndMenu();
  }
}

void views_menu(Camera& camera) {
  if (!ImGui::BeginMenu("Look from")) return;
  for (const NamedView& view : kNamedViews) {
    if (!ImGui::MenuItem(std::string(view.name).c_str())) continue;
    camera.azimuth = view.azimuth;
    camera.elevation = view.elevation;
  }
  ImGui::EndMenu();
}

}  // namespace

void menu_bar(Workspace& workspace) {
  for (const char* menu : {"File", "Edit", "View", "Help"}) {
    if (!ImGui::BeginMenu(menu)) continue;
    for (const Command& command : kCommands) {
      if (command.menu != menu) continue;
      if (ImGui::MenuItem(command.label, command.shortcut, false, available(command, workspace)))
        command.act(workspace);
      if (command.act == ask_to_open) open_menus(workspace);
      if (command.key.key == GLFW_KEY_R) views_menu(workspace.scene().view.camera);
    }
    ImGui::EndMenu();
  }
}

void handle_keys(Workspace& workspace) {
  if (ImGui::GetIO().WantTextInput || workspace.file_request || workspace.session.failure || workspace.show_help)
    return;
  const std::vector<StrategyInfo> strategies = strategies_on(workspace.interop.device());
  for (const KeyPress& press : workspace.keys) {
    for (const Command& command : kCommands) {
      const bool matches =
          command.key.key == press.key && command.key.control == press.control && command.key.shift == press.shift;
      if (matches && available(command, workspace)) command.act(workspace);
    }
    if (press.key == GLFW_KEY_ESCAPE) {
      workspace.quitting = false;
      workspace.tool = Tool::orbit;
      workspace.ruler.clear();
    }
    const int digit = press.key == GLFW_KEY_0 ? 9 : press.key - GLFW_KEY_1;
    if (digit >= 0 && digit < std::min<int>(10, strategies.size()))
      workspace.scene().view.strategy = strategies[digit].name;
  }
  workspace.keys.clear();
}

std::vector<std::pair<std::string, std::string>> shortcuts() {
  std::vector<std::pair<std::string, std::string>> rows{{"Left drag", "Rotate"},
                                                        {"Middle or Shift+left", "Pan"},
                                                        {"Right drag or wheel", "Zoom"},
                                                        {"Double click", "Orbit round that point"},
                                                        {"1 to 9, 0", "Choose a strategy"},
                                                        {"Esc", "Close, or end a tool"}};
  for (const Command& command : kCommands) rows.emplace_back(command.shortcut, command.label);
  return rows;
}

}  // namespace inkvis::ui
