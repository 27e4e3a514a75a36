// The transfer function, edited on the histogram.
#include <algorithm>

#include "scene/colours.hpp"
#include "scene/value_text.hpp"
#include "ui/panels.hpp"

namespace inkvis::ui {
namespace {

// Useful opacities span orders of magnitude, so height is their cube root.
double height_of(float opacity) { return std::cbrt(opacity); }

void draw_curve(const Plot& plot, const std::vector<TransferPoint>& points, Range range, size_t chosen) {
  constexpr int kColumns = 128;
  std::vector<ImVec2> curve;
  for (int i = 0; i <= kColumns; ++i) {
    const double x = static_cast<double>(i) / kColumns;
    const TransferPoint point = transfer_at(points, range.at(x));
    curve.push_back(plot.at(x, height_of(point.opacity)));
    if (i < kColumns)
      plot.draw.AddRectFilled(curve.back(), plot.at(x + 1.0 / kColumns, 0), colour_of(point.colour, 0.6F));
  }
  plot.draw.AddPolyline(curve.data(), static_cast<int>(curve.size()), kText, 0, em(0.08F));
  for (size_t i = 0; i < points.size(); ++i) {
    const ImVec2 at = plot.at(range.share_of(points[i].value), height_of(points[i].opacity));
    plot.draw.AddCircleFilled(at, em(i == chosen ? 0.42F : 0.32F), i == chosen ? kText : kMuted);
    plot.draw.AddCircleFilled(at, em(0.26F), colour_of(points[i].colour));
  }
}

/// A press picks the point under the pointer, or adds one; the right button removes it.
void edit_points(const Plot& plot, Range range, std::vector<TransferPoint>& points, size_t& chosen) {
  if (ImGui::IsItemActivated()) {
    const auto distance = [&](const TransferPoint& point) {
      return ImLengthSqr(plot.at(range.share_of(point.value), height_of(point.opacity)) - ImGui::GetMousePos());
    };
    auto nearest = std::ranges::min_element(points, {}, distance);
    const bool on_it = distance(*nearest) < em(0.7F) * em(0.7F);
    if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
      if (on_it && points.size() > 2) points.erase(nearest);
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

}  // namespace

void transfer_panel(Layer& layer, size_t& chosen, const Volume& volume) {
  if (setting(layer, "preset")) layer.look.transfer.clear();
  if (layer.look.preset_range && layer.look.transfer.empty()) setting(layer, "preset-range");
  if (layer.look.preset == "colour-map") setting(layer, "colour-map");
  const std::vector<TransferPoint> before = transfer_points(layer, volume);
  std::vector<TransferPoint> points = before;
  const Range range{std::min(volume.survey().bulk.low, points.front().value),
                    std::max(volume.survey().bulk.high, points.back().value)};

  const Plot plot("transfer", em(7));
  tooltip("Drag a point; click to add one; right-click to remove one. Height is opacity.");
  chosen = std::min(chosen, points.size() - 1);
  edit_points(plot, range, points, chosen);
  chosen = std::min(chosen, points.size() - 1);
  draw_histogram(plot, volume.survey().statistics.histogram, range, hex(0x2b313d));
  draw_curve(plot, points, range, chosen);
  label("Point's colour");
  ImGui::ColorEdit3("##point", &points[chosen].colour.x, ImGuiColorEditFlags_DisplayHex);
  if (points != before && points.front().value < points.back().value) {
    // As a scene file would hold them, so that it gives the same picture.
    for (TransferPoint& point : points) point.colour = parse<Srgb>(to_text(point.colour));
    layer.look.transfer = points;
  }
  if (!layer.look.transfer.empty() && ImGui::Button("Back to the preset")) layer.look.transfer.clear();
  for (const char* name : {"density", "lighting"}) setting(layer, name);
}

}  // namespace inkvis::ui
