// Layers that each show one channel of a file, under its name and in its colour.
#pragma once

#include "scene/scene.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// `wanted` is "all", or numbers between commas. Colours that were listed for the layer's surfaces go to the channels
/// in turn. Throws Error for a channel that the file lacks.
std::vector<Layer> layers_of_channels(const Layer& layer, const std::string& wanted, std::vector<Channel> channels);

/// Sets a layer's component. A layer that was called after its channel is called after the new one, or after its file.
void choose_channel(Scene& scene, size_t layer, const std::vector<Channel>& channels, std::optional<int> number);

}  // namespace inkvis
