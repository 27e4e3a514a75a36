// The left panel: the volume, the mode, the level, and pages for the rest. Only the page changes with the mode.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/layers.hpp"
#include "session/requests.hpp"
#include "session/surface_report.hpp"
#include "ui/panels.hpp"
#include "ui/remedies.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

/// They take one line, so that however many there are, the controls keep their places. The Data page has them whole.
void notes(const VolumeInfo& info) {
  if (info.notes.empty()) return;
  std::vector<std::string> all;
  all.reserve(info.notes.size());
  for (const Note& note : info.notes) all.push_back(with_controls_to_try(note));
  push_font(small_font());
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.2F));
  text(fitted((all.size() > 1 ? std::to_string(all.size()) + " notes: " : "") + all[0],
              ImGui::GetContentRegionAvail().x - 1),
       kWarning);
  ImGui::PopFont();
  tooltip(join(all, "\n\n"));
}

void heading(Workspace& workspace) {
  const Volume& volume = workspace.volume();
  const VolumeInfo& info = volume.full_info();
  const Double3 spacing = info.geometry.spacing();
  if (workspace.scene().layers.size() > 1) {
    layer_list(workspace);
    ImGui::Spacing();
  } else {
    const ImVec2 start = ImGui::GetCursorPos();
    const float width = em(4.4F);
    ImGui::SetCursorPosX(start.x + ImGui::GetContentRegionAvail().x - width);
    push_font(small_font());
    if (ImGui::SmallButton("Add layer")) ask_to_add_layer(workspace);
    named("Add layer");
    ImGui::PopFont();
    tooltip(workspace.screen.is_local()
                ? "Show another file with this one; dropping it on the window does the same (Ctrl+L)"
                : "Show another file with this one (Ctrl+L)");
    ImGui::SetCursorPos(start);
    push_font(bold_font());
    ImGui::TextUnformatted(
        fitted(name_of(workspace.layer()), ImGui::GetContentRegionAvail().x - width - em(0.3F)).c_str());
    ImGui::PopFont();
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
  notes(volume.info);
  if (volume.labels || !(info.is_segmentation || volume.survey().looks_like_labels) ||
      colours_another(workspace.scene(), workspace.session.current()))
    return;
  if (accent_button("Looks like a label map: show as labels", {-FLT_MIN, 0})) workspace.layer().set_labels("all");
  tooltip("Give each whole number a surface, a colour and a row in a table (--labels all)");
}

void time_controls(Workspace& workspace) {
  Session& session = workspace.session;
  const Contents contents = session.contents();
  const auto steps_of = [](const LayerContents& own) { return own.volume ? own.volume->info.times.size() : 0; };
  const VolumeInfo& timed = std::ranges::max_element(contents, {}, steps_of)->volume->info;
  const int step = time_of(session.scene, contents);
  if (button(session.playing ? "Pause" : "Play", {em(3.8F), 0})) session.playing = !session.playing;
  beside();
  const auto last = static_cast<double>(timed.times.size() - 1);
  if (double share = step / last; slider_track("Time step", share, ImGui::GetContentRegionAvail().x - em(6.6F)))
    set_time(session.scene, contents, static_cast<int>(std::lround(share * last)));
  tooltip(fmt::format("Step {} of 0 to {} (Left and Right, --time)", step, last));
  ImGui::SameLine(0, em(0.6F));
  ImGui::AlignTextToFramePadding();
  text(fitted(time_stamp(timed, std::min(step, static_cast<int>(last))), ImGui::GetContentRegionAvail().x - 1));
}

void surface_lighting(View& view) {
  setting(view, "shadows");
  second_column();
  setting(view, "silhouettes");
  setting(view, "occlusion");
}

void look_page(Workspace& workspace) {
  View& view = workspace.scene().view;
  Layer& layer = workspace.layer();
  if (layer.has_labels()) label_controls(workspace);
  const Mode mode = layer.mode();
  if (mode == Mode::volume) {
    if (transfer_panel(layer, workspace.transfer, workspace.volume(), workspace.own_presets))
      open_dialog(workspace, Dialog::presets);
    setting(layer, "lighting");
    ImGui::SameLine(em(6.7F));
  }
  if (mode == Mode::mip) settings(layer, {"window", "window-map"});
  if (mode == Mode::volume || mode == Mode::mip) {
    setting(layer, "with-surfaces");
    setting(view, "step");
  }
  if (mode == Mode::volume && layer.look.transfer.empty()) {
    if (layer.look.preset_range) setting(layer, "preset-range");
    if (layer.look.preset == "colour-map") setting(layer, "colour-map");
  }
  if (layer.shows_meshes() || mode == Mode::rays) surface_lighting(view);
  if (mode == Mode::rays) setting(view, "tracer");
  if (workspace.volume().info.molecule) setting(layer, "atoms");
  if (workspace.session.contents().steps() > 1) {
    label("Playing speed");
    slider("Steps a second", workspace.session.steps_per_second, {{1, 60}, 0, " /s"});
  }
  if (layer.shows_meshes()) return;
  if (layer.pieces != PieceFilter{} || layer.is_drawn_finished())
    caption("Cleaning shows only in the Mesh mode and in exports.", kWarning);
  if (!layer.input.colour_by.empty()) caption("Colour by shows only in the Mesh mode and in exports.", kWarning);
}

void data_page(Workspace& workspace) {
  if (data_panel(workspace.scene(), workspace.session.current(), workspace.volume().info))
    open_dialog(workspace, Dialog::series);
  if (workspace.session.can_split_channels()) {
    if (!colours_another(workspace.scene(), workspace.session.current())) ImGui::SameLine();
    if (button("Show as channels")) workspace.session.split_channels();
    tooltip("Make a layer of each channel, or of each entry along a plain array's first axis (--channels all)");
  }
  const Input& input = workspace.layer().input;
  if (workspace.scene().layers.size() > 1 || input.move != Double3{} || input.turn != Double3{}) {
    ImGui::Separator();
    layer_section(workspace);
  }
  for (const Note& note : workspace.volume().info.notes) problem_text(with_controls_to_try(note));
}

void surface_page(Workspace& workspace) {
  Layer& layer = workspace.layer();
  if (layer.has_labels()) return label_controls(workspace);
  if (accent_button("Export mesh…", {share_of_row(2), 0})) ask_to_export_mesh(workspace);
  beside();
  if (button("Export table…", {-FLT_MIN, 0})) ask_to_export_table(workspace);
  setting(layer, "largest");
  ImGui::SameLine();
  if (bool& is_open = workspace.pieces.is_open; toggle_button("Pieces…", is_open, {-FLT_MIN, 0})) {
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
      ImGui::SameLine(em(7));
      caption(value, kText);
      ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.2F));
    }
    for (const std::string& note : surface_set->notes) caption(note, kWarning);
  } else if (!workspace.session.finishing_problem().empty()) {
    problem_text(workspace.session.finishing_problem());
  } else {
    caption("Measurements appear when the surface is at rest.");
  }
}

