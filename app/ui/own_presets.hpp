// The transfer functions that the user has saved, in a file beside the preferences that all windows share.
#pragma once

#include <map>

#include "scene/scene.hpp"

namespace inkvis::ui {

using OwnPresets = std::map<std::string, std::vector<TransferPoint>>;

std::string presets_path();
/// Throws Error for a damaged file.
OwnPresets read_own_presets();
/// For that file.
std::string own_presets_text(const OwnPresets& presets);
/// The name of the one that has these points, or nothing.
std::string own_preset_with(const OwnPresets& presets, const std::vector<TransferPoint>& points);

}  // namespace inkvis::ui
