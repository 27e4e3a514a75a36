// One frame of the window: where each panel goes.
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

template <class Body>
void pane(const char* id, ImRect area, ImVec2 padding, bool scrolls, Body body) {
  if (area.GetWidth() < 1 || area.GetHeight() < 1) return;
  ImGui::SetNextWindowPos(area.Min);
  ImGui::SetNextWindowSize(area.GetSize());
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  const bool visible =
      ImGui::Begin(id, nullptr,
                   ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                       ImGuiWindowFlags_NoBringToFrontOnFocus |
                       (scrolls ? 0 : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse));
  ImGui::PopStyleVar(2);
  if (visible) body();
  ImGui::End();
}

ImRect cut_left(ImRect& rest, float width) {
  const ImRect part(rest.Min, {rest.Min.x + std::floor(width), rest.Max.y});
  rest.Min.x = part.Max.x;
  return part;
}

ImRect cut_right(ImRect& rest, float width) {
  const ImRect part({rest.Max.x - std::floor(width), rest.Min.y}, rest.Max);
  rest.Max.x = part.Min.x;
  return part;
}

ImRect cut_bottom(ImRect& rest, float height) {
  const ImRect part({rest.Min.x, rest.Max.y - std::floor(height)}, rest.Max);
  rest.Max.y = part.Min.y;
  return part;
}

void welcome(Workspace& workspace) {
  const ImVec2 middle = ImGui::GetWindowPos() + ImGui::GetWindowSize() * 0.5F;
  if (workspace.session.activity()) return draw_text(middle, {0.5F, 0.5F}, kMuted, "Loading…");
  draw_text(middle - ImVec2{0, em(1.5F)}, {0.5F, 0.5F}, kMuted, "Drop a volume, a folder of slices or a scene here.");
  ImGui::SetCursorScreenPos(middle - ImVec2{em(3), 0});
  if (accent_button("Open…", {em(6), 0})) ask_to_open(workspace);
}

}  // namespace

void draw_frame(Workspace& workspace) {
  workspace.animating = false;
  disturb_lab(workspace, ImGui::IsAnyItemActive());
  handle_keys(workspace);
  advance_work(workspace);

  ImRect rest({}, ImGui::GetIO().DisplaySize);
  if (ImGui::BeginMainMenuBar()) {
    rest.Min.y = ImGui::GetWindowHeight();
    menu_bar(workspace);
    ImGui::EndMainMenuBar();
  }
  rest.Max.y -= std::floor(em(1.7F));
  const ImRect bottom({0, rest.Max.y}, ImGui::GetIO().DisplaySize);
  const ImVec2 padding = ImGui::GetStyle().WindowPadding;
  if (!workspace.preferences.show_lab) stop_lab(workspace);
  if (workspace.session.volume()) {
    pane("side", cut_left(rest, em(19.5F)), padding, true, [&] { side_panel(workspace); });
    const bool has_labels = workspace.volume().labels != nullptr;
    if (workspace.preferences.show_lab || has_labels) workspace.pieces.is_open = false;
    workspace.pieces.follow(workspace.pieces.is_open ? workspace.session.surface_set() : nullptr);
    if (workspace.pieces.is_open)
      pane("pieces", cut_right(rest, em(23)), padding, true, [&] { pieces_panel(workspace); });
    if (workspace.preferences.show_lab)
      pane("lab", cut_right(rest, em(25)), padding, true, [&] { lab_panel(workspace); });
    if (has_labels && workspace.labels.is_open)
      pane("labels", cut_bottom(rest, std::min(em(13.5F), rest.GetHeight() / 3)), {padding.x, em(0.4F)}, false,
           [&] { label_pane(workspace); });
    if (workspace.scene().view.slices)
      pane("slices", cut_right(rest, std::min(rest.GetHeight() * 0.42F, rest.GetWidth() / 2)), {}, false,
           [&] { slice_panel(workspace); });
    pane("view", rest, {}, false, [&] { viewport(workspace); });
  } else {
    pane("welcome", rest, {}, false, [&] { welcome(workspace); });
  }
  pane("status", bottom, {padding.x, std::floor(em(0.4F))}, false, [&] {
    ImGui::GetWindowDrawList()->AddLine(bottom.Min, {bottom.Max.x, bottom.Min.y}, kLine);
    status_bar(workspace);
  });
  dialogs(workspace);
  workspace.keys.clear();
  show_mistake();
  workspace.animating = workspace.animating || input_pending() || workspace.session.playing;
}

}  // namespace inkvis::ui
