#include "ui/own_presets.hpp"

#include <fstream>

#include "base/json.hpp"
#include "base/output_file.hpp"
#include "scene/settings.hpp"
#include "ui/preferences.hpp"

namespace inkvis::ui {
namespace {

std::string presets_path() { return state_folder() + "/presets.json"; }

}  // namespace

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

void save_own_preset(const std::string& name, const std::vector<TransferPoint>& points) {
  OwnPresets presets = read_own_presets();
  presets[name] = points;
  Json json = Json::object();
  for (const auto& [key, own] : presets) {
    if (!own.empty()) json[key] = setting_named("transfer").get({{{.look = {.transfer = own}}}});
  }
  write_text_file(presets_path(), json_text(json));
}

}  // namespace inkvis::ui
