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
  named(id, area);
  if (visible) body();
  ImGui::End();
}

enum class Side { left, right, top, bottom };

ImRect cut(ImRect& rest, Side side, float size) {
  const int axis = side == Side::left || side == Side::right ? 0 : 1;
  ImRect part = rest;
  if (side == Side::left || side == Side::top) {
    rest.Min[axis] = part.Max[axis] = rest.Min[axis] + std::floor(size);
  } else {
    rest.Max[axis] = part.Min[axis] = rest.Max[axis] - std::floor(size);
  }
  return part;
}

/// A pane whose inner edge can be dragged. Its `size` is in heights of text, from `least` up to a share of the rest.
template <class Body>
void resizable_pane(const std::string& name, ImRect& rest, Side side, float& size, float least, float most_share,
                    bool scrolls, Body body) {
  const int axis = side == Side::bottom ? 1 : 0;
  const ImRect whole = rest;
  const auto limited = [&](float wanted) {
    return std::max(std::min(wanted, most_share * whole.GetSize()[axis] / em()), least);
  };
  const ImRect area = cut(rest, side, em(limited(size))), edge = cut(rest, side, em(0.32F));
  pane(name.c_str(), area, ImGui::GetStyle().WindowPadding, scrolls, body);
  pane((name + " edge").c_str(), edge, {}, false, [&] {
    ImGui::InvisibleButton("edge", edge.GetSize());
    const bool is_lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    ImGui::GetWindowDrawList()->AddRectFilled(edge.Min, edge.Max, is_lit ? kAccent : hex(0x272c36));
    if (is_lit) ImGui::SetMouseCursor(axis == 0 ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    const float mouse = ImGui::GetMousePos()[axis];
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1))
      size = limited((side == Side::left ? mouse - whole.Min[axis] : whole.Max[axis] - mouse) / em());
  });
}

void work_area(Workspace& workspace, ImRect rest) {
  Preferences& preferences = workspace.preferences;
  resizable_pane("Side panel", rest, Side::left, preferences.side_width, 18, 0.4F, true,
                 [&] { side_panel(workspace); });
  const bool has_labels = workspace.volume().labels != nullptr;
  if (preferences.show_lab || has_labels) workspace.pieces.is_open = false;
  workspace.pieces.follow(workspace.pieces.is_open ? workspace.session.surface_set() : nullptr);
  if (workspace.pieces.is_open)
    resizable_pane("Pieces panel", rest, Side::right, preferences.lab_width, 22, 0.5F, true,
                   [&] { pieces_panel(workspace); });
  if (preferences.show_lab)
    resizable_pane("Lab panel", rest, Side::right, preferences.lab_width, 20, 0.5F, true,
                   [&] { lab_panel(workspace); });
  const ImRect tools = cut(rest, Side::top, ImGui::GetFrameHeight() + em(0.5F));
  pane("Toolbar", tools, {em(0.4F), std::floor(em(0.25F))}, false, [&] { toolbar(workspace); });
  workspace.plot.marked.reset();
  if (workspace.plot.is_open) {
    resizable_pane("Profile panel", rest, Side::bottom, preferences.table_height, 7, 0.6F, false,
                   [&] { profile_pane(workspace); });
  } else if (has_labels && workspace.labels.is_open && !preferences.show_lab) {
    resizable_pane("Labels panel", rest, Side::bottom, preferences.table_height, 7, 0.6F, false,
                   [&] { label_pane(workspace); });
  }
  pane("Views", rest, {}, false, [&] { views(workspace, preferences.show_lab || workspace.pieces.is_open); });
}

}  // namespace

void draw_frame(Workspace& workspace) {
  workspace.animating = false;
  if (!std::exchange(workspace.is_drawing, false)) workspace.drawing_since = ImGui::GetTime();
  disturb_lab(workspace, ImGui::IsAnyItemActive());
  handle_keys(workspace);
  advance_work(workspace);

  ImRect rest({}, ImGui::GetIO().DisplaySize);
  if (ImGui::BeginMainMenuBar()) {
    rest.Min.y = ImGui::GetWindowHeight();
    menu_bar(workspace);
    ImGui::EndMainMenuBar();
  }
  const ImRect bottom = cut(rest, Side::bottom, em(1.7F));
  if (!workspace.preferences.show_lab) stop_lab(workspace);
  workspace.pointed.reset();
  workspace.pointed_label.reset();
  if (workspace.session.volume()) {
    if (workspace.dialog == Dialog::none) workspace.thumbnails.clear();
    work_area(workspace, rest);
  } else {
    pane("Start", rest, {}, true, [&] { start_screen(workspace); });
  }
  pane("Status", bottom, {ImGui::GetStyle().WindowPadding.x, std::floor(em(0.4F))}, false, [&] {
    ImGui::GetWindowDrawList()->AddLine(bottom.Min, {bottom.Max.x, bottom.Min.y}, kLine);
    status_bar(workspace);
  });
  dialogs(workspace);
  workspace.keys.clear();
  show_mistake();
  workspace.animating = workspace.animating || !workspace.events.is_empty() || workspace.session.playing;
}

}  // namespace inkvis::ui
