// Finds any command or setting by a part of its name, from the tables that declare them.
#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <algorithm>

#include "scene/settings.hpp"
#include "ui/commands.hpp"

namespace inkvis::ui {
namespace {

struct Offer {
  std::string title, detail;
  /// Other words that find it.
  std::string also;
  /// Returns whether the palette is done.
  std::function<bool()> take;
};

void offer_setting(Workspace& workspace, const Setting& setting, std::vector<Offer>& offers) {
  const size_t layer = workspace.session.current();
  const std::string name(setting.name), title(setting.label), value = setting.get(workspace.scene(), layer);
  const auto setter = [&workspace, &setting, layer](const std::string& text) {
    return [&workspace, &setting, layer, text] {
      // An edited curve would hide it.
      if (setting.name == "preset") workspace.scene().layers[layer].look.transfer.clear();
      return try_set(workspace.scene(), setting.name, text, layer);
    };
  };
  const std::string also = "--" + name + " " + std::string(setting.help);
  if (setting.kind == Setting::Kind::flag) {
    offers.push_back({title, value == "true" ? "turn off" : "turn on", also, setter(to_text(value != "true"))});
  } else if (setting.kind == Setting::Kind::choice) {
    const bool is_hidden = setting.name == "preset" && !workspace.layer().look.transfer.empty();
    for (const std::string& choice : setting.choices)
      offers.push_back(
          {fmt::format("{}: {}", title, choice), choice == value && !is_hidden ? "now" : "", also, setter(choice)});
  } else {
    offers.push_back({title + "…", value.empty() ? "--" + name : value, also, [&workspace, name, value] {
                        workspace.palette = {.typed = value, .editing = name};
                        return false;
                      }});
  }
}

void offer_own_presets(Workspace& workspace, std::vector<Offer>& offers) {
  for (const auto& [name, points] : workspace.own_presets) {
    offers.push_back({"Preset: " + name, points == workspace.layer().look.transfer ? "now" : "your own", "",
                      [&workspace, curve = points] {
                        workspace.layer().look.transfer = curve;
                        workspace.transfer = {};
                        return true;
                      }});
  }
}

/// Those that have every word, and first those that have them in their titles.
std::vector<Offer> offers_for(Workspace& workspace, const std::string& typed) {
  std::vector<Offer> offers;
  for (const Command& command : commands()) {
    if (command.is_available(workspace))
      offers.push_back(
          {command.label, command.shortcut, std::string(command.menu), [&] { return command.act(workspace), true; }});
  }
  if (workspace.session.volume()) {
    for (const Setting& setting : inkvis::settings()) offer_setting(workspace, setting, offers);
    offer_own_presets(workspace, offers);
  }
  const std::string query = lowered(trimmed(typed));
  const auto has_words = [&](const std::string& words) {
    return std::ranges::all_of(words_of(query),
                               [all = lowered(words)](std::string_view word) { return contains(all, word); });
  };
  std::erase_if(offers, [&](const Offer& offer) { return !has_words(offer.title + " " + offer.also); });
  std::ranges::stable_sort(offers, {}, [&](const Offer& offer) {
    const std::string title = lowered(offer.title);
    if (title == query || title == query + "…" || offer.also.starts_with(query + " ") ||
        offer.also.starts_with("--" + query + " "))
      return 0;
    return title.starts_with(query) ? 1 : has_words(title) ? 2 : 3;
  });
  return offers;
}

bool edit_setting(Workspace& workspace) {
  const Setting& setting = setting_named(workspace.palette.editing);
  const bool is_set = entered(workspace) &&
                      try_set(workspace.scene(), setting.name, workspace.palette.typed, workspace.session.current());
  workspace.palette.wants_focus = entered(workspace);
  text(setting.help);
  caption("--" + std::string(setting.name) + " " + std::string(setting.placeholder));
  return is_set;
}

}  // namespace

bool palette(Workspace& workspace) {
  constexpr int kRows = 12;
  Workspace::Palette& state = workspace.palette;
  const std::string before = state.typed;
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (std::exchange(state.wants_focus, false)) ImGui::SetKeyboardFocusHere();
  live_text_field(state.editing.empty() ? "Search" : "Value of " + state.editing, state.typed,
                  state.editing.empty() ? "Type a part of its name" : "");
  if (workspace.was_pressed(GLFW_KEY_ESCAPE)) return true;
  if (!state.editing.empty()) return edit_setting(workspace);

  const std::vector<Offer> offers = offers_for(workspace, state.typed);
  const auto count = static_cast<int>(offers.size());
  if (count == 0) {
    state.wants_focus = entered(workspace);
    return caption("No command or setting has those words."), false;
  }
  const int step = (workspace.was_pressed(GLFW_KEY_DOWN) ? 1 : 0) - (workspace.was_pressed(GLFW_KEY_UP) ? 1 : 0) -
                   static_cast<int>(ImGui::GetIO().MouseWheel);
  state.chosen = state.typed != before ? 0 : std::clamp(state.chosen + step, 0, count - 1);
  int taken = entered(workspace) ? state.chosen : -1;
  const int first = std::max(state.chosen + 1 - kRows, 0);
  for (int i = first; i < std::min(first + kRows, count); ++i) {
    ImGui::PushID(i);
    if (list_row(offers[i].title, i == state.chosen, offers[i].detail)) taken = i;
    ImGui::PopID();
  }
  if (count > first + kRows) caption("and " + std::to_string(count - first - kRows) + " more");
  return taken >= 0 && offers[taken].take();
}

}  // namespace inkvis::ui
