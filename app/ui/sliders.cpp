// Numbers that are dragged or typed. The number has a field of its own, so no handle ever covers it.
#include <fmt/core.h>

#include <algorithm>

#include "scene/value_text.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {

bool number_field(const std::string& name, double& value, std::string shown) {
  if (!text_field(name, shown)) return false;
  try {
    const std::string_view typed = trimmed(shown);
    value = parse<double>(typed.substr(0, typed.find_first_of(" %")));
    return true;
  } catch (const UsageError& error) {
    report_mistake(error.what());
    return false;
  }
}

bool whole_number_field(const std::string& name, int& value, int least, int most, float width) {
  ImGui::SetNextItemWidth(width);
  double typed = value;
  if (!number_field(name, typed, std::to_string(value))) return false;
  if (typed < least || typed > most)
    return report_mistake(fmt::format("{} is not from {} to {}", typed, least, most)), false;
  value = static_cast<int>(typed);
  return true;
}

bool slider_track(const std::string& name, double& share, float width) {
  ImGui::InvisibleButton(name.c_str(), {std::max(width, em(1.5F)), ImGui::GetFrameHeight()});
  named(name + " slider");
  const ImRect area(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  const float radius = em(0.4F), left = area.Min.x + radius, right = area.Max.x - radius, y = area.GetCenter().y;
  const double before = share;
  if (ImGui::IsItemActive()) share = std::clamp((ImGui::GetMousePos().x - left) / (right - left), 0.0F, 1.0F);
  const float x = left + static_cast<float>(std::clamp(share, 0.0, 1.0)) * (right - left), half = em(0.125F);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled({area.Min.x, y - half}, {area.Max.x, y + half}, kLine, half);
  draw.AddRectFilled({area.Min.x, y - half}, {x, y + half}, kAccent, half);
  draw.AddCircleFilled({x, y}, radius, ImGui::IsItemHovered() || ImGui::IsItemActive() ? hex(0xffffff) : hex(0xc9ced8));
  return share != before;
}

bool slider(const std::string& name, double& value, const SliderScale& scale) {
  const auto [low, high] = scale.range;
  const float field = em(3.7F), width = ImGui::CalcItemWidth();
  const double before = value;
  double share = scale.is_logarithmic ? std::log(value / low) / std::log(high / low) : scale.range.share_of(value);
  const int decimals = scale.is_logarithmic && scale.decimals == 0 && low < 1 ? 2 : scale.decimals;
  ImGui::BeginGroup();
  if (slider_track(name, share, width - field - em(0.3F)))
    value =
        parse<double>(fmt::format(
            "{:.{}f}", scale.is_logarithmic ? low * std::pow(high / low, share) : scale.range.at(share), decimals)) +
        0.0;
  beside();
  ImGui::SetNextItemWidth(field);
  if (double typed = value; number_field(name, typed, fmt::format("{:.{}f}{}", value, decimals, scale.unit))) {
    if (typed < low || typed > high) {
      report_mistake(fmt::format("{} is not from {} to {}", typed, low, high));
    } else {
      value = typed;
    }
  }
  ImGui::EndGroup();
  return value != before;
}

bool percent_slider(const std::string& name, double& share) {
  double percent = 100 * share;
  if (!slider(name, percent, {{0, 100}, 0, " %"})) return false;
  share = percent / 100;
  return true;
}

}  // namespace inkvis::ui
