// Measuring: placing the points of a length or an angle, and the plot of the values along a line.
#include <fmt/core.h>

#include <algorithm>

#include "base/output_file.hpp"
#include "base/ticks.hpp"
#include "render/annotations.hpp"
#include "ui/charts.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

const Profile& current_profile(Workspace& workspace, const Measure& line) {
  Workspace::ProfilePlot& plot = workspace.plot;
  auto [scene, contents] = workspace.session.shown_layers();
  scene.view = {.measures = {line}};
  if (scene != plot.scene || SeenContents(contents) != plot.contents) {
    attempt(workspace, [&] { plot.profile = profile_along(workspace.device(), scene, contents, line); });
    plot.scene = scene;
    plot.contents = SeenContents(contents);
  }
  return plot.profile;
}

Range span_of(const Profile& profile) {
  Range span{INFINITY, -INFINITY};
  for (const Profile::Curve& curve : profile.curves) {
    for (const double value : curve.values) {
      if (std::isfinite(value)) span = {std::min(span.low, value), std::max(span.high, value)};
    }
  }
  if (span.low == span.high)
    return {span.low - std::max(std::abs(span.low), 1.0), span.high + std::max(std::abs(span.high), 1.0)};
  return {span.at(-0.04), span.at(1.04)};
}

void draw_curves(const Chart& chart, const Profile& profile, Range span) {
  const auto last = static_cast<double>(profile.positions.size() - 1);
  for (const Profile::Curve& curve : profile.curves) {
    std::vector<ImVec2> run;
    for (size_t step = 0; step <= curve.values.size(); ++step) {
      if (step < curve.values.size() && std::isfinite(curve.values[step])) {
        run.push_back(chart.at(static_cast<double>(step) / last, span.share_of(curve.values[step])));
      } else {
        chart.draw.AddPolyline(run.data(), static_cast<int>(run.size()), colour_of(curve.colour), 0, em(0.1F));
        run.clear();
      }
    }
  }
}

void ask_to_export_profile(Workspace& workspace) {
  workspace.file_request = {"Export the profile",
                            {".csv"},
                            stem_of(workspace) + "-profile.csv",
                            [&workspace, csv = profile_csv(workspace.plot.profile)](const std::string& path) {
                              spare_inputs(workspace, {path});
                              workspace.session.write_text(path, csv);
                            }};
}

}  // namespace

void choose_tool(Workspace& workspace, Tool tool) {
  workspace.tool = tool;
  workspace.placed.clear();
  if (tool == Tool::profile) workspace.plot.is_open = true;
}

void place_point(Workspace& workspace, Double3 point) {
  if (!workspace.placed.empty() && workspace.placed.back() == point) return;
  if (workspace.scene().view.measures.size() >= View::kMostEntries)
    return report_mistake(fmt::format("A scene holds at most {} measurements; remove some", View::kMostEntries));
  workspace.placed.push_back(point);
  if (workspace.placed.size() == (workspace.tool == Tool::angle ? 3 : 2))
    workspace.scene().view.measures.push_back({std::exchange(workspace.placed, {})});
}

void draw_tool(Workspace& workspace, Canvas& canvas, const RayCamera& camera, const std::string& unit) {
  if (workspace.plot.marked) draw_measure(canvas, camera, {{*workspace.plot.marked}}, unit);
  if (workspace.placed.empty()) return;
  Measure growing{workspace.placed};
  if (workspace.pointed && workspace.pointed != growing.points.back()) growing.points.push_back(*workspace.pointed);
  draw_measure(canvas, camera, growing, unit);
}

void profile_pane(Workspace& workspace) {
  const Measure* line = last_length(workspace.scene().view);
  const Profile none;
  const Profile& profile = line != nullptr ? current_profile(workspace, *line) : none;
  const Range span = span_of(profile);
  const bool has_values = span.low < span.high;
  const ImVec2 heading = ImGui::GetCursorScreenPos() + ImVec2{0, ImGui::GetFrameHeight() / 2};
  const float room = ImGui::GetContentRegionAvail().x - em(9.3F);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + room);
  ImGui::BeginDisabled(!has_values);
  if (button("Export…", {em(5), 0})) ask_to_export_profile(workspace);
  ImGui::EndDisabled();
  beside();
  if (button("Close", {em(4), 0})) {
    workspace.plot.is_open = false;
    if (workspace.tool == Tool::profile) choose_tool(workspace, Tool::none);
  }
  if (!has_values) {
    return draw_text(
        heading, {0, 0.5F}, kMuted,
        line == nullptr ? "Draw a line in any view to plot the values along it." : "The line meets no values.");
  }
  const Chart chart("Profile plot", std::max(ImGui::GetContentRegionAvail().y, em(2)));
  const size_t last = profile.positions.size() - 1, step = std::lround(chart.mouse().x * static_cast<float>(last));
  const bool is_marked = ImGui::IsItemHovered();
  chart.mark_across({0, profile.distance(last)}, profile.unit);
  chart.mark_up(
      linear_ticks(span.low, span.high, std::max(static_cast<int>((chart.high.y - chart.low.y) / em(1.4F)), 2)),
      [&](double value) { return span.share_of(value); }, "");
  draw_curves(chart, profile, span);
  if (is_marked) {
    workspace.plot.marked = profile.positions[step];
    chart.draw.AddLine(chart.at(chart.mouse().x, 0), chart.at(chart.mouse().x, 1), kMuted);
  }
  float x = 0;
  for (const Profile::Curve& curve : profile.curves) {
    const bool has_value = is_marked && std::isfinite(curve.values[step]);
    const std::string words = fitted(curve.name + (has_value ? fmt::format(": {:.6g}", curve.values[step]) : ""),
                                     room / static_cast<float>(profile.curves.size()) - em());
    draw_text(heading + ImVec2{x, 0}, {0, 0.5F}, colour_of(curve.colour), words);
    x += ImGui::CalcTextSize(words.c_str()).x + em();
  }
}

}  // namespace inkvis::ui
