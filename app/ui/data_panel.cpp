// Which of a file's series, arrays and components is shown, and what is done to it on loading.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/layers.hpp"
#include "scene/value_text.hpp"
#include "session/channels.hpp"
#include "ui/panels.hpp"

namespace inkvis::ui {
namespace {

/// Those that labels have too.
void reading_settings(Layer& layer, const VolumeInfo& info) {
  setting(layer, "unit");
  if (!is_builtin(layer.input.file)) setting(layer, "bin");
  if (is_path(layer.input.file) && !contains(info.format, "Zarr")) setting(layer, "sequence");
  if (info.geometry.space != Space::none) setting(layer, "space");
}

}  // namespace

bool data_panel(Scene& scene, size_t number, const VolumeInfo& info) {
  Layer& layer = scene.layers[number];
  LoadOptions& load = layer.input.load;
  const auto pick = [](const char* title, const std::vector<std::string>& names, int chosen) {
    label(title);
    return combo(title, names, chosen) ? chosen : -1;
  };
  std::vector<std::string> arrays;
  arrays.reserve(info.arrays.size());
  for (const ArrayInfo& one : info.arrays) arrays.push_back(one.name);
  bool wants_series = false;
  if (info.series.size() > 1) {
    label("Series");
    wants_series = button(fmt::format("{} of {}: choose…###Series", info.chosen_series + 1, info.series.size()).c_str(),
                          {-FLT_MIN, 0});
    tooltip(info.series[info.chosen_series].description);
  }
  if (const int chosen = arrays.size() > 1 ? pick("Array", arrays, info.array) : -1; chosen >= 0) {
    if (chosen != info.array) choose_channel(scene, number, info.channels, std::nullopt);
    load.array = arrays[chosen];
    layer.input.derive = Derived::none;
  }
  if (!info.resolutions.empty()) {
    std::vector<std::string> levels{"finest that fits"};
    for (const Resolution& one : info.resolutions)
      levels.push_back(fmt::format("{}: {}", levels.size() - 1, to_text(one.extent)));
    if (const int chosen =
            pick("Resolution", levels, std::min(load.resolution.value_or(-1) + 1, static_cast<int>(levels.size()) - 1));
        chosen >= 0) {
      load.resolution = chosen == 0 ? std::nullopt : std::optional(chosen - 1);
      load.crop.reset();
    }
  }
  if (load.resample) setting(layer, "resample");
  if (info.arrays[info.array].components > 1) {
    std::vector<std::string> components{"default"};
    for (int i = 0; i < info.arrays[info.array].components; ++i) components.push_back(std::to_string(i));
    const int chosen =
        pick("Component", components,
             load.component.value_or(-1) + 1 < std::ssize(components) ? load.component.value_or(-1) + 1 : 0);
    if (chosen >= 0)
      choose_channel(scene, number, info.channels, chosen == 0 ? std::nullopt : std::optional(chosen - 1));
  }
  if (layer.has_labels()) {
    settings(layer, {"labels", "label-names", "spacing"});
    reading_settings(layer, info);
    if (button("Show as values")) layer.set_labels("");
    return wants_series;
  }
  if (std::ranges::find(info.arrays, 3, &ArrayInfo::components) != info.arrays.end() && setting(layer, "derive")) {
    if (info.arrays[info.array].components != 3) load.array.clear();
  }

  std::vector<std::string> colours{"none"};
  if (arrays.size() > 1 || info.arrays[0].components > 1) colours.insert(colours.end(), arrays.begin(), arrays.end());
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (i != number && !scene.layers[i].has_labels()) colours.push_back(word_for(scene, i, number));
  }
  const auto current =
      std::ranges::find(colours, layer.input.colour_by.empty() ? "none" : layer.input.colour_by) - colours.begin();
  if (current == std::ssize(colours)) colours.push_back(layer.input.colour_by);
  if (const int chosen = colours.size() > 1 ? pick("Colour by", colours, static_cast<int>(current)) : -1; chosen >= 0) {
    layer.input.colour_by = chosen == 0 ? "" : colours[chosen];
  }
  if (!layer.input.colour_by.empty()) settings(layer, {"colour-map", "colour-range"});
  setting(layer, "denoise");
  if (const std::optional<Double3> before = load.spacing; setting(layer, "spacing"))
    share_spacing(scene, number, before);
  reading_settings(layer, info);
  if (colours_another(scene, number)) return wants_series;
  if (button("Show as labels")) layer.set_labels("all");
  tooltip("Take the samples for whole numbers that each stand for a label (--labels all)");
  return wants_series;
}

}  // namespace inkvis::ui
