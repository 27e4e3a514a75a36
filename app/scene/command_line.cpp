#include "scene/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "scene/settings.hpp"

namespace inkvis {
namespace {

std::string whole_path(const std::string& file) {
  return file.empty() || !is_path(file) ? file : std::filesystem::absolute(file).string();
}

/// Leaves out what was resolved but does not show, and spells out what a file would otherwise be given afresh.
Scene as_typed(Scene scene) {
  View& view = scene.view;
  const bool has_slices = view.shows_slices() || !view.slice.planes.empty();
  if (!view.slices) view.slice.layout = {};
  if (!view.clip) view.clip_point.reset();
  if (!has_slices) view.crosshair.reset();
  for (Layer& layer : scene.layers) {
    layer.input.label_names = whole_path(layer.input.label_names);
    layer.spare.clear();
    if (!has_slices && layer.look.mode != Mode::mip && layer.look.window_map != "colour") layer.look.window.reset();
    if (layer.look.mode != Mode::volume) layer.look.preset_range.reset();
    for (size_t i = 0; i < layer.surfaces.size() && !layer.has_labels(); ++i)
      layer.surfaces[i].colour = layer.colour_of(i);
    if (layer.look.atoms) layer.surfaces[0].opacity = layer.opacity_of(0);
  }
  return scene;
}

}  // namespace

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || contains("+,-./:=@_%", {&c, 1});
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::vector<std::string> scene_arguments(const Scene& scene) {
  const Scene typed = as_typed(scene);
  Scene usual;
  setting_named("style").set(usual, setting_named("style").get(typed));
  const bool has_time = std::ranges::any_of(typed.layers, [](const Layer& one) { return one.input.load.time != 0; });
  std::vector<std::string> words;
  for (size_t layer = 0; layer < typed.layers.size(); ++layer) {
    const std::string& file = typed.layers[layer].input.file;
    words.push_back((layer > 0 ? "--layer=" : "") + whole_path(file));
    usual.first().look.atoms = contains(lowered(std::filesystem::path(file).filename().string()), ".cub");
    for (const Setting& setting : settings()) {
      const std::string name(setting.name), text = setting.get(typed, layer);
      const bool is_usual = text == setting.get(name == "style" ? Scene{} : usual) && !(name == "time" && has_time);
      if (is_usual || (layer > 0 && setting.scope == Setting::Scope::view)) continue;
      words.push_back(setting.kind != Setting::Kind::flag ? fmt::format("--{}={}", name, text)
                      : text == "true"                    ? "--" + name
                                                          : "--no-" + name);
    }
  }
  return words;
}

}  // namespace inkvis
