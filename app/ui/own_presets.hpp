// The transfer functions that the user has saved, in a file beside the preferences that all windows share.
#pragma once

#include <map>

#include "scene/scene.hpp"

namespace inkvis::ui {

using OwnPresets = std::map<std::string, std::vector<TransferPoint>>;

/// Both throw Error for a damaged file, and leave it as it is.
OwnPresets read_own_presets();
/// No points remove it.
void save_own_preset(const std::string& name, const std::vector<TransferPoint>& points);

}  // namespace inkvis::ui
