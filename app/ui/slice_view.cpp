// One slice in the window: what the mouse does there, and its picture.
#include <algorithm>

#include "render/annotations.hpp"
#include "render/panes.hpp"
#include "scene/layers.hpp"
#include "session/label_picking.hpp"
#include "session/requests.hpp"
#include "ui/window_canvas.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

struct SliceScreen {
  SliceView slice;
  RayCamera camera;
  ImRect area;

  SliceScreen(const Scene& scene, const Contents& contents, const SliceView& of, ImRect on)
      : slice(of),
        camera(slice_camera(of, corners_of(scene, contents, true), scene.view, on.GetWidth(), on.GetHeight())),
        area(on) {}

  std::string name() const { return "Slice " + std::string(kSliceAxes[slice.number]); }
  ImVec2 at(Double3 world) const {
    const Float3 seen = project(camera, world).as<float>();
    return area.GetCenter() + ImVec2{seen.x, -seen.y} * area.GetSize() * 0.5F;
  }
  Double3 under(ImVec2 place) const {
    const ImVec2 seen = (place - area.GetCenter()) / area.GetSize() * 2;
    return unproject(camera, {seen.x, -seen.y, 0});
  }
  Double3 under_pointer() const { return under(ImClamp(ImGui::GetMousePos(), area.Min, area.Max)); }
};

/// Returns whether it is being dragged.
bool grip(const std::string& name, ImVec2 at, const char* help) {
  const ImVec2 reach{em(0.55F), em(0.55F)};
  ImGui::SetCursorScreenPos(at - reach);
  ImGui::InvisibleButton(name.c_str(), reach * 2);
  named(name);
  tooltip(help);
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  return ImGui::IsItemActive() && !ImGui::IsItemActivated();
}

struct TurnGrip {
  /// Of the slice whose line it is on.
  int number;
  ImVec2 at;
};

/// One on each line of the crosshair, on the side that has more room.
std::vector<TurnGrip> turn_grips(const SliceScreen& screen, const View& view, Space space) {
  std::vector<TurnGrip> grips;
  const ImVec2 middle = screen.at(view.crosshair.value());
  const bool has_own_normal = !view.slice.alone.empty() && !slice_number(view.slice.alone);
  if (!view.slice.has_marks || has_own_normal) return grips;
  for (const SliceView& other : slice_views(space, view.slice.turn)) {
    if (other.number == screen.slice.number) continue;
    const Point way = crossing_of(screen.slice, other);
    ImVec2 reach = ImVec2{way.x, way.y} * (0.3F * std::min(screen.area.GetWidth(), screen.area.GetHeight()));
    if (ImDot(reach, screen.area.GetCenter() + ImVec2{em(), -em()} - middle) < 0) reach = reach * -1;
    if (screen.area.Contains(middle + reach)) grips.push_back({other.number, middle + reach});
  }
  return grips;
}

void handle_grips(View& view, const Scene& shown, const Contents& contents, const SliceScreen& screen) {
  const ImVec2 middle = screen.at(shown.view.crosshair.value());
  for (const auto& [number, at] : turn_grips(screen, shown.view, contents.lead().info.geometry.space)) {
    const bool is_held =
        grip(screen.name() + " turns " + std::string(kSliceAxes[number]), at, "Drag to turn the other two slices");
    // The planes turn about the crosshair, which would leave pictures that are centred elsewhere.
    if (ImGui::IsItemDeactivated() && view.slice.focus) view.slice.focus = shown.view.crosshair;
    if (!is_held) continue;
    const ImVec2 now = ImGui::GetMousePos() - middle, then = now - ImGui::GetIO().MouseDelta;
    // Clockwise, which is the right-hand way about the line of sight.
    const double swept = std::atan2(then.x * now.y - then.y * now.x, ImDot(now, then)) * 180 / IM_PI;
    if (swept != 0) view.slice.turn = turned_further(view.slice.turn, screen.camera.forward, swept);
  }
  for (size_t i = 0; i < view.measures.size(); ++i) {
    std::vector<Double3>& points = view.measures[i].points;
    if (!std::ranges::all_of(points, [&](Double3 point) { return is_in_slice(point, screen.camera, shown, contents); }))
      continue;
    for (size_t k = 0; k < points.size(); ++k) {
      const std::string name = screen.name() + " point " + std::to_string(i + 1) + "." + std::to_string(k + 1);
      if (screen.area.Contains(screen.at(points[k])) && grip(name, screen.at(points[k]), "Drag to move this point") &&
          ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2))
        points[k] = screen.under_pointer();
    }
  }
}

void handle_wheel(View& view, const Scene& shown, const Contents& contents, const SliceScreen& screen) {
  const ImGuiIO& io = ImGui::GetIO();
  if (!ImGui::IsItemHovered() || io.MouseWheel == 0) return;
  if (io.KeyCtrl) {
    // What is under the pointer stays there.
    const double zoom = std::clamp(view.slice.zoom * std::exp(0.18 * io.MouseWheel), 0.1, 1000.0);
    view.slice.focus = view.slice.focus.value_or(centre_of(corners_of(shown, contents, true))) +
                       (screen.under_pointer() - screen.camera.position) * (1 - view.slice.zoom / zoom);
    view.slice.zoom = zoom;
    return;
  }
  // A touchpad turns the wheel by fractions of a notch.
  float& notches = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("notches"));
  const auto steps = static_cast<int>(notches += io.MouseWheel);
  notches -= static_cast<float>(steps);
  const std::vector<size_t> drawn = drawn_layers(shown, contents);
  if (steps != 0 && !drawn.empty())
    view.crosshair =
        stepped_through(screen.slice, contents[drawn[0]].volume->full_info(), shown.view.crosshair.value(), steps);
}