void crop_page(Workspace& workspace) { crop_panel(workspace.layer().box, workspace.scene().view, workspace.volume()); }

struct Page {
  const char* tab;
  /// What the preferences call it.
  const char* section;
  void (*draw)(Workspace&);
};

constexpr Page kPages[] = {{"Look", "Look", look_page},
                           {"Data", "Data", data_page},
                           {"Crop", "Crop and clip", crop_page},
                           {"Surface", "Clean, measure, export", surface_page},
                           {"Figure", "View", figure_panel}};

void value_controls(Workspace& workspace) {
  Layer& layer = workspace.layer();
  if (auto chosen = static_cast<int>(layer.look.mode); segments("mode", {"Mesh", "Rays", "Volume", "MIP"}, chosen))
    layer.look.mode = static_cast<Mode>(chosen);
  if (workspace.session.contents().steps() > 1) time_controls(workspace);
  if (const std::optional<Level> typed = level_panel(layer, workspace.surface, workspace.volume()))
    workspace.session.set_level(workspace.surface, *typed);
}

}  // namespace

void side_panel(Workspace& workspace) {
  heading(workspace);
  const bool has_labels = workspace.volume().labels != nullptr;
  if (has_labels && workspace.session.contents().steps() > 1) time_controls(workspace);
  if (!has_labels) value_controls(workspace);

  std::vector<std::string>& open = workspace.preferences.open_sections;
  std::vector<std::string> names;
  int chosen = 0;
  for (const Page& page : kPages) {
    if (!open.empty() && open.back() == page.section) chosen = static_cast<int>(names.size());
    names.emplace_back(page.tab);
  }
  if (tabs(names, chosen)) open = {kPages[chosen].section};
  workspace.show_crop_handles = kPages[chosen].draw == crop_page;
  workspace.session.wants_measurements =
      has_labels ? workspace.labels.is_open : kPages[chosen].draw == surface_page || workspace.pieces.is_open;
  // With many layers or surfaces, the panel as a whole scrolls too.
  ImGui::BeginChild(kPages[chosen].tab, {0, std::max(ImGui::GetContentRegionAvail().y, em(8))});
  kPages[chosen].draw(workspace);
  ImGui::EndChild();
}

}  // namespace inkvis::ui
