// The transfer function, edited on the histogram.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/ticks.hpp"
#include "render/annotations.hpp"
#include "scene/colours.hpp"
#include "scene/value_text.hpp"
#include "ui/panels.hpp"

namespace inkvis::ui {
namespace {

using Points = std::vector<TransferPoint>;

// Useful opacities span orders of magnitude, so height is their cube root.
double height_of(float opacity) { return std::cbrt(opacity); }

Range span_of(const Points& points) { return {points.front().value, points.back().value}; }

void draw_curve(const Plot& plot, const Points& points, Range range, size_t chosen) {
  std::vector<double> places;
  for (int i = 0; i <= 128; ++i) places.push_back(i / 128.0);
  for (const TransferPoint& point : points) places.push_back(std::clamp(range.share_of(point.value), 0.0, 1.0));
  std::ranges::sort(places);
  std::vector<ImVec2> curve;
  for (size_t i = 0; i < places.size(); ++i) {
    if (i > 0 && places[i] == places[i - 1]) continue;
    const TransferPoint point = transfer_at(points, range.at(places[i]));
    curve.push_back(plot.at(places[i], height_of(point.opacity)));
    if (i > 0)
      plot.draw.AddRectFilled({curve.end()[-2].x, std::max(curve.end()[-2].y, curve.back().y)}, plot.at(places[i], 0),
                              colour_of(point.colour, 0.6F));
  }
  plot.draw.AddPolyline(curve.data(), static_cast<int>(curve.size()), kText, 0, em(0.08F));
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i].value < range.low || points[i].value > range.high) continue;
    const ImVec2 at = plot.at(range.share_of(points[i].value), height_of(points[i].opacity));
    plot.draw.AddCircleFilled(at, em(i == chosen ? 0.42F : 0.32F), i == chosen ? kText : kMuted);
    plot.draw.AddCircleFilled(at, em(0.26F), colour_of(points[i].colour));
    named("Transfer point " + std::to_string(i + 1), {at - ImVec2{1, 1}, at + ImVec2{1, 1}});
  }
}

/// A press picks the point under the pointer, or adds one; the right button removes it.
void edit_points(const Plot& plot, Range range, Points& points, size_t& chosen) {
  if (ImGui::IsItemActivated()) {
    const auto distance = [&](const TransferPoint& point) {
      return ImLengthSqr(plot.at(range.share_of(point.value), height_of(point.opacity)) - ImGui::GetMousePos());
    };
    auto nearest = std::ranges::min_element(points, {}, distance);
    const bool on_it = distance(*nearest) < em(0.7F) * em(0.7F);
    if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
      if (on_it && points.size() > 2) points.erase(nearest);
      chosen = std::min(chosen, points.size() - 1);
      return;
    }
    const double value = range.at(plot.mouse().x);
    if (!on_it)
      nearest =
          points.insert(std::ranges::upper_bound(points, value, {}, &TransferPoint::value), transfer_at(points, value));
    chosen = nearest - points.begin();
  }
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) return;
  const double gap = (range.high - range.low) / 1000;
  const double low = chosen > 0 ? points[chosen - 1].value + gap : range.low;
  const double high = chosen + 1 < points.size() ? points[chosen + 1].value - gap : range.high;
  if (low < high) points[chosen].value = std::clamp(range.at(plot.mouse().x), low, high);
  points[chosen].opacity = std::pow(plot.mouse().y, 3.0F);
}

void draw_value_axis(const Plot& plot, Range range, const std::string& unit) {
  push_font(small_font());
  const float widest = ImGui::CalcTextSize(label_in(range, range.at(0.37)).c_str()).x + em(0.9F),
              y = plot.high.y + em(0.3F);
  float taken = plot.low.x - em(0.4F), end = plot.high.x + em(0.4F);
  if (!unit.empty()) {
    const std::string shown = fitted(unit, em(4));
    draw_text({end - em(0.15F), y}, {1, 0}, kMuted, shown);
    end -= ImGui::CalcTextSize(shown.c_str()).x + em(0.5F);
  }
  for (const double tick :
       linear_ticks(range.low, range.high, std::max(static_cast<int>((plot.high.x - plot.low.x) / widest), 2))) {
    const std::string number = label_in(range, tick + 0.0);
    const ImVec2 foot = plot.at(range.share_of(tick), 0);
    const float half = ImGui::CalcTextSize(number.c_str()).x / 2;
    plot.draw.AddLine(foot, foot + ImVec2{0, em(0.25F)}, kMuted);
    if (foot.x - half < taken || foot.x + half > end) continue;
    draw_text({foot.x, y}, {0.5F, 0}, kMuted, number);
    taken = foot.x + half + em(0.3F);
  }
  ImGui::PopFont();
}

