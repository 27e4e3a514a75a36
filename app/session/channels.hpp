// Layers that each show one channel of a file, under its name and in its colour.
#pragma once

#include "scene/scene.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// Those of a file, or the steps of a plain array that `channels_first` would take for channels.
std::vector<Channel> channels_offered(const VolumeInfo& info);

/// `wanted` is "all", or numbers between commas. Colours that were listed for the layer's surfaces go to the channels
/// in turn. Throws Error for a channel that the file lacks.
std::vector<Layer> layers_of_channels(const Layer& layer, const std::string& wanted, const VolumeInfo& info);

/// Puts its file's name before a channel's if a layer has that already, other than the one at `place`.
void keep_name_apart(Layer& channel, const Scene& scene, size_t place);

/// Replaces a layer of a session's scene with one for each of its channels. The first keeps its id, and the others
/// take theirs from `next_id`.
void split_into_channels(Scene& scene, size_t layer, const VolumeInfo& info, uint64_t& next_id);

/// Sets a layer's component. A layer that was called after its channel is called after the new one, or after its file.
void choose_channel(Scene& scene, size_t layer, const std::vector<Channel>& channels, std::optional<int> number);

}  // namespace inkvis
