// What is drawn over the 3D view: annotations, what is selected, and handles.
#include <algorithm>

#include "render/annotations.hpp"
#include "session/requests.hpp"
#include "ui/window_canvas.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

struct ViewOnScreen {
  RayCamera view;
  ImRect area;

  bool sees(Double3 world) const { return view.orthographic || project(view, world).z > 0; }

  ImVec2 at(Double3 world) const {
    const Float3 p = project(view, world).as<float>();
    return area.GetCenter() + ImVec2{p.x, -p.y} * area.GetSize() * 0.5F;
  }

  /// Draws the edges of a box of sample indices, and gives its highest corner on the screen. Unset if a part is
  /// behind the eye.
  std::optional<ImVec2> frame(const Geometry& geometry, Double3 low, Double3 high, ImU32 colour) const {
    std::array<ImVec2, 8> corners;
    for (int corner = 0; corner < 8; ++corner) {
      Double3 index;
      for (int axis = 0; axis < 3; ++axis) index[axis] = (corner >> axis & 1) != 0 ? high[axis] : low[axis];
      const Double3 world = geometry.to_world(index);
      if (!sees(world)) return std::nullopt;
      corners[corner] = at(world);
    }
    for (int edge = 0; edge < 24; ++edge) {
      if (const int from = edge / 3, to = from | 1 << edge % 3; to != from)
        ImGui::GetWindowDrawList()->AddLine(corners[from], corners[to], colour, em(0.09F));
    }
    return std::ranges::min(corners, {}, &ImVec2::y);
  }

  /// A round handle. While it is held, gives the world point under the pointer at the handle's depth.
  std::optional<Double3> handle(const std::string& name, Double3 world, ImU32 colour, const char* help) const {
    if (!sees(world) || (!area.Contains(at(world)) && !ImGui::IsAnyItemActive())) return std::nullopt;
    const ImVec2 reach{em(0.6F), em(0.6F)};
    ImGui::SetCursorScreenPos(ImClamp(at(world), area.Min + reach, area.Max - reach) - reach);
    ImGui::InvisibleButton(name.c_str(), reach * 2);
    named(name);
    tooltip(help);
    const float radius = em(ImGui::IsItemHovered() || ImGui::IsItemActive() ? 0.45F : 0.33F);
    ImGui::GetWindowDrawList()->AddCircleFilled(at(world), radius + em(0.1F), kWell);
    ImGui::GetWindowDrawList()->AddCircleFilled(at(world), radius, colour);
    if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) return std::nullopt;
    const ImVec2 p = (ImGui::GetMousePos() - area.GetCenter()) / area.GetSize() * 2;
    return unproject(view, {p.x, -p.y, project(view, world).z});
  }

  /// Where `from` must slide along `direction` to come nearest the pointer's `target`.
  Double3 slide(Double3 from, Double3 direction, Double3 target) const {
    const Double3 sight = view.orthographic ? view.forward : normalized(from - view.position);
    const Double3 seen = direction - sight * dot(direction, sight);
    return from + direction * (dot(target - from, seen) / std::max(dot(seen, seen), 0.05 * dot(direction, direction)));
  }
};

void crop_handles(Workspace& workspace, const ViewOnScreen& screen) {
  const Volume& volume = workspace.volume();
  const Geometry& geometry = volume.info.geometry;
  Box box = shown_box(workspace.layer(), volume);
  if (!workspace.scene().view.outline)
    screen.frame(geometry, box.low.as<double>(), box.high.as<double>(), hex(0x8a93a6, 120));
  for (int face = 0; face < 6 && box.has_cells(); ++face) {
    const int axis = face / 2;
    int& index = face % 2 == 0 ? box.low[axis] : box.high[axis];
    Double3 middle = (box.low + box.high).as<double>() / 2;
    middle[axis] = index;
    const Double3 world = geometry.to_world(middle);
    const int nearest = std::ranges::max({0, 1, 2}, {}, [&](int k) { return std::abs(geometry.axes.column[axis][k]); });
    const auto target = screen.handle(std::string("Crop ") + "ijk"[axis] + (face % 2 == 0 ? " low" : " high"), world,
                                      colour_of(kAxisInks[nearest]), "Drag to move this face of the crop box");
    if (!target) continue;
    const double moved = std::round(geometry.to_index(screen.slide(world, geometry.axes.column[axis], *target))[axis]);
    index = static_cast<int>(face % 2 == 0 ? std::clamp(moved, 0.0, box.high[axis] - 1.0)
                                           : std::clamp(moved, box.low[axis] + 1.0, volume.info.extent[axis] - 1.0));
    workspace.layer().box = box_setting(box, volume);
  }
}