/// The curve's colours as a bar. Its middle shifts all points, and its ends stretch them.
void drag_whole_curve(const Plot& plot, Range range, Points& points) {
  const ImVec2 row = ImGui::GetCursorScreenPos();
  const Range span = span_of(points);
  const float height = em(0.9F), grip = em(0.55F);
  const auto x_of = [&](double value) { return plot.at(std::clamp(range.share_of(value), 0.0, 1.0), 0).x; };
  const float left = std::min(x_of(span.low), plot.high.x - 2 * grip),
              right = std::max(x_of(span.high), left + 2 * grip);
  const double moved = ImGui::GetIO().MouseDelta.x / (plot.high.x - plot.low.x) * (range.high - range.low);
  const auto part = [&](const char* name, float from, float to, const char* help) {
    ImGui::SetCursorScreenPos({from, row.y});
    ImGui::InvisibleButton(name, {to - from, height});
    named(name);
    tooltip(help);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    return ImGui::IsItemActive() && !ImGui::IsItemActivated() ? moved : 0;
  };
  const double shift = part("Shift the curve", left + grip / 2, right - grip / 2, "Drag to shift the whole curve");
  const Range wanted{
      span.low + shift +
          part("Curve's low end", left - grip / 2, left + grip / 2, "Drag to widen or narrow the whole curve"),
      span.high + shift +
          part("Curve's high end", right - grip / 2, right + grip / 2, "Drag to widen or narrow the whole curve")};
  constexpr int kSteps = 48;
  for (int i = 0; i < kSteps; ++i) {
    const auto edge = [&](int step) { return left + (right - left) * static_cast<float>(step) / kSteps; };
    const double value = range.at((edge(i) - plot.low.x) / (plot.high.x - plot.low.x));
    plot.draw.AddRectFilled({edge(i), row.y + em(0.15F)}, {edge(i + 1), row.y + height - em(0.15F)},
                            colour_of(transfer_at(points, value).colour));
  }
  for (const float x : {left, right})
    plot.draw.AddRectFilled({x - em(0.2F), row.y}, {x + em(0.2F), row.y + height}, hex(0xc9ced8), em(0.15F));
  if (wanted == span || !(wanted.high - wanted.low > (range.high - range.low) / 500)) return;
  for (TransferPoint& point : points) point.value = wanted.at(span.share_of(point.value));
}

void point_fields(Points& points, size_t& chosen, Range range) {
  TransferPoint point = points[chosen];
  colour_button("Point's colour", point.colour);
  tooltip("The chosen point's colour");
  const float width = (ImGui::GetContentRegionAvail().x - em(8.6F)) / 2;
  const auto field = [&](const char* name, const char* words, double& value, const std::string& shown) {
    ImGui::SameLine(0, em(0.4F));
    ImGui::AlignTextToFramePadding();
    caption(words);
    beside();
    ImGui::SetNextItemWidth(width);
    return number_field(name, value, shown);
  };
  field("Point's value", "Value", point.value,
        spelled_within(parse<double>(label_in({range.low, range.at(0.1)}, point.value)), range.high - range.low));
  if (double opacity = point.opacity; field("Point's opacity", "Opacity", opacity, fmt::format("{:.3g}", opacity))) {
    if (opacity < 0 || opacity > 1) return report_mistake("opacities run from 0 to 1");
    point.opacity = static_cast<float>(opacity);
  }
  if (point == points[chosen]) return;
  points.erase(points.begin() + static_cast<int>(chosen));
  const auto place = points.insert(std::ranges::upper_bound(points, point.value, {}, &TransferPoint::value), point);
  chosen = place - points.begin();
}

}  // namespace

bool transfer_panel(Layer& layer, TransferEditing& editing, const Volume& volume, const OwnPresets& own_presets) {
  const Points before = transfer_points(layer, volume);
  Points points = before;
  const Range bulk = volume.survey().bulk;
  const Range all{std::min(bulk.low, points.front().value), std::max(bulk.high, points.back().value)};
  // The axis holds still during a drag.
  if (!editing.is_zoomed && !ImGui::IsAnyItemActive()) editing.range = {all.at(-0.04), all.at(1.04)};
  Range& range = editing.range;

  const std::string name = layer.look.transfer.empty() ? layer.look.preset : own_preset_with(own_presets, before);
  const bool wants_presets = button("###Presets", {-em(3.3F), 0});
  draw_text((ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5F, {0.5F, 0.5F}, kText,
            fitted("Preset: " + (name.empty() ? "edited" : name), ImGui::GetItemRectSize().x - em()));
  tooltip("Choose from pictures of this data, or save your own (--preset)");
  beside();
  ImGui::BeginDisabled(!editing.is_zoomed);
  if (button("Fit", {-FLT_MIN, 0})) editing.is_zoomed = false;
  ImGui::EndDisabled();

  Plot plot("Transfer function", em(6.6F));
  plot.high.y -= em(0.9F);
  keep_wheel();
  tooltip("Drag a point, click to add one, or right-click to remove one. Height is opacity. The wheel zooms.");
  if (const float wheel = ImGui::IsItemHovered() ? ImGui::GetIO().MouseWheel : 0; wheel != 0) {
    const double scale = std::exp(-0.2 * wheel), middle = plot.mouse().x;
    const Range zoomed{range.at(middle * (1 - scale)), range.at(middle + (1 - middle) * scale)};
    const double share = (zoomed.high - zoomed.low) / (all.high - all.low);
    if (share > 1e-5 && share < 10 && zoomed.low < zoomed.at(1e-3)) range = zoomed, editing.is_zoomed = true;
  }
  editing.point = std::min(editing.point, points.size() - 1);
  edit_points(plot, range, points, editing.point);
  draw_histogram(plot, volume.survey().statistics.histogram, range, hex(0x2b313d));
  draw_value_axis(plot, range, volume.info.value_unit);
  draw_curve(plot, points, range, editing.point);
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.2F));
  drag_whole_curve(plot, range, points);
  point_fields(points, editing.point, range);
  if (points != before && points.front().value < points.back().value) {
    // As a scene file would hold them, so that it gives the same picture.
    for (TransferPoint& point : points) point.colour = parse<Srgb>(to_text(point.colour));
    layer.look.transfer = points;
  }
  setting(layer, "density");
  return wants_presets;
}

}  // namespace inkvis::ui
