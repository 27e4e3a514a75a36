// What all modal dialogs share, and those for failures and help. One is open at a time.
#include <GLFW/glfw3.h>

#include <algorithm>

#include "scene/layers.hpp"
#include "ui/commands.hpp"

namespace inkvis::ui {
namespace {

void failure_dialog(Workspace& workspace) {
  using Remedy = Session::Failure::Remedy;
  Session::Failure& failure = *workspace.session.failure;
  bool remedied = false;
  const char* titles[] = {"That did not work", "Describe the raw file", "The volume has moved", "Resample the grid"};
  const bool done = modal(titles[static_cast<int>(failure.remedy)], em(32), [&] {
    text(failure.message);
    if (failure.remedy == Remedy::none) {
      const bool is_closed = cancelled(workspace, "Close") || entered(workspace);
      beside();
      copy_button(failure.message, {em(6), 0});
      return is_closed;
    }
    if (failure.remedy == Remedy::raw_layout) {
      for (const char* name : {"dims", "type", "offset", "spacing", "big-endian"})
        setting(failure.scene.layers[failure.layer], name);
    }
    if (failure.remedy == Remedy::resampling) {
      constexpr int kUsualSamples = 256;
      Layer& layer = failure.scene.layers[failure.layer];
      if (!layer.input.load.resample) layer.input.load.resample = kUsualSamples;
      setting(layer, "resample");
      caption("Along its longest side. More show finer cells, but take longer.");
    }
    remedied = accent_button(failure.remedy == Remedy::locate_volume ? "Find it…" : "Open", {em(6), 0}) ||
               (failure.remedy != Remedy::raw_layout && entered(workspace));
    ImGui::SameLine();
    const bool is_closed = cancelled(workspace, "Cancel");
    ImGui::SameLine();
    copy_button(failure.message, {em(6), 0});
    return is_closed || remedied;
  });
  if (!done) return;
  const Session::Failure closed = *std::exchange(workspace.session.failure, std::nullopt);
  if (!remedied) return;
  if (closed.remedy != Remedy::locate_volume)
    return closed.adds ? workspace.session.add(closed.scene) : workspace.session.open(closed.scene);
  ask_to_find(workspace, closed.scene.first(), [&workspace, scene = closed.scene](const auto& from, const auto& to) {
    Scene found = scene;
    relocate(found, from, to);
    workspace.session.open(found);
  });
}

bool help(const Workspace& workspace) {
  std::vector<std::pair<const char*, const char*>> rows{{"In 3D:", ""},
                                                        {"Left drag", "Rotate"},
                                                        {"Ctrl+left drag", "Roll"},
                                                        {"Middle or Shift+left", "Pan"},
                                                        {"Right drag or wheel", "Zoom"},
                                                        {"Click", "Move the crosshair there"},
                                                        {"Double click", "Maximise, or orbit round that point"},
                                                        {"In slices:", ""},
                                                        {"Left drag", "Move the crosshair"},
                                                        {"Wheel", "Step through"},
                                                        {"Ctrl+wheel", "Zoom"},
                                                        {"Middle or Shift+left", "Pan"},
                                                        {"Right drag", "Window and level"},
                                                        {"Double click", "Maximise, or go back"}};
  const size_t mouse_rows = rows.size();
  rows.insert(rows.end(), {{"Keys:", ""}, {"Esc", "Close, or end a tool"}});
  for (const Command& command : commands()) {
    if (command.shortcut[0] != 0) rows.emplace_back(command.shortcut, command.label);
  }
  rows.emplace_back("1 to 9, 0", "Choose a strategy, in the lab");
  // The mouse has the first column to itself.
  constexpr size_t kColumns = 3;
  const size_t each = std::max(mouse_rows, divide_up(rows.size() - mouse_rows, kColumns - 1));
  rows.insert(rows.begin() + static_cast<ptrdiff_t>(mouse_rows), each - mouse_rows, {"", ""});
  push_font(small_font());
  if (ImGui::BeginTable("shortcuts", 2 * kColumns, ImGuiTableFlags_SizingStretchProp)) {
    for (size_t i = 0; i < kColumns * each; ++i) {
      const size_t row = i / kColumns + i % kColumns * each;
      const auto [keys, meaning] = row < rows.size() ? rows[row] : std::pair("", "");
      ImGui::TableNextColumn();
      ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(meaning[0] != 0 ? kMuted : hex(0x8db8f5)), "%s", keys);
      ImGui::TableNextColumn();
      ImGui::TextUnformatted(meaning);
    }
    ImGui::EndTable();
  }
  ImGui::PopFont();
  return cancelled(workspace, "Close");
}

}  // namespace

bool entered(const Workspace& workspace) {
  return workspace.was_pressed(GLFW_KEY_ENTER) || workspace.was_pressed(GLFW_KEY_KP_ENTER);
}

bool cancelled(const Workspace& workspace, const char* words) {
  return button(words, {em(6), 0}) || workspace.was_pressed(GLFW_KEY_ESCAPE);
}

bool modal(const std::string& title, float width, const std::function<bool()>& body, bool at_top) {
  ImGui::OpenPopup(title.c_str());
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos(screen * ImVec2{0.5F, at_top ? 0.12F : 0.5F}, ImGuiCond_Always, {0.5F, at_top ? 0 : 0.5F});
  ImGui::SetNextWindowSize({std::min(width, screen.x), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.5F));
  const bool open = ImGui::BeginPopupModal(
      title.c_str(), nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!open) return false;
  text(title, kText, bold_font());
  const bool done = body();
  if (done) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return done;
}

void open_dialog(Workspace& workspace, Dialog dialog) {
  workspace.dialog = dialog;
  workspace.palette = {};
  workspace.typed_name.clear();
  try {
    if (dialog == Dialog::palette) workspace.own_presets = read_own_presets();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the presets' own dialog names the damage.
  }
  if (dialog != Dialog::presets) return;
  attempt(workspace, [&] { workspace.own_presets = read_own_presets(); });
  workspace.typed_name = own_preset_with(workspace.own_presets, workspace.layer().look.transfer);
}

void dialogs(Workspace& workspace) {
  if (workspace.file_request) return file_dialog(workspace);
  if (workspace.session.failure) return failure_dialog(workspace);
  const Dialog open = workspace.dialog;
  const auto show = [&](Dialog dialog, const char* title, float width, const auto& body) {
    // The palette may have opened another.
    if (open == dialog &&
        modal(title, em(width), [&] { return body(workspace); }, dialog == Dialog::palette) && workspace.dialog == open)
      workspace.dialog = Dialog::none;
  };
  show(Dialog::help, "Mouse and keys", 62, help);
  show(Dialog::palette, "Find a command or setting", 34, palette);
  show(Dialog::series, "Choose a series", 44, series_gallery);
  show(Dialog::presets, "Presets for this data", 48, preset_gallery);
}

}  // namespace inkvis::ui
