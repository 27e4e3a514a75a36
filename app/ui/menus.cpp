// The menu bar, and the keys that stand for its items.
#include <GLFW/glfw3.h>

#include <algorithm>

#include "inkvis/analysis/builtin.hpp"
#include "scene/saved_views.hpp"
#include "scene/strategies.hpp"
#include "ui/commands.hpp"

namespace inkvis::ui {
namespace {

/// Calls `items` while the menu is open.
template <class Items>
void menu(const char* name, bool is_enabled, Items items) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  named(name, {corner, corner + ImGui::CalcTextSize(name)});
  if (!ImGui::BeginMenu(name, is_enabled)) return;
  items();
  ImGui::EndMenu();
}

/// For users' words, which ImGui would read for its own marks.
bool text_item(const std::string& words) {
  ImGui::PushID(words.c_str());
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const bool is_pressed =
      ImGui::Selectable("", false, ImGuiSelectableFlags_SpanAvailWidth, {ImGui::CalcTextSize(words.c_str()).x, 0});
  ImGui::PopID();
  named(words);
  draw_text(corner, {}, kText, words);
  return is_pressed;
}

void open_menus(Workspace& workspace) {
  menu("Open recent", !workspace.preferences.recent.empty(), [&] {
    for (const std::string& file : workspace.preferences.recent) {
      if (text_item(file)) workspace.session.open(file);
    }
  });
  menu("Built-in fields", true, [&] {
    for (const FieldInfo& field : builtin_fields()) {
      if (text_item(std::string(field.name))) workspace.session.open("builtin:" + std::string(field.name));
      tooltip(field.summary);
    }
  });
}

void views_menu(Workspace& workspace) {
  View& view = workspace.scene().view;
  menu("Look from", workspace.session.volume() != nullptr, [&] {
    for (const NamedView& side : kNamedViews) {
      if (text_item(std::string(side.name))) look_from(view, side.name);
    }
    if (!view.views.empty()) ImGui::Separator();
    for (const SavedView& saved : view.views) {
      if (text_item(saved.name)) view.camera = camera_of(saved, view.camera);
    }
  });
}

}  // namespace

void menu_bar(Workspace& workspace) {
  for (const char* name : {"File", "Edit", "View", "Tools", "Help"}) {
    menu(name, true, [&] {
      for (const Command& command : commands()) {
        if (command.menu != name) continue;
        const bool is_pressed =
            ImGui::MenuItem(command.label, command.shortcut, false, command.is_available(workspace));
        named(command.label);
        if (is_pressed) command.act(workspace);
        if (command.act == ask_to_open_folder) open_menus(workspace);
        if (command.act == save_view) views_menu(workspace);
      }
    });
  }
}

void handle_keys(Workspace& workspace) {
  if (workspace.file_request || workspace.session.failure || workspace.dialog != Dialog::none) return;
  const bool is_typing = ImGui::GetIO().WantTextInput;
  const std::vector<StrategyInfo> strategies = strategies_on(workspace.device());
  for (const KeyPress& press : workspace.keys) {
    for (const Command& command : commands()) {
      const bool matches =
          command.key.key == press.key && command.key.control == press.control && command.key.shift == press.shift;
      // A search has no use for the File menu's keys. Any other field would lose its text to their dialogs.
      const bool is_free = !is_typing || (command.menu == "File" && is_in_live_field());
      if (matches && is_free && command.is_available(workspace)) command.act(workspace);
    }
    if (is_typing) continue;
    if (press.key == GLFW_KEY_ESCAPE) {
      workspace.quitting = false;
      choose_tool(workspace, Tool::none);
    }
    const int digit = press.key == GLFW_KEY_0 ? 9 : press.key - GLFW_KEY_1;
    if (workspace.shows_timings() && digit >= 0 && digit < std::min<int>(10, strategies.size()))
      workspace.scene().view.strategy = strategies[digit].name;
  }
  if (!is_typing) workspace.keys.clear();
}

}  // namespace inkvis::ui
