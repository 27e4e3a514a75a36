// The middle of the window: the captions, and the 3D view and the slices in their panes.
#include "render/annotations.hpp"
#include "render/panes.hpp"
#include "ui/window_canvas.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

/// A band that lies under the 3D view is as wide as that, and so is given less of the height.
constexpr float kShareBelow = 0.62F;

void drag_band(float& share, ImRect view, ImRect all, bool is_below) {
  const int axis = is_below ? 1 : 0;
  ImRect edge = view;
  edge.Min[axis] = view.Max[axis] - em(0.3F);
  edge.Max[axis] += 1;
  ImGui::SetCursorScreenPos(edge.Min);
  ImGui::InvisibleButton("edge", edge.GetSize());
  named("Slices edge");
  if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
  ImGui::SetMouseCursor(is_below ? ImGuiMouseCursor_ResizeNS : ImGuiMouseCursor_ResizeEW);
  ImGui::GetWindowDrawList()->AddRectFilled(edge.Min, edge.Max, kAccent);
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) return;
  const float thickness = all.Max[axis] - ImGui::GetMousePos()[axis];
  share = std::clamp(thickness / std::min(all.GetWidth(), all.GetHeight()) / (is_below ? kShareBelow : 1), 0.15F, 0.9F);
}

}  // namespace

void views(Workspace& workspace, bool is_crowded) {
  const ImRect whole = ImGui::GetCurrentWindow()->Rect();
  if (whole.GetWidth() < 16 || whole.GetHeight() < 16) return;
  const auto on_screen = [&](Rect part) {
    return ImRect(whole.Min + ImVec2{part.left, part.top}, whole.Min + ImVec2{part.right, part.bottom});
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  Scene shown;
  Contents contents;
  std::tie(shown, contents) = workspace.session.shown_layers();
  draw.AddRectFilled(whole.Min, whole.Max, colour_of(shown.view.background));
  const Rect area = [&] {
    WindowCanvas canvas(whole, small_font());
    return workspace.captioner.draw(canvas, canvas, shown, contents, ink_for(shown.view, false));
  }();

  float& share = workspace.preferences.slice_share;
  const bool is_below = area.width() < 1.15F * area.height();
  View arranged = shown.view;
  if (is_crowded) arranged.slice.layout = SliceLayout::beside;
  const float thickness =
      std::clamp(share, 0.15F, 0.9F) * std::min(area.width(), area.height()) * (is_below ? kShareBelow : 1);
  const Panes panes = arrange_panes(arranged, contents.lead().info.geometry.space, area, {thickness, is_below});
  if (!panes.slices.empty())
    draw.AddRectFilled(on_screen(area).Min, on_screen(area).Max, colour_of(pane_rule(shown.view.style)));

  for (const auto& [slice, part] : panes.slices) work_slice(workspace, shown, contents, slice, on_screen(part));
  if (!panes.slices.empty()) std::tie(shown, contents) = workspace.session.shown_layers();
  const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
  std::vector<SliceRenderer::Wanted> wanted;
  wanted.reserve(panes.slices.size());
  // A drag may just have turned them.
  const std::array<SliceView, 3> turned = slice_views(contents.lead().info.geometry.space, shown.view.slice.turn);
  const auto as_now = [&](const SliceView& slice) {
    return panes.view || slice_number(arranged.slice.alone) ? turned[slice.number] : slice;
  };
  for (const auto& [slice, part] : panes.slices) {
    wanted.push_back(
        {slice.number,
         slice_camera(as_now(slice), corners_of(shown, contents, true), shown.view, part.width(), part.height()),
         static_cast<int>(part.width() * density.x), static_cast<int>(part.height() * density.y)});
  }
  if (workspace.slices.refresh(shown, contents, wanted, std::max(1.0F, em(1.0F / 16) * density.x),
                               ImGui::IsAnyMouseDown()))
    workspace.frames_to_present = 2;
  for (const auto& [slice, part] : panes.slices) draw_slice(workspace, shown, contents, as_now(slice), on_screen(part));

  if (panes.view) viewport(workspace, shown, contents, on_screen(*panes.view));
  if (panes.view && !panes.slices.empty() && arranged.slice.layout == SliceLayout::beside)
    drag_band(share, on_screen(*panes.view), on_screen(area), is_below);
  notices(workspace, shown, contents, on_screen(panes.view.value_or(area)));
}

}  // namespace inkvis::ui
