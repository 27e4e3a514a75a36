// Three orthogonal slices through the crosshair.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/layers.hpp"
#include "session/finer_data.hpp"
#include "ui/window_canvas.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

Double3 under_pointer(const RayCamera& camera, ImRect area) {
  const ImVec2 p = (ImClamp(ImGui::GetMousePos(), area.Min, area.Max) - area.GetCenter()) / area.GetSize() * 2;
  return unproject(camera, {p.x, -p.y, 0});
}

void handle_mouse(Double3& crosshair, Range& window, const RayCamera& camera, ImRect area, const Geometry& geometry) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    crosshair = crosshair - camera.forward * (io.MouseWheel / length(geometry.to_index(crosshair + camera.forward) -
                                                                     geometry.to_index(crosshair)));
  }
  if (!ImGui::IsItemActive()) return;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
    crosshair = under_pointer(camera, area);
  } else {
    const double middle = window.at(0.5 + io.MouseDelta.y / em(16));
    const double half = (window.high - window.low) / 2 * std::exp(io.MouseDelta.x / em(12));
    if (middle - half < middle + half) window = Range{middle - half, middle + half};
  }
}

/// Of the topmost layer that has one there.
std::optional<PickedLabel> label_in_slices(Workspace& workspace, const Scene& scene, const Contents& contents,
                                           Double3 point) {
  std::optional<PickedLabel> picked;
  for (const size_t i : drawn_layers(scene, contents)) {
    if (const Label* label =
            contents[i].volume->labels ? workspace.slices.label_at(scene, contents, i, point) : nullptr)
      picked = {i, label->id};
  }
  return picked;
}

void slice(Workspace& workspace, int number, ImVec2 size, Double3& crosshair, Range& window, const Scene& scene,
           const Contents& contents) {
  const Space space = contents.lead().info.geometry.space;
  const SliceView view = slice_views(space)[number];
  const RayCamera camera = slice_camera(view, corners_of(scene, contents, true), *scene.view.crosshair, size.x, size.y);
  ImGui::PushID(number);
  ImGui::InvisibleButton("slice", size, ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  ImGui::PopID();
  const ImRect area(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  handle_mouse(crosshair, window, camera, area, contents[workspace.session.current()].volume->info.geometry);
  if (ImGui::IsItemHovered() && !ImGui::IsAnyMouseDown()) {
    if (const auto picked = label_in_slices(workspace, scene, contents, under_pointer(camera, area)))
      point_at_label(workspace, *picked, is_item_clicked_in_place());
  }

  const ImVec2 pixels = size * ImGui::GetIO().DisplayFramebufferScale;
  const GLuint texture =
      workspace.slices.texture(number, scene, contents, camera, static_cast<int>(pixels.x), static_cast<int>(pixels.y));
  ImGui::GetWindowDrawList()->AddRectFilled(area.Min, area.Max, hex(0x0b0c0f));
  if (texture == 0) return draw_text(area.GetCenter(), {0.5F, 0.5F}, kBad, "Out of memory");
  ImGui::GetWindowDrawList()->AddImage(texture_id(texture), area.Min, area.Max, {0, 1}, {1, 0});
  WindowCanvas canvas(area);
  annotate_slice(canvas, view, camera, scene, contents);
}

std::optional<Int3> sample_at(const VolumeInfo& info, Double3 world) {
  const Double3 index = info.geometry.to_index(world) + Double3{0.5, 0.5, 0.5};
  const bool is_inside = lesser(index, Double3{}) == Double3{} &&
                         lesser(index, info.extent.as<double>() - Double3{1e-6, 1e-6, 1e-6}) == index;
  return is_inside ? std::optional(index.as<int>()) : std::nullopt;
}

/// The crosshair's position, and what each layer has there.
std::string read_out(const Scene& scene, const Contents& contents, SliceRenderer& slices) {
  const Double3 world = *scene.view.crosshair;
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  std::vector<std::string> found;
  for (const size_t i : drawn) {
    const SharedVolume& volume = volume_for_slice(contents[i], world, {});
    const std::optional<Int3> at = sample_at(volume->info, world);
    if (!at) continue;
    if (volume->labels) {
      const Label* label = slices.label_at(scene, contents, i, world);
      found.push_back(label != nullptr ? title_of(*label) : "no label");
    } else {
      found.emplace_back(trimmed(fmt::format("{:.6g} {}", slices.value_at(volume, *at), volume->info.value_unit)));
    }
    if (drawn.size() == 1 && !volume->labels && volume == contents[i].volume)
      found.back() += fmt::format(" at sample {}, {}, {}", at->x, at->y, at->z);
  }
  return fmt::format("{:.4g}, {:.4g}, {:.4g} {}\n{}", world.x, world.y, world.z, contents.lead().info.geometry.unit,
                     found.empty() ? "Outside the volume" : join(found, " · "));
}

}  // namespace

void slice_panel(Workspace& workspace) {
  const auto [shown, contents] = workspace.session.shown_layers();
  // Labels have no window, so a drag over them sets that of the values under them.
  const size_t current = workspace.session.current();
  const size_t windowed = mean_source_of(shown, current).value_or(current);
  // An undo can hand these two back to the data for a moment.
  Double3 moved = *shown.view.crosshair;
  Range widened = shown.layers[windowed].look.window.value_or(Range{});
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const ImVec2 size{room.x, std::floor((room.y - em(2.7F)) / 3) - 1};
  if (size.x < 8 || size.y < 8) return;
  push_font(small_font());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  for (int number = 0; number < 3; ++number) slice(workspace, number, size, moved, widened, shown, contents);
  if (std::optional<Double3>& crosshair = workspace.scene().view.crosshair) crosshair = moved;
  if (std::optional<Range>& window = workspace.scene().layers[windowed].look.window) window = widened;
  ImGui::PopStyleVar();
  ImGui::SetCursorPos(ImGui::GetCursorPos() + ImVec2{em(0.6F), em(0.45F)});
  text(read_out(shown, contents, workspace.slices));
  tooltip("Drag to move the crosshair, turn the wheel to step through, and right-drag for window and level.");
  ImGui::PopFont();
  if (workspace.slices.take_news()) workspace.frames_to_present = 2;
}

}  // namespace inkvis::ui
