#include "ui/setting_controls.hpp"

#include "base/text.hpp"
#include "inkvis/core/assert.hpp"
#include "scene/settings.hpp"

namespace inkvis::ui {
namespace {

bool edit_number(const Setting& declared, std::string& value) {
  const std::string name(declared.label);
  const Range range = declared.range;
  if (range.high > 1e5) return text_field(name, value);
  const bool is_whole = declared.kind == Setting::Kind::integer;
  double number = parse<double>(value);
  if (!slider(
          name, number,
          {range, is_whole || range.high - range.low > 100 ? 0 : 2, "", range.low > 0 && range.high / range.low > 100}))
    return false;
  value = is_whole ? to_text(static_cast<int>(number)) : to_text(number);
  return true;
}

bool edit(const Setting& declared, std::string& value) {
  const std::string name(declared.label);
  if (declared.kind == Setting::Kind::flag) {
    bool on = value == "true";
    const bool changed = checkbox(name.c_str(), on);
    value = to_text(on);
    return changed;
  }
  label(name);
  if (declared.kind == Setting::Kind::choice) {
    auto chosen = static_cast<int>(choose(declared.choices, value));
    const bool changed = combo(name, declared.choices, chosen);
    value = declared.choices[chosen];
    return changed;
  }
  if (declared.kind == Setting::Kind::integer || declared.kind == Setting::Kind::number)
    return edit_number(declared, value);
  if (declared.kind == Setting::Kind::colour) {
    Srgb colour = parse<Srgb>(value);
    const bool is_picked = colour_button(name + " swatch", colour);
    value = to_text(colour);
    beside();
    ImGui::SetNextItemWidth(-FLT_MIN);
    return text_field(name, value) || is_picked;
  }
  // A range that was worked out has more digits than fit. The text is taken only if it is edited.
  if (declared.placeholder == "LOW:HIGH" && !value.empty()) {
    const auto [low, high] = parse<Range>(value);
    value = spelled_within(low, high - low, 4) + ":" + spelled_within(high, high - low, 4);
  }
  // A form such as X,Y,Z helps, and a bare word such as TEXT does not.
  const bool is_form = declared.placeholder.find_first_of(",:|") != std::string_view::npos;
  return text_field(name, value, std::string(is_form ? declared.placeholder : "").c_str());
}

}  // namespace

void second_column() { ImGui::SameLine(ImGui::GetWindowWidth() / 2); }

bool try_set(Scene& scene, std::string_view name, const std::string& value, size_t layer) try {
  setting_named(name).set(scene, value, layer);
  return true;
} catch (const UsageError& error) {
  report_mistake(error.what());
  return false;
}

bool setting(Scene& scene, std::string_view name) {
  const Setting& declared = setting_named(name);
  std::string value = declared.get(scene);
  ImGui::PushID(&declared);
  const bool changed = edit(declared, value);
  tooltip(std::string(declared.help) + " (--" + std::string(name) + ")");
  ImGui::PopID();
  return changed && try_set(scene, name, value);
}

bool setting(Layer& layer, std::string_view name) {
  INKVIS_ASSERT(setting_named(name).scope != Setting::Scope::view);
  Scene scene{{layer}};
  const bool changed = setting(scene, name);
  if (changed) layer = scene.first();
  return changed;
}

bool setting(View& view, std::string_view name) {
  INKVIS_ASSERT(setting_named(name).scope == Setting::Scope::view);
  Scene scene{.view = view};
  const bool changed = setting(scene, name);
  if (changed) view = scene.view;
  return changed;
}

}  // namespace inkvis::ui