void clip_handles(View& view, const ViewOnScreen& screen, double size) {
  const Double3 point = *view.clip_point;
  const Double3 normal = normalized(view.clip_normal);
  const Double3 tip = point + normal * size;
  if (screen.sees(point) && screen.sees(tip))
    ImGui::GetWindowDrawList()->AddLine(screen.at(point), screen.at(tip), kWarning, em(0.1F));
  if (const auto target = screen.handle("Turn the clip plane", tip, kText, "Drag to turn the clip plane"))
    view.clip_normal = normalized(*target - point + normal * (size * 1e-6));
  if (const auto target = screen.handle("Move the clip plane", point, kWarning, "Drag to move the clip plane"))
    view.clip_point = screen.slide(point, normal, *target);
}

void badge(ImVec2 centre, ImU32 colour, const std::string& words) {
  const ImVec2 half = ImGui::CalcTextSize(words.c_str()) * 0.5F + ImVec2{em(0.7F), em(0.35F)};
  ImGui::GetWindowDrawList()->AddRectFilled(centre - half, centre + half, hex(0x262b35, 235), em(0.4F));
  draw_text(centre, {0.5F, 0.5F}, colour, words);
}

/// Draws the bounds of each, with its number in the table.
void selected_pieces(const PieceTable& table, const ViewOnScreen& screen) {
  const SharedSurfaceSet set = table.set();
  for (const size_t entry : table.selected()) {
    const Piece& piece = set->measurements.value().pieces[entry].piece;
    const Double3 half{0.5, 0.5, 0.5};
    if (const auto top =
            screen.frame(set->mesh.geometry, piece.low.as<double>() - half, piece.high.as<double>() + half, kGood))
      badge(*top - ImVec2{0, em(1)}, kGood, std::to_string(entry + 1));
  }
}

/// Names each at its centroid.
void selected_labels(Workspace& workspace, const ViewOnScreen& screen) {
  constexpr size_t kMostNamed = 24;
  const SharedLabelSet& set = workspace.session.of_layer(workspace.session.current()).label_set();
  if (!set || workspace.labels.selected().size() > kMostNamed) return;
  KeptLabelLooks& looks = workspace.label_looks[workspace.session.current()];
  if (!workspace.labels.selected().empty()) looks.follow(set->table, workspace.layer().look);
  for (const LabelId id : workspace.labels.selected()) {
    const uint32_t number = set->table->number_of(id);
    if (number == 0 || set->voxels[number] == 0 || looks->shown[number] == 0 ||
        !screen.sees(set->measures[number].centroid))
      continue;
    const ImVec2 at = screen.at(set->measures[number].centroid);
    ImGui::GetWindowDrawList()->AddCircleFilled(at, em(0.3F), kWell);
    ImGui::GetWindowDrawList()->AddCircleFilled(at, em(0.2F), kGood);
    badge(at - ImVec2{0, em(1.3F)}, kGood, title_of((*set->table)[number]));
  }
}

}  // namespace

void overlays(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area) {
  const ViewOnScreen screen{view_of(shown, contents, area.GetWidth() / area.GetHeight()), area};
  WindowCanvas canvas(area, small_font());
  Scene marked = shown;
  marked.view.captions.orientation = true;
  annotate(canvas, marked, contents, ink_for(shown.view, false));
  draw_tool(workspace, canvas, screen.view, contents.lead().info.geometry.unit);
  selected_labels(workspace, screen);
  selected_pieces(workspace.pieces, screen);
  if (shown.view.slices && screen.sees(*shown.view.crosshair)) {
    ImGui::GetWindowDrawList()->AddCircle(screen.at(*shown.view.crosshair), em(0.3F), kGood, 0, em(0.1F));
  }
  if (workspace.show_crop_handles) crop_handles(workspace, screen);
  View& view = workspace.scene().view;
  if (view.clip && view.clip_point)
    clip_handles(view, screen, 0.35 * shown.view.camera.radius / shown.view.camera.zoom);
}

}  // namespace inkvis::ui
