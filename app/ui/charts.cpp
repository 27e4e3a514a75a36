#include "ui/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/ticks.hpp"
#include "inkvis/core/stopwatch.hpp"

namespace inkvis::ui {
namespace {

/// Where times lie across the rows of bars.
struct BarScale {
  float left;
  float right;
  double longest;

  float at(double time) const { return left + static_cast<float>(std::min(time / longest, 1.0)) * (right - left); }
};

/// Very slow rows must not flatten the others, so the scale ends at twice the middle one.
double longest_shown(const std::vector<TimeBar>& bars) {
  std::vector<double> times;
  for (const TimeBar& bar : bars) {
    if (bar.failure.empty()) times.push_back(bar.time);
  }
  return std::max(std::min(1.05 * quantile(times, 1), 2 * median(times)), 1e-9);
}

void draw_bar(const TimeBar& bar, const BarScale& scale, float y) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float half = em(0.34F);
  double start = 0;
  for (size_t part = 0; part < bar.parts.size(); start += bar.parts[part++]) {
    draw.AddRectFilled({scale.at(start), y - half}, {scale.at(start + bar.parts[part]), y + half}, kPartColours[part]);
  }
  if (bar.time > scale.longest) {
    draw.AddTriangleFilled({scale.right, y - half}, {scale.right + em(0.35F), y}, {scale.right, y + half}, kMuted);
  } else if (bar.spread.low < bar.spread.high) {
    draw.AddRectFilled({scale.at(bar.spread.low), y - em(0.05F)}, {scale.at(bar.spread.high) + 1, y + em(0.05F)},
                       kText);
  }
}

}  // namespace

std::optional<size_t> time_bars(const std::vector<TimeBar>& bars) {
  const float row = em(1.25F);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float right = corner.x + ImGui::GetContentRegionAvail().x;
  const float bottom = corner.y + row * static_cast<float>(bars.size());
  const BarScale scale{corner.x + em(7.2F), right - em(4.2F), longest_shown(bars)};
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  push_font(small_font());
  for (const double tick : linear_ticks(0, scale.longest, 5)) {
    draw.AddLine({scale.at(tick), corner.y}, {scale.at(tick), bottom + em(0.2F)}, kLine);
    draw_text({scale.at(tick), bottom + em(0.2F)}, {0.5F, 0}, kMuted, fmt::format("{:.4g}", tick));
  }
  draw_text({right - em(0.3F), bottom + em(0.2F)}, {1, 0}, kMuted, "ms");
  ImGui::PopFont();

  std::optional<size_t> clicked;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  for (size_t i = 0; i < bars.size(); ++i) {
    const TimeBar& bar = bars[i];
    ImGui::PushID(static_cast<int>(i));
    if (ImGui::Selectable("", bar.is_chosen, 0, {0, row})) clicked = i;
    ImGui::PopID();
    named(bar.name);
    tooltip(bar.help);
    const float y = (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2;
    draw.AddCircleFilled({corner.x + em(0.55F), y}, em(0.22F), bar.colour);
    draw_text({corner.x + em(1.1F), y}, {0, 0.5F}, kText, bar.name);
    if (!bar.failure.empty()) {
      draw_text({scale.left + em(0.2F), y}, {0, 0.5F}, bar.failure_colour, bar.failure);
      continue;
    }
    draw_bar(bar, scale, y);
    draw_text({right - em(0.3F), y}, {1, 0.5F}, bar.leads || bar.ties ? kGood : kText,
              fmt::format("{}{:.{}f}", bar.ties ? "~" : "", bar.time, bar.time < 10 ? 3 : 1));
  }
  ImGui::PopStyleVar();
  ImGui::Dummy({0, em(1.1F)});
  return clicked;
}

Chart::Chart(const char* id, float height) : Plot(id, height) {
  high -= ImVec2{em(3.6F), em(0.9F)};
  low.x += em(0.5F);
}

void Chart::mark_across(Range range, std::string_view unit) const {
  push_font(small_font());
  for (const double tick : linear_ticks(range.low, range.high, 6)) {
    const ImVec2 foot = at(range.share_of(tick), 0);
    draw.AddLine(foot, foot + ImVec2{0, em(0.25F)}, kMuted);
    draw_text(foot + ImVec2{0, em(0.3F)}, {0.5F, 0}, kMuted, fmt::format("{:.5g}", tick));
  }
  draw_text(high + ImVec2{em(3.6F), em(0.3F)}, {1, 0}, kMuted, unit);
  ImGui::PopFont();
}

void Chart::mark_up(const std::vector<double>& ticks, const std::function<double(double)>& share_of,
                    std::string_view unit) const {
  const float labels = em(3.6F);
  push_font(small_font());
  for (const double tick : ticks) {
    const double y = share_of(tick);
    draw.AddLine(at(0, y), at(1, y), kLine);
    draw_text(at(1, y) + ImVec2{labels, 0}, {1, y < 0.1 ? 0.8F : 0.5F}, kMuted,
              trimmed(fmt::format("{:.4g} {}", tick + 0.0, unit)));
  }
  ImGui::PopFont();
}

void draw_time_lines(const Chart& chart, const std::vector<TimeLine>& lines, size_t steps) {
  Range times{INFINITY, 0};
  for (const TimeLine& line : lines) {
    for (const double time : line.times) {
      if (time > 0) times = {std::min(times.low, time / 1.05), std::max(times.high, time * 1.05)};
    }
  }
  if (!(times.low < times.high)) return;
  const auto share_of = [&](double time) { return std::log(time / times.low) / std::log(times.high / times.low); };
  chart.mark_up(log_ticks(times.low, times.high, 4), share_of, "ms");
  for (const TimeLine& line : lines) {
    std::vector<ImVec2> points;
    for (size_t k = 0; k < line.times.size(); ++k) {
      if (line.times[k] > 0) {
        points.push_back(chart.at(static_cast<double>(k) / static_cast<double>(steps - 1), share_of(line.times[k])));
      }
    }
    chart.draw.AddPolyline(points.data(), static_cast<int>(points.size()), line.colour, 0,
                           em(line.is_chosen ? 0.17F : 0.07F));
    if (!points.empty()) chart.draw.AddCircleFilled(points.back(), em(0.14F), line.colour);
  }
}

}  // namespace inkvis::ui
