// The left panel: the volume, the mode, the level, and folded sections for the rest.
#include <fmt/core.h>

#include <algorithm>

#include "scene/layers.hpp"
#include "session/requests.hpp"
#include "session/surface_report.hpp"
#include "ui/panels.hpp"
#include "ui/remedies.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void heading(Workspace& workspace) {
  const Volume& volume = workspace.volume();
  const VolumeInfo& info = volume.full_info();
  const Double3 spacing = info.geometry.spacing();
  if (workspace.scene().layers.size() > 1) {
    layer_list(workspace);
    ImGui::Spacing();
  } else {
    const ImVec2 start = ImGui::GetCursorPos();
    const float button = em(4.2F);
    ImGui::SetCursorPosX(start.x + ImGui::GetContentRegionAvail().x - button);
    push_font(small_font());
    if (ImGui::SmallButton("Add layer")) ask_to_add_layer(workspace);
    ImGui::PopFont();
    tooltip("Show another file with this one; dropping it on the window does the same (Ctrl+L)");
    ImGui::SetCursorPos(start);
    ImGui::PushClipRect(ImGui::GetWindowPos(), {ImGui::GetItemRectMin().x - em(0.3F), FLT_MAX}, true);
    push_font(bold_font());
    ImGui::TextUnformatted(name_of(workspace.layer()).c_str());
    ImGui::PopFont();
    ImGui::PopClipRect();
    tooltip(workspace.layer().input.file);
  }
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.3F));
  const std::string size = fmt::format("{} × {} × {} {}", info.extent.x, info.extent.y, info.extent.z,
                                       volume.labels ? "voxels" : name_of(info.type));
  const std::string steps =
      fmt::format("{:.3g} × {:.3g} × {:.3g} {}", spacing.x, spacing.y, spacing.z, info.geometry.unit);
  push_font(small_font());
  const bool fits = ImGui::CalcTextSize((size + "  ·  " + steps).c_str()).x <= ImGui::GetContentRegionAvail().x;
  ImGui::PopFont();
  caption(size + (fits ? "  ·  " : "\n") + steps);
  for (const Note& note : volume.info.notes) caption(with_controls_to_try(note), kWarning);
  if (volume.labels || !(info.is_segmentation || volume.survey().looks_like_labels)) return;
  if (accent_button("Looks like a label map: show as labels", {-FLT_MIN, 0})) workspace.layer().set_labels("all");
  tooltip("Give each whole number a surface, a colour and a row in a table (--labels all)");
}

void time_controls(Workspace& workspace) {
  Session& session = workspace.session;
  const Contents contents = session.contents();
  const auto steps_of = [](const LayerContents& own) { return own.volume ? own.volume->info.times.size() : 0; };
  const std::vector<double>& times = std::ranges::max_element(contents, {}, steps_of)->volume->info.times;
  int step = time_of(session.scene, contents);
  if (ImGui::Button(session.playing ? "Pause" : "Play", {em(3.8F), 0})) session.playing = !session.playing;
  ImGui::SameLine(0, em(0.3F));
  ImGui::SetNextItemWidth(-FLT_MIN);
  const auto last = static_cast<int>(times.size()) - 1;
  const std::string format = fmt::format("step %d of {},  t = {:.5g}", last, times[std::min(step, last)]);
  if (ImGui::SliderInt("##time", &step, 0, last, format.c_str(), ImGuiSliderFlags_AlwaysClamp))
    set_time(session.scene, contents, step);
  if (!session.playing) return;
  label("Speed");
  if (auto speed = static_cast<int>(session.steps_per_second);
      ImGui::SliderInt("##speed", &speed, 1, 60, "%d steps a second", ImGuiSliderFlags_AlwaysClamp))
    session.steps_per_second = speed;
}

void mode_controls(Workspace& workspace) {
  Scene& scene = workspace.scene();
  Layer& layer = workspace.layer();
  if (layer.look.mode == Mode::rays) setting(scene, "tracer");
  if (layer.look.mode == Mode::volume) {
    transfer_panel(layer, workspace.transfer_point, workspace.volume());
    setting(scene, "step");
  }
  if (layer.look.mode == Mode::mip) settings(layer, {"window", "window-map"});
  if (layer.look.mode == Mode::volume || layer.look.mode == Mode::mip) setting(layer, "with-surfaces");
  if (layer.look.shows_meshes()) return;
  if (layer.pieces != PieceFilter{} || layer.is_drawn_finished())
    caption("Cleaning shows only in the Mesh mode and in exports.", kWarning);
  if (!layer.input.colour_by.empty()) caption("Colour by shows only in the Mesh mode and in exports.", kWarning);
}

