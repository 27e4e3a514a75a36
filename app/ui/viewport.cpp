// The 3D view: draws the scene when it has changed, and moves the camera.
#include <algorithm>

#include "session/requests.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void refresh(Workspace& workspace, const Scene& scene, const Contents& contents, ImVec2 pixels) {
  const float line_width = std::max(1.0F, em(1.0F / 16) * ImGui::GetIO().DisplayFramebufferScale.x);
  const ViewRenderer::State state =
      workspace.picture.refresh(scene, contents,
                                {static_cast<int>(pixels.x), static_cast<int>(pixels.y), line_width,
                                 ImGui::IsAnyMouseDown(), workspace.preferences.show_lab});
  if (state == ViewRenderer::State::drew) {
    disturb_lab(workspace, true);
    // A picture that ran out of room is drawn again when the next frame finishes it.
    workspace.frames_to_present = 2;
  }
  if (state != ViewRenderer::State::at_rest) workspace.animating = true;
}

void move_camera(Camera& camera, const RayCamera& view, ImVec2 size) {
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 delta = ImGui::IsItemActive() && !ImGui::IsItemActivated() ? io.MouseDelta : ImVec2{};
  double zoom = ImGui::IsItemHovered() ? 0.12 * io.MouseWheel : 0;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    zoom -= delta.y / em(14);
  } else if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyShift) {
    const double per_pixel = 2 * camera.radius / camera.zoom / std::min(size.x, size.y);
    camera.focus = *camera.focus + (normalized(view.up) * delta.y - normalized(view.right) * delta.x) * per_pixel;
  } else if (delta.x != 0 || delta.y != 0) {
    const double degrees = 6 / em();
    const double upright = std::abs(camera.elevation) <= 90 ? 1 : -1;
    camera.azimuth = std::remainder(camera.azimuth - upright * delta.x * degrees, 360);
    camera.elevation = std::remainder(camera.elevation + delta.y * degrees, 360);
  }
  camera.zoom = std::clamp(camera.zoom * std::exp(zoom), 0.01, 10000.0);
}

/// A click on the surface serves the ruler or the table of pieces; a double click orbits round that point.
void handle_click(Workspace& workspace, ImRect area) {
  const bool doubled =
      ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && workspace.tool == Tool::orbit;
  const bool clicked = is_item_clicked_in_place() && (workspace.tool != Tool::orbit || workspace.pieces.is_open);
  if (!clicked && !doubled) return;
  const ImVec2 pixel = (ImGui::GetMousePos() - area.Min) * ImGui::GetIO().DisplayFramebufferScale;
  const std::optional<Double3> point = workspace.picture.pick(static_cast<int>(pixel.x), static_cast<int>(pixel.y));
  if (!point) return;
  Scene& scene = workspace.scene();
  if (workspace.tool == Tool::ruler) {
    if (workspace.ruler.size() == 2) workspace.ruler.clear();
    workspace.ruler.push_back(*point);
  } else if (clicked) {
    workspace.pieces.toggle_at(*point);
  } else {
    scene.view.camera.focus = scene.view.crosshair = point;
  }
}

void handle_labels(Workspace& workspace, ImRect area) {
  if (!ImGui::IsItemHovered() || ImGui::IsAnyMouseDown()) return;
  const ImVec2 pixel = (ImGui::GetMousePos() - area.Min) * ImGui::GetIO().DisplayFramebufferScale;
  const bool clicked = is_item_clicked_in_place() && workspace.tool == Tool::orbit && !workspace.pieces.is_open;
  if (const auto picked = workspace.picture.label_at(static_cast<int>(pixel.x), static_cast<int>(pixel.y))) {
    point_at_label(workspace, *picked, clicked);
  } else if (clicked) {
    workspace.labels.clear_selection();
  }
}

}  // namespace

void viewport(Workspace& workspace) {
  const ImVec2 size = ImGui::GetContentRegionAvail();
  const ImVec2 pixels = size * ImGui::GetIO().DisplayFramebufferScale;
  if (pixels.x < 4 || pixels.y < 4) return;
  const ImRect area(ImGui::GetCursorScreenPos(), ImGui::GetCursorScreenPos() + size);
  overlappable([&] {
    ImGui::InvisibleButton(
        "view", size,
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
  });
  const auto show = [&](const gl::Framebuffer& picture) {
    ImGui::GetWindowDrawList()->AddImage(texture_id(picture.texture()), area.Min, area.Max, {0, 1}, {1, 0});
  };
  Scene& scene = workspace.scene();
  if (!workspace.saving) {
    if (scene.view.camera.focus && scene.view.camera.radius > 0)
      move_camera(scene.view.camera, view_of(scene, workspace.session.contents(), size.x / size.y), size);
    handle_click(workspace, area);
    handle_labels(workspace, area);
  }

  const auto [shown, contents] = workspace.session.shown_layers();
  if (workspace.saving) {
    show(workspace.saving->backdrop);
  } else {
    refresh(workspace, shown, contents, pixels);
    if (!workspace.picture.problem()) show(workspace.presenter.picture());
  }
  overlays(workspace, shown, contents, area);
}

}  // namespace inkvis::ui
