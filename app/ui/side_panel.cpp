// The left panel: the volume, the mode, the level, and folded sections for the rest.
#include <fmt/core.h>

#include <algorithm>

#include "session/requests.hpp"
#include "session/surface_report.hpp"
#include "ui/panels.hpp"
#include "ui/remedies.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void heading(const Volume& volume) {
  const VolumeInfo& info = volume.full_info();
  const Double3 spacing = info.geometry.spacing();
  text(volume.name(), kText, bold_font());
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.3F));
  caption(fmt::format("{} × {} × {} {}  ·  {:.3g} × {:.3g} × {:.3g} {}", info.extent.x, info.extent.y, info.extent.z,
                      name_of(info.type), spacing.x, spacing.y, spacing.z, info.geometry.unit));
  for (const Note& note : volume.info.notes) caption(with_controls_to_try(note), kWarning);
}

void time_controls(Workspace& workspace) {
  Session& session = workspace.session;
  const std::vector<double>& times = workspace.volume().info.times;
  int& step = session.scene.first().input.load.time;
  if (ImGui::Button(session.playing ? "Pause" : "Play", {em(3.8F), 0})) session.playing = !session.playing;
  ImGui::SameLine(0, em(0.3F));
  ImGui::SetNextItemWidth(-FLT_MIN);
  const auto last = static_cast<int>(times.size()) - 1;
  const std::string format = fmt::format("step %d of {},  t = {:.5g}", last, times[std::min(step, last)]);
  ImGui::SliderInt("##time", &step, 0, last, format.c_str(), ImGuiSliderFlags_AlwaysClamp);
  if (!session.playing) return;
  label("Speed");
  if (auto speed = static_cast<int>(session.steps_per_second);
      ImGui::SliderInt("##speed", &speed, 1, 60, "%d steps a second", ImGuiSliderFlags_AlwaysClamp))
    session.steps_per_second = speed;
}

void mode_controls(Workspace& workspace) {
  Scene& scene = workspace.scene();
  if (scene.first().look.mode == Mode::rays) setting(scene, "tracer");
  if (scene.first().look.mode == Mode::volume) {
    transfer_panel(scene.first(), workspace.transfer_point, workspace.volume());
    setting(scene, "step");
  }
  if (scene.first().look.mode == Mode::mip) setting(scene, "window");
  if (scene.first().look.mode == Mode::volume || scene.first().look.mode == Mode::mip) setting(scene, "with-surfaces");
  if (scene.first().look.shows_meshes()) return;
  if (scene.first().pieces != PieceFilter{} || scene.first().is_drawn_finished())
    caption("Cleaning shows only in the Mesh mode and in exports.", kWarning);
  if (!scene.first().input.colour_by.empty())
    caption("Colour by shows only in the Mesh mode and in exports.", kWarning);
}

void result_section(Workspace& workspace) {
  Scene& scene = workspace.scene();
  setting(scene, "largest");
  ImGui::SameLine();
  if (bool& is_open = workspace.pieces.is_open; is_open ? accent_button("Pieces…") : ImGui::Button("Pieces…")) {
    is_open = !is_open;
    if (is_open) workspace.preferences.show_lab = false;
  }
  tooltip("Choose pieces from a table, by clicking them, or by their size");
  settings(scene, {"min-piece", "smooth", "triangles", "tolerance"});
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
  if (scene.first().look.shows_meshes() || scene.first().look.mode == Mode::rays)
    settings(scene, {"shadows", "occlusion", "silhouettes"});
  settings(scene, {"slices", "orthographic", "outline", "scale-bar", "background"});
  if (scene.view.slices) setting(scene, "window");
  if (ImGui::Button("Save picture…")) ask_to_save_picture(workspace);
  ImGui::SameLine(0, em(0.3F));
  if (ImGui::Button("Save movie…")) ask_to_save_movie(workspace);
}

}  // namespace

void side_panel(Workspace& workspace) {
  heading(workspace.volume());
  Mode& mode = workspace.scene().first().look.mode;
  if (auto chosen = static_cast<int>(mode); segments("mode", {"Mesh", "Rays", "Volume", "MIP"}, chosen))
    mode = static_cast<Mode>(chosen);
  if (workspace.volume().info.times.size() > 1) time_controls(workspace);
  Scene& scene = workspace.scene();
  if (const std::optional<Level> typed = level_panel(scene.first(), workspace.surface, workspace.volume()))
    workspace.session.set_level(workspace.surface, *typed);
  mode_controls(workspace);

  std::vector<std::string>& open = workspace.preferences.open_sections;
  if (section("Data", open)) data_panel(scene.first(), workspace.volume().info);
  workspace.show_crop_handles = section("Crop and clip", open);
  if (workspace.show_crop_handles) crop_panel(scene.first().box, scene.view, workspace.volume());
  const bool shows_results = section("Clean, measure, export", open);
  if (shows_results) result_section(workspace);
  workspace.session.wants_measurements = shows_results || workspace.pieces.is_open;
  if (section("View", open)) view_section(workspace);
  ImGui::Separator();
  bool& lab = workspace.preferences.show_lab;
  if (ImGui::Button(lab ? "Close the strategy lab" : "Open the strategy lab", {-FLT_MIN, 0})) lab = !lab;
  tooltip("Race the compaction strategies on this volume and level (L)");
}

}  // namespace inkvis::ui