void result_section(Workspace& workspace) {
  Layer& layer = workspace.layer();
  setting(layer, "largest");
  ImGui::SameLine();
  if (bool& is_open = workspace.pieces.is_open; is_open ? accent_button("Pieces…") : ImGui::Button("Pieces…")) {
    is_open = !is_open;
    if (is_open) workspace.preferences.show_lab = false;
  }
  tooltip("Choose pieces from a table, by clicking them, or by their size");
  settings(layer, {"min-piece", "smooth", "triangles", "tolerance"});
  if (const auto surface_set = workspace.session.surface_set()) {
    for (const auto& [name, value] : surface_summary(*surface_set)) {
      const bool heading = name.starts_with("Surface ");
      if (heading) ImGui::Spacing();
      caption(name, heading ? kText : kMuted);
      ImGui::SameLine(em(7.7F));
      caption(value, kText);
      ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.2F));
    }
    for (const std::string& note : surface_set->notes) caption(note, kWarning);
  } else if (!workspace.session.finishing_problem().empty()) {
    caption(workspace.session.finishing_problem(), kWarning);
  } else {
    caption("Measurements appear when the surface is at rest.");
  }
  if (accent_button("Export mesh…")) ask_to_export_mesh(workspace);
  ImGui::SameLine(0, em(0.3F));
  if (ImGui::Button("Export table…")) ask_to_export_table(workspace);
}

void view_section(Workspace& workspace) {
  Scene& scene = workspace.scene();
  Layer& layer = workspace.layer();
  if (std::ranges::any_of(scene.layers,
                          [](const Layer& one) { return one.shows_meshes() || one.mode() == Mode::rays; }))
    settings(scene, {"shadows", "occlusion", "silhouettes"});
  settings(scene, {"slices", "orthographic", "outline", "scale-bar", "background"});
  if (scene.view.slices && !layer.has_labels()) settings(layer, {"window", "window-map"});
  if (ImGui::Button("Save picture…")) ask_to_save_picture(workspace);
  ImGui::SameLine(0, em(0.3F));
  if (ImGui::Button("Save movie…")) ask_to_save_movie(workspace);
}

void value_controls(Workspace& workspace) {
  Layer& layer = workspace.layer();
  if (auto chosen = static_cast<int>(layer.look.mode); segments("mode", {"Mesh", "Rays", "Volume", "MIP"}, chosen))
    layer.look.mode = static_cast<Mode>(chosen);
  if (workspace.session.contents().steps() > 1) time_controls(workspace);
  if (const std::optional<Level> typed = level_panel(layer, workspace.surface, workspace.volume()))
    workspace.session.set_level(workspace.surface, *typed);
  mode_controls(workspace);
}

}  // namespace

void side_panel(Workspace& workspace) {
  heading(workspace);
  const bool has_labels = workspace.volume().labels != nullptr;
  if (has_labels && workspace.session.contents().steps() > 1) time_controls(workspace);
  has_labels ? label_controls(workspace) : value_controls(workspace);

  Scene& scene = workspace.scene();
  std::vector<std::string>& open = workspace.preferences.open_sections;
  if (scene.layers.size() > 1 && section("Name, place and blend", open)) layer_section(workspace);
  if (section("Data", open)) data_panel(scene, workspace.session.current(), workspace.volume().info);
  workspace.show_crop_handles = section("Crop and clip", open);
  if (workspace.show_crop_handles) crop_panel(workspace.layer().box, scene.view, workspace.volume());
  const bool shows_results = !has_labels && section("Clean, measure, export", open);
  if (shows_results) result_section(workspace);
  workspace.session.wants_measurements =
      shows_results || workspace.pieces.is_open || (has_labels && workspace.labels.is_open);
  if (section("View", open)) view_section(workspace);
  ImGui::Separator();
  bool& lab = workspace.preferences.show_lab;
  if (ImGui::Button(lab ? "Close the strategy lab" : "Open the strategy lab", {-FLT_MIN, 0})) lab = !lab;
  tooltip("Race the compaction strategies on this volume and level (L)");
}

}  // namespace inkvis::ui
