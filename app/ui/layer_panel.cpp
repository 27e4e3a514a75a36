// The list of layers, and the settings that a layer has because there are others.
#include <algorithm>

#include "scene/layers.hpp"
#include "session/layer_fit.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

WorldFrame frame_of_scene(const Session& session) {
  const Contents contents = session.contents();
  return {contents.lead().info.geometry.space, contents.lead().info.geometry.unit};
}

/// The last layer with a volume cannot go, since nothing would be left to show.
bool can_remove(const Session& session, size_t layer) {
  for (size_t i = 0; i < session.scene.layers.size(); ++i) {
    if (i != layer && session.of_layer(i).volume()) return true;
  }
  return false;
}

std::string kind_of(const Layer& layer) {
  constexpr const char* kModes[] = {"mesh", "rays", "volume", "MIP"};
  return layer.has_labels() ? "labels" : kModes[static_cast<int>(layer.look.mode)];
}

/// Returns whether the layer is to go.
bool layer_row(Workspace& workspace, size_t i) {
  Session& session = workspace.session;
  Layer& layer = session.scene.layers[i];
  const std::string& problem = session.of_layer(i).problem();
  checkbox("##Visible", layer.visible);
  tooltip("Hide or show it (H)");
  beside();
  const float buttons = problem.empty() ? 0 : em(5.6F);
  if (ImGui::InvisibleButton("row", {ImGui::GetContentRegionAvail().x - buttons, ImGui::GetFrameHeight()}))
    session.select(i);
  named(name_of(layer));
  tooltip(problem.empty() ? layer.input.file : problem);
  const ImRect row(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  const float y = row.GetCenter().y;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  if (i == session.current() || ImGui::IsItemHovered())
    draw.AddRectFilled(row.Min, row.Max, i == session.current() ? hex(0x3d7fe0, 110) : kControl, em(0.25F));
  if (layer.has_labels()) {
    for (int dot = 0; dot < 4; ++dot)
      draw.AddCircleFilled({row.Min.x + em(dot % 2 == 0 ? 0.55F : 0.95F), y + em(dot < 2 ? -0.2F : 0.2F)}, em(0.18F),
                           colour_of(usual_colour(dot + 1)));
  } else {
    draw.AddCircleFilled({row.Min.x + em(0.75F), y}, em(0.33F), colour_of(layer.colour_of(0)));
  }
  push_font(small_font());
  if (problem.empty()) draw_text({row.Max.x - em(0.4F), y}, {1, 0.5F}, kMuted, kind_of(layer));
  ImGui::PopFont();
  draw.PushClipRect(row.Min, row.Max - ImVec2{problem.empty() ? em(3.4F) : 0, 0}, true);
  draw_text({row.Min.x + em(1.5F), y}, {0, 0.5F},
            !problem.empty() ? kBad
            : layer.visible  ? kText
                             : kMuted,
            name_of(layer));
  draw.PopClipRect();
  if (problem.empty()) return false;
  beside();
  if (button("Find…"))
    ask_to_find(workspace, layer,
                [&workspace](const auto& from, const auto& to) { relocate(workspace.scene(), from, to); });
  beside();
  return button("×", {-FLT_MIN, 0});
}

void layer_buttons(Workspace& workspace) {
  Session& session = workspace.session;
  Scene& scene = session.scene;
  const size_t current = session.current();
  const auto button = [&](const char* words, float width, bool is_possible, const char* help) {
    ImGui::BeginDisabled(!is_possible);
    const bool pressed = ui::button(words, {width, 0});
    ImGui::EndDisabled();
    tooltip(help);
    beside();
    // The choice must follow the layer as the list changes.
    if (pressed) session.select(current);
    return pressed;
  };
  if (button("Add…", em(3.9F), scene.layers.size() < kMaxLayers,
             workspace.screen.is_local() ? "Add a layer; dropping a file on the window does the same (Ctrl+L)"
                                         : "Add a layer (Ctrl+L)"))
    ask_to_add_layer(workspace);
  if (button("↑", em(1.8F), current > 0, "Move it up the list; in slices, later layers lie on top"))
    move_layer(scene, current, current - 1, frame_of_scene(session));
  if (button("↓", em(1.8F), current + 1 < scene.layers.size(),
             "Move it down the list; in slices, later layers lie on top"))
    move_layer(scene, current, current + 1, frame_of_scene(session));
  if (button("Solo", em(3.6F), true, "Show only this layer, or the others again"))
    solo_layer(scene, current, workspace.hidden_before_solo);
  if (button("Remove", -FLT_MIN, can_remove(session, current), "Take it out of the scene; its file stays as it is"))
    remove_layer(scene, current, frame_of_scene(session));
  ImGui::NewLine();
}

}  // namespace

void layer_list(Workspace& workspace) {
  constexpr size_t kMostRows = 5;
  Session& session = workspace.session;
  const size_t count = session.scene.layers.size();
  std::optional<size_t> removed;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.15F)});
  ImGui::BeginChild("layers", {0, static_cast<float>(std::min(count, kMostRows)) * ImGui::GetFrameHeightWithSpacing()});
  for (size_t i = 0; i < count; ++i) {
    ImGui::PushID(static_cast<int>(i));
    if (layer_row(workspace, i)) removed = i;
    ImGui::PopID();
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  if (removed) remove_layer(session.scene, *removed, frame_of_scene(session));
  layer_buttons(workspace);

  std::vector<const VolumeInfo*> placed;
  for (const LayerContents& own : session.contents()) placed.push_back(own.volume ? &own.volume->info : nullptr);
  if (const std::string apart = overlap_note(placed, session.current()); !apart.empty()) caption(apart, kWarning);
}

void layer_section(Workspace& workspace) {
  Layer& layer = workspace.layer();
  const size_t number = workspace.session.current();
  label("Name");
  if (std::string name = name_of(layer); text_field("Name", name)) rename_layer(workspace.scene(), number, name);
  settings(layer, {"move", "turn"});
  if (layer.has_labels()) return;
  setting(layer, "blend");
  slice_controls(workspace);
}

void slice_controls(Workspace& workspace) {
  Layer& layer = workspace.layer();
  label("In slices");
  if (double opacity = slice_opacity_of(workspace.scene(), workspace.session.current());
      percent_slider("Slice opacity", opacity))
    layer.look.slice_opacity = opacity;
  setting(layer, "slice-outlines");
}

}  // namespace inkvis::ui
