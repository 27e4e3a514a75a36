#include "ui/own_presets.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/json.hpp"
#include "scene/settings.hpp"
#include "ui/preferences.hpp"

namespace inkvis::ui {

std::string presets_path() { return state_folder() + "/presets.json"; }

OwnPresets read_own_presets() try {
  OwnPresets presets;
  if (!std::filesystem::exists(presets_path())) return presets;
  std::ifstream in(presets_path());
  for (const auto& [name, text] : parse_json(in).get<std::map<std::string, std::string>>()) {
    Scene scene;
    setting_named("transfer").set(scene, text);
    if (!text.empty()) presets[name] = scene.first().look.transfer;
  }
  return presets;
} catch (const std::exception&) {
  throw Error(presets_path() + ": it is not a list of names with their transfer functions; mend it, or remove it");
}

std::string own_presets_text(const OwnPresets& presets) {
  Json json = Json::object();
  for (const auto& [name, points] : presets)
    json[name] = setting_named("transfer").get({{{.look = {.transfer = points}}}});
  return json_text(json);
}

std::string own_preset_with(const OwnPresets& presets, const std::vector<TransferPoint>& points) {
  const auto found = std::ranges::find(presets, points, &OwnPresets::value_type::second);
  return found != presets.end() ? found->first : "";
}

}  // namespace inkvis::ui
