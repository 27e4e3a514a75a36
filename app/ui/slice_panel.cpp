// Three orthogonal slices through the crosshair.
#include <fmt/core.h>

#include <algorithm>

#include "render/gl/slice_renderer.hpp"
#include "session/requests.hpp"
#include "ui/panels.hpp"
#include "ui/window_canvas.hpp"

namespace inkvis::ui {
namespace {

void handle_mouse(Double3& crosshair, Range& window, const RayCamera& camera, ImRect area, const Geometry& geometry) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    crosshair = crosshair - camera.forward * (io.MouseWheel / length(geometry.to_index(crosshair + camera.forward) -
                                                                     geometry.to_index(crosshair)));
  }
  if (!ImGui::IsItemActive()) return;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
    const ImVec2 p = (ImClamp(io.MousePos, area.Min, area.Max) - area.GetCenter()) / area.GetSize() * 2;
    crosshair = unproject(camera, {p.x, -p.y, 0});
  } else {
    const double middle = window.at(0.5 + io.MouseDelta.y / em(16));
    const double half = (window.high - window.low) / 2 * std::exp(io.MouseDelta.x / em(12));
    if (middle - half < middle + half) window = Range{middle - half, middle + half};
  }
}

void slice(int number, ImVec2 size, Double3& crosshair, Range& window, const Scene& scene, const SharedVolume& volume,
           SliceRenderer& slices) {
  const Geometry& geometry = volume->info.geometry;
  const SliceView view = slice_views(geometry.space)[number];
  const RayCamera camera = slice_camera(view, corners_of(geometry, shown_box(scene.first(), *volume)),
                                        *scene.view.crosshair, size.x, size.y);
  ImGui::PushID(number);
  ImGui::InvisibleButton("slice", size, ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  ImGui::PopID();
  const ImRect area(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  handle_mouse(crosshair, window, camera, area, geometry);

  const ImVec2 pixels = size * ImGui::GetIO().DisplayFramebufferScale;
  const GLuint texture =
      slices.texture(number, scene, volume, camera, static_cast<int>(pixels.x), static_cast<int>(pixels.y));
  ImGui::GetWindowDrawList()->AddRectFilled(area.Min, area.Max, hex(0x0b0c0f));
  if (texture == 0) return draw_text(area.GetCenter(), {0.5F, 0.5F}, kBad, "Out of memory");
  ImGui::GetWindowDrawList()->AddImage(texture_id(texture), area.Min, area.Max, {0, 1}, {1, 0});
  WindowCanvas canvas(area);
  annotate_slice(canvas, view, camera, *scene.view.crosshair, geometry.space);
}

std::string read_out(const Scene& scene, const SharedVolume& volume, SliceRenderer& slices) {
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
  return position +
         fmt::format("{:.6g} {} at sample {}, {}, {}", slices.value_at(volume, at), info.value_unit, at.x, at.y, at.z);
}

}  // namespace

void slice_panel(std::optional<Double3>& crosshair, std::optional<Range>& window, const Scene& shown,
                 const SharedVolume& volume, SliceRenderer& slices) {
  // An undo can hand them back to the data for a moment.
  Double3 moved = *shown.view.crosshair;
  Range widened = *shown.first().look.window;
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const ImVec2 size{room.x, std::floor((room.y - em(2.7F)) / 3) - 1};
  if (size.x < 8 || size.y < 8) return;
  push_font(small_font());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  for (int number = 0; number < 3; ++number) slice(number, size, moved, widened, shown, volume, slices);
  if (crosshair) crosshair = moved;
  if (window) window = widened;
  ImGui::PopStyleVar();
  ImGui::SetCursorPos(ImGui::GetCursorPos() + ImVec2{em(0.6F), em(0.45F)});
  text(read_out(shown, volume, slices));
  tooltip("Drag to move the crosshair, turn the wheel to step through, and right-drag for window and level.");
  ImGui::PopFont();
}

}  // namespace inkvis::ui
