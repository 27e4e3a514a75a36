// The 3D view: has the scene drawn when it has changed, and moves the camera.
#include <algorithm>

#include "session/requests.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void refresh(Workspace& workspace, const Scene& scene, const Contents& contents, ImVec2 pixels) {
  const float line_width = std::max(1.0F, em(1.0F / 16) * ImGui::GetIO().DisplayFramebufferScale.x);
  const uint64_t before = workspace.view.shown().number;
  const bool has_more = workspace.view.refresh(scene, contents,
                                               {static_cast<int>(pixels.x), static_cast<int>(pixels.y), line_width,
                                                ImGui::IsAnyMouseDown(), workspace.preferences.show_lab});
  const bool is_busy = !workspace.view.poll();
  if (has_more) workspace.animating = true;
  // A picture that keeps up with a drag or with playing is not one to wait for.
  workspace.is_drawing = (has_more || is_busy) && !ImGui::IsAnyMouseDown() && !workspace.session.playing;
  if (workspace.view.shown().number != before || is_busy) disturb_lab(workspace, true);
}

void move_camera(Camera& camera, const RayCamera& view, ImRect area) {
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 delta = ImGui::IsItemActive() && !ImGui::IsItemActivated() ? io.MouseDelta : ImVec2{};
  double zoom = ImGui::IsItemHovered() ? 0.12 * io.MouseWheel : 0;
  const bool moves = delta.x != 0 || delta.y != 0;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    zoom -= delta.y / em(14);
  } else if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyShift) {
    const double per_pixel = 2 * camera.radius / camera.zoom / std::min(area.GetWidth(), area.GetHeight());
    camera.focus = *camera.focus + (normalized(view.up) * delta.y - normalized(view.right) * delta.x) * per_pixel;
  } else if (moves && io.KeyCtrl) {
    const ImVec2 now = ImGui::GetMousePos() - area.GetCenter(), then = now - delta;
    const double swept = std::atan2(now.x * then.y - now.y * then.x, ImDot(now, then));
    camera.roll = std::remainder(camera.roll + swept * 180 / IM_PI, 360);
  } else if (moves) {
    // The object follows the pointer however the picture is rolled.
    const auto roll = static_cast<float>(camera.roll * IM_PI / 180);
    const ImVec2 way = ImRotate(delta, std::cos(roll), std::sin(roll)) * (6 / em());
    const double upright = std::abs(camera.elevation) <= 90 ? 1 : -1;
    camera.azimuth = std::remainder(camera.azimuth - upright * way.x, 360);
    camera.elevation = std::remainder(camera.elevation + way.y, 360);
  }
  camera.zoom = std::clamp(camera.zoom * std::exp(zoom), 0.01, 10000.0);
}

/// The nearest point among any layer's samples. A label's wall, or a cap, can lie just beyond its outermost ones,
/// where a slice would show nothing.
Double3 within_the_data(const Contents& contents, Double3 world) {
  std::optional<Double3> nearest;
  for (const LayerContents& own : contents) {
    if (!own.volume) continue;
    const VolumeInfo& info = own.volume->info;
    Double3 index = info.geometry.to_index(world);
    for (int axis = 0; axis < 3; ++axis) index[axis] = std::clamp(index[axis], 0.0, info.extent[axis] - 1.0);
    const Double3 inside = info.geometry.to_world(index);
    if (!nearest || length(inside - world) < length(*nearest - world)) nearest = inside;
  }
  return nearest.value_or(world);
}

/// A click on a surface serves the tool, or else moves the crosshair there and selects its piece or label.
void take_click(Workspace& workspace, const ViewThread::Pick& found, bool is_double) {
  View& view = workspace.scene().view;
  if (workspace.tool != Tool::none) return found.position ? place_point(workspace, *found.position) : void();
  if (is_double) return found.position ? void(view.camera.focus = found.position) : void();
  workspace.crosshair_before_click = view.crosshair;
  if (found.position) view.crosshair = within_the_data(workspace.session.contents(), *found.position);
  if (workspace.pieces.is_open) return found.position ? workspace.pieces.toggle_at(*found.position) : void();
  found.label ? point_at_label(workspace, *found.label, true) : workspace.labels.clear_selection();
}

void handle_pointer(Workspace& workspace, ImRect area) {
  View& view = workspace.scene().view;
  const ImVec2 pixel = (ImGui::GetMousePos() - area.Min) * ImGui::GetIO().DisplayFramebufferScale;
  const int x = static_cast<int>(std::max(pixel.x, -1.0F)), y = static_cast<int>(std::max(pixel.y, -1.0F));
  const bool is_doubled =
      ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && workspace.tool == Tool::none;
  if (is_doubled && (view.slices || workspace.is_3d_maximised)) {
    workspace.is_3d_maximised = std::exchange(view.slices, !view.slices);
    if (!std::exchange(workspace.click, std::nullopt)) view.crosshair = workspace.crosshair_before_click;
  } else if (is_doubled || is_item_clicked_in_place()) {
    workspace.click = {x, y, is_doubled};
  }
  // The rest of a double click is neither a click nor a drag.
  if (is_doubled) ImGui::ClearActiveID();
  if (const auto click = workspace.click) {
    if (const auto found = workspace.view.pick(click->x, click->y))
      workspace.click.reset(), take_click(workspace, *found, click->is_double);
  }
  if (!ImGui::IsItemHovered() || ImGui::IsAnyMouseDown()) return;
  Workspace::Hover& hover = workspace.hover;
  if (const std::tuple asked(x, y, workspace.view.shown().number); asked != hover.asked) {
    if (const auto found = workspace.view.pick(x, y)) hover = {asked, *found};
  }
  workspace.pointed = hover.found.position;
  workspace.pointed_label = hover.found.label;
  if (hover.found.label) point_at_label(workspace, *hover.found.label, false);
}

}  // namespace

void viewport(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area) {
  const ImVec2 pixels = area.GetSize() * ImGui::GetIO().DisplayFramebufferScale;
  if (pixels.x < 4 || pixels.y < 4) return;
  ImGui::SetCursorScreenPos(area.Min);
  overlappable([&] {
    ImGui::InvisibleButton(
        "view", area.GetSize(),
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
  });
  named("3D view");
  Scene drawn = shown;
  if (!workspace.saving) {
    if (Camera& camera = workspace.scene().view.camera; camera.focus && camera.radius > 0) {
      move_camera(camera, view_of(shown, contents, area.GetWidth() / area.GetHeight()), area);
      drawn.view.camera = camera;
    }
    handle_pointer(workspace, area);
    refresh(workspace, drawn, contents, pixels);
  }
  const ViewThread::Shown& picture = workspace.view.shown();
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(area.Min, area.Max, colour_of(shown.view.background));
  if (picture.texture != 0 && !picture.problem) {
    draw.AddImage(texture_id(picture.texture), area.Min, area.Max, {0, 1}, {1, 0});
    // What lies over it must match it, also while the next is on its way.
    drawn.view.camera = picture.camera;
  }
  overlays(workspace, drawn, contents, area);
}

}  // namespace inkvis::ui
