// The row above the views: their layout, the measuring tools, and how slices are read.
#include <GLFW/glfw3.h>

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "render/annotations.hpp"
#include "session/defaults.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void join_last() { ImGui::SameLine(0, em(0.125F)); }

void layout_buttons(Workspace& workspace) {
  const View& view = workspace.scene().view;
  const int present = !view.slice.alone.empty() ? -1 : !view.slices ? 0 : 1 + static_cast<int>(view.slice.layout);
  const std::pair<const char*, const char*> kinds[] = {
      {"3D", "The 3D view alone"},
      {"Slices", "Three slices beside the 3D view (X, --slices)"},
      {"Four-up", "Four equal views (F, --layout four-up). A double click maximises any view."}};
  for (int layout = 0; layout < 3; ++layout) {
    if (layout > 0) join_last();
    if (toggle_button(kinds[layout].first, layout == present)) choose_layout(workspace, layout);
    tooltip(kinds[layout].second);
  }
}

void tool_buttons(Workspace& workspace) {
  const std::tuple<const char*, Tool, const char*> tools[] = {
      {"Ruler", Tool::ruler, "Measure a length in any view (M)"},
      {"Angle", Tool::angle, "Measure an angle in any view (A)"},
      {"Profile", Tool::profile, "Plot the values along a line (P)"}};
  for (const auto& [name, tool, help] : tools) {
    tool == Tool::ruler ? ImGui::SameLine(0, em(0.7F)) : join_last();
    if (toggle_button(name, workspace.tool == tool)) choose_tool(workspace, workspace.tool == tool ? Tool::none : tool);
    tooltip(help);
  }
  std::vector<Measure>& measures = workspace.scene().view.measures;
  join_last();
  ImGui::BeginDisabled(measures.empty());
  if (button("Clear")) measures.clear();
  ImGui::EndDisabled();
  tooltip("Remove all measurements; Delete removes the last");
}

void window_presets(Range& window, const Volume& volume) {
  const Survey& survey = volume.survey();
  std::vector<std::string> names{"custom", "usual range", "full range"};
  std::vector<Range> ranges{window, usual_window(volume),
                            survey.statistics.minimum < survey.statistics.maximum
                                ? Range{survey.statistics.minimum, survey.statistics.maximum}
                                : survey.bulk};
  for (const WindowPreset& preset : survey.is_ct ? std::span(kWindowPresets) : std::span<const WindowPreset>()) {
    names.emplace_back(preset.name);
    ranges.push_back(preset.range);
  }
  auto chosen =
      static_cast<int>((std::find(ranges.begin() + 1, ranges.end(), window) - ranges.begin()) % std::ssize(ranges));
  if (combo("Window preset", names, chosen)) window = ranges[chosen];
  tooltip("The values shown from black to white; right-drag on a slice to change them (--window)");
}

/// As radiologists give it: by its level and its width.
void window_numbers(Range& window, float width) {
  double level = window.at(0.5), span = window.high - window.low;
  const auto field = [&](const char* name, const char* letter, double& value, Range digits) {
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("%s", letter);
    ImGui::SameLine(0, em(0.2F));
    ImGui::SetNextItemWidth(width);
    const bool is_typed = number_field(name, value, label_in(digits, value));
    tooltip(name);
    return is_typed;
  };
  bool is_typed = field("Window level", "L", level, window);
  beside();
  is_typed = field("Window width", "W", span, {0, span}) || is_typed;
  if (!is_typed) return;
  if (!(level - span / 2 < level + span / 2)) return report_mistake("the width must be above 0");
  window = {level - span / 2, level + span / 2};
}

void plane_boxes(SliceLook& look, Space space) {
  label("Planes in 3D");
  std::vector<std::string> planes;
  bool has_changed = false;
  for (const SliceView& slice : slice_views(space)) {
    if (slice.number > 0) ImGui::SameLine();
    bool is_on = has_plane(look, slice.number);
    has_changed = checkbox(std::string(slice.name).c_str(), is_on) || has_changed;
    if (is_on) planes.emplace_back(kSliceAxes[slice.number]);
  }
  if (has_changed) look.planes = planes;
}

void slice_options(Workspace& workspace, Layer& layer, bool has_numbers) {
  View& view = workspace.scene().view;
  if (!has_numbers && layer.look.window) label("Window"), window_numbers(*layer.look.window, em(5));
  if (!layer.has_labels()) setting(layer, "window-map");
  settings(view, {"sampling", "slab", "slab-mode", "slice-zoom", "slice-turn"});
  plane_boxes(view.slice, workspace.volume().info.geometry.space);
  setting(view, "slice-marks");
  second_column();
  setting(workspace.layer(), "slice-outlines");
  if (button("Fit and straighten", {share_of_row(2), 0}))
    std::tie(view.slice.zoom, view.slice.focus, view.slice.turn) = std::tuple(1, std::nullopt, Double3{});
  beside();
  if (button("Align to the grid", {-FLT_MIN, 0})) view.slice.turn = turn_onto_grid(workspace.volume().info.geometry);
  tooltip("Turn the planes onto the slices that this layer's file has");
  caption(
      "The wheel steps through, and zooms with Ctrl. A middle drag, or one with Shift, pans. The dots on the crosshair "
      "turn the planes.");
}

}  // namespace

void choose_layout(Workspace& workspace, int layout) {
  View& view = workspace.scene().view;
  view.slices = layout > 0;
  view.slice.layout = layout == 2 ? SliceLayout::four_up : SliceLayout::beside;
  view.slice.alone.clear();
  workspace.is_3d_maximised = false;
}

void toolbar(Workspace& workspace) {
  push_font(small_font());
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.45F), em(0.3125F)});
  layout_buttons(workspace);
  tool_buttons(workspace);
  const View& view = workspace.scene().view;
  const size_t windowed = windowed_layer(workspace);
  Layer& layer = workspace.scene().layers[windowed];
  ImGui::SameLine(0, em(0.7F));
  const bool has_numbers = ImGui::GetContentRegionAvail().x > em(22.5F);
  if (button("Slice options")) ImGui::OpenPopup("slice options");
  const ImVec2 under{ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.25F)};
  const SharedVolume& volume = workspace.session.of_layer(windowed).volume();
  if ((view.shows_slices() || !view.slice.planes.empty()) && layer.look.window && volume && !volume->labels) {
    ImGui::SameLine(0, em(0.7F));
    ImGui::SetNextItemWidth(em(6.6F));
    window_presets(*layer.look.window, *volume);
    if (has_numbers) beside(), window_numbers(*layer.look.window, em(3.6F));
  }
  ImGui::PopStyleVar();
  ImGui::PopFont();
  ImGui::SetNextWindowPos({std::min(under.x, ImGui::GetIO().DisplaySize.x - em(23)), under.y});
  ImGui::SetNextWindowSize({em(23), 0});
  if (!ImGui::BeginPopup("slice options")) return;
  slice_options(workspace, layer, has_numbers);
  if (workspace.was_pressed(GLFW_KEY_ESCAPE)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace inkvis::ui