void handle_buttons(Workspace& workspace, const Scene& shown, const Contents& contents, const SliceScreen& screen) {
  View& view = workspace.scene().view;
  const ImGuiIO& io = ImGui::GetIO();
  const bool is_left = ImGui::IsMouseDown(ImGuiMouseButton_Left) && !io.KeyShift;
  if (workspace.tool != Tool::none) {
    // A click places one point, and a drag its two ends.
    const bool ends_drag =
        ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !is_item_clicked_in_place();
    if ((ImGui::IsItemActivated() && is_left) || (ends_drag && !workspace.placed.empty() && !io.KeyShift))
      place_point(workspace, screen.under_pointer());
  } else if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    view.slices = true;
    view.slice.alone = view.slice.alone.empty() ? kSliceAxes[screen.slice.number] : "";
    view.crosshair = workspace.crosshair_before_click;
    return ImGui::ClearActiveID();
  } else if (ImGui::IsItemActive() && is_left) {
    if (ImGui::IsItemActivated()) workspace.crosshair_before_click = view.crosshair;
    view.crosshair = screen.under_pointer();
  }
  if (!ImGui::IsItemActive() || ImGui::IsItemActivated() || is_left || ImLengthSqr(io.MouseDelta) == 0) return;
  if (!ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    view.slice.focus = view.slice.focus.value_or(centre_of(corners_of(shown, contents, true))) + screen.under({}) -
                       screen.under(io.MouseDelta);
  } else if (std::optional<Range>& window = workspace.scene().layers[windowed_layer(workspace)].look.window) {
    const double middle = window->at(0.5 + io.MouseDelta.y / em(16));
    const double half = (window->high - window->low) / 2 * std::exp(io.MouseDelta.x / em(12));
    if (middle - half < middle + half) window = Range{middle - half, middle + half};
  }
}

}  // namespace

size_t windowed_layer(Workspace& workspace) {
  const size_t current = workspace.session.current();
  return mean_source_of(workspace.scene(), current).value_or(current);
}

const Label* label_at(Workspace& workspace, const Scene& scene, const Contents& contents, size_t layer, Double3 point) {
  const Volume& map = *contents[layer].volume;
  KeptLabelLooks& looks = workspace.label_looks[layer];
  looks.follow(map.labels, scene.layers[layer].look);
  const uint32_t number = label_in_voxel(workspace.device(), map, shown_box(scene.layers[layer], map), *looks, point);
  return number != 0 ? &(*map.labels)[number] : nullptr;
}

void work_slice(Workspace& workspace, const Scene& shown, const Contents& contents, const SliceView& slice,
                ImRect area) {
  const SliceScreen screen(shown, contents, slice, area);
  View& view = workspace.scene().view;
  // What comes first takes the mouse.
  if (workspace.placed.empty()) handle_grips(view, shown, contents, screen);
  ImGui::SetCursorScreenPos(area.Min);
  ImGui::InvisibleButton(
      screen.name().c_str(), area.GetSize(),
      ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
  named(screen.name());
  handle_wheel(view, shown, contents, screen);
  handle_buttons(workspace, shown, contents, screen);
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) workspace.pointed = screen.under_pointer();
  if (ImGui::IsItemHovered() && !ImGui::IsAnyMouseDown()) {
    // Of the topmost layer that has one there.
    std::optional<PickedLabel> picked;
    for (const size_t i : drawn_layers(shown, contents)) {
      if (const Label* label =
              contents[i].volume->labels ? label_at(workspace, shown, contents, i, screen.under_pointer()) : nullptr)
        picked = {i, label->id};
    }
    if (picked) point_at_label(workspace, *picked, is_item_clicked_in_place() && workspace.tool == Tool::none);
  }
}

void draw_slice(Workspace& workspace, const Scene& shown, const Contents& contents, const SliceView& slice,
                ImRect area) {
  const SliceScreen screen(shown, contents, slice, area);
  WindowCanvas canvas(area, small_font());
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(area.Min, area.Max, colour_of(slice_backdrop(shown.view.style)));
  const SliceRenderer::Picture& picture = workspace.slices.picture(slice.number);
  if (picture.texture != 0) {
    // One that was made for an earlier view goes where it now belongs, so that panning never lags.
    const auto corner = [&](double x, double y) { return screen.at(unproject(picture.of.camera, {x, y, 0})); };
    draw.AddImageQuad(texture_id(picture.texture), corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1));
  }
  if (picture.had_no_room) draw_text(area.GetCenter(), {0.5F, 0.5F}, kBad, "Out of memory");
  annotate_slice(canvas, slice, screen.camera, shown, contents);
  const Geometry& world = contents.lead().info.geometry;
  const auto is_in = [&](Double3 point) { return is_in_slice(point, screen.camera, shown, contents); };
  if (std::ranges::all_of(workspace.placed, is_in) && is_in(workspace.plot.marked.value_or(screen.camera.position)))
    draw_tool(workspace, canvas, screen.camera, world.unit);
  if (!area.Contains(ImGui::GetMousePos()) || !workspace.placed.empty()) return;
  for (const auto& [number, at] : turn_grips(screen, shown.view, world.space)) {
    draw.AddCircleFilled(at, em(0.38F), kWell);
    draw.AddCircleFilled(at, em(0.28F), colour_of(kAxisInks[2 - number]));
  }
}

}  // namespace inkvis::ui
