// Three orthogonal slices through the crosshair.
#include <fmt/format.h>

#include <algorithm>

#include "session/requests.hpp"
#include "ui/window_canvas.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void handle_mouse(View& view, Look& look, const RayCamera& camera, ImRect area, const Geometry& geometry) {
  const ImGuiIO& io = ImGui::GetIO();
  if (!view.crosshair || !look.window) return;
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    *view.crosshair =
        *view.crosshair - camera.forward * (io.MouseWheel / length(geometry.to_index(*view.crosshair + camera.forward) -
                                                                   geometry.to_index(*view.crosshair)));
  }
  if (!ImGui::IsItemActive()) return;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
    const ImVec2 p = (ImClamp(io.MousePos, area.Min, area.Max) - area.GetCenter()) / area.GetSize() * 2;
    view.crosshair = unproject(camera, {p.x, -p.y, 0});
  } else {
    const double middle = look.window->at(0.5 + io.MouseDelta.y / em(16));
    const double half = (look.window->high - look.window->low) / 2 * std::exp(io.MouseDelta.x / em(12));
    if (middle - half < middle + half) look.window = Range{middle - half, middle + half};
  }
}

Scene without_camera(Scene scene) {
  scene.view.camera = {};
  return scene;
}

void slice(Workspace& workspace, int number, ImVec2 size) {
  const auto [scene, volume] = workspace.session.shown();
  const Geometry& geometry = volume->info.geometry;
  const SliceView view = slice_views(geometry.space)[number];
  const RayCamera camera = slice_camera(view, corners_of(geometry, shown_box(scene.first(), *volume)),
                                        *scene.view.crosshair, size.x, size.y);
  ImGui::PushID(number);
  ImGui::InvisibleButton("slice", size, ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  ImGui::PopID();
  const ImRect area(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  handle_mouse(workspace.scene().view, workspace.scene().first().look, camera, area, geometry);

  const ImVec2 pixels = size * ImGui::GetIO().DisplayFramebufferScale;
  const Drawn wanted{without_camera(scene), volume, {}, static_cast<int>(pixels.x), static_cast<int>(pixels.y)};
  Drawn& drawn = workspace.drawn_slices[number];
  std::unique_ptr<RayPass>& pass = workspace.slices[number];
  if (!pass) pass = std::make_unique<RayPass>(workspace.interop);
  if (drawn.scene != wanted.scene || drawn.volume.lock() != volume || drawn.width != wanted.width ||
      drawn.height != wanted.height) {
    RayRequest request = ray_request(scene, RayMode::slice, workspace.interop.device(), *volume);
    request.width = wanted.width;
    request.height = wanted.height;
    request.camera = camera;
    drawn = wanted;
    try {
      pass->trace(request, *volume);
    } catch (const TooLarge& error) {
      drawn.problem = error.what();
    }
  }
  ImGui::GetWindowDrawList()->AddRectFilled(area.Min, area.Max, hex(0x0b0c0f));
  if (!drawn.problem.empty()) return draw_text(area.GetCenter(), {0.5F, 0.5F}, kBad, "Out of memory");
  ImGui::GetWindowDrawList()->AddImage(texture_id(pass->texture()), area.Min, area.Max, {0, 1}, {1, 0});
  WindowCanvas canvas(area);
  annotate_slice(canvas, view, camera, *scene.view.crosshair, geometry.space);
}

std::string read_out(Workspace& workspace) {
  const auto [scene, volume] = workspace.session.shown();
  const VolumeInfo& info = volume->info;
  const Double3 world = *scene.view.crosshair;
  const Double3 index = info.geometry.to_index(world) + Double3{0.5, 0.5, 0.5};
  const std::string position =
      fmt::format("{:.4g}, {:.4g}, {:.4g} {}\n", world.x, world.y, world.z, info.geometry.unit);
  if (!(lesser(index, Double3{}) == Double3{}) ||
      !(lesser(index, info.extent.as<double>() - Double3{1e-6, 1e-6, 1e-6}) == index)) {
    return position + "Outside the volume";
  }
  const Int3 at = index.as<int>();
  const double sample = visit_type(info.type, [&, view = volume->view()]<class T>(T) -> double {
    return workspace.interop.device().download(Samples<T>(view).address(at), 1)[0];
  });
  return position + fmt::format("{:.6g} {} at sample {}, {}, {}", info.rescale.to_value(sample), info.value_unit, at.x,
                                at.y, at.z);
}

}  // namespace

void slice_panel(Workspace& workspace) {
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const ImVec2 size{room.x, std::floor((room.y - em(2.7F)) / 3) - 1};
  if (size.x < 8 || size.y < 8) return;
  push_font(small_font());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  for (int number = 0; number < 3; ++number) slice(workspace, number, size);
  ImGui::PopStyleVar();
  ImGui::SetCursorPos(ImGui::GetCursorPos() + ImVec2{em(0.6F), em(0.45F)});
  text(read_out(workspace));
  tooltip("Drag to move the crosshair, turn the wheel to step through, and right-drag for window and level.");
  ImGui::PopFont();
}

}  // namespace inkvis::ui
