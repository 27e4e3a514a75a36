#include "session/channels.hpp"

#include <algorithm>
#include <numeric>

#include "scene/layers.hpp"
#include "scene/value_text.hpp"
#include "session/defaults.hpp"
#include "volume/io/failures.hpp"

namespace inkvis {
namespace {

std::vector<int> chosen_channels(const std::string& wanted, int count) {
  std::vector<int> chosen(wanted == "all" ? count : 0);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (const std::string_view word : words_of(wanted == "all" ? "" : std::string_view(wanted), ",")) {
    chosen.push_back(parse<int>(word));
    if (chosen.back() < 0 || chosen.back() >= count)
      io::fail("it has no channel {}; ask for all, or for some from 0 to {}", chosen.back(), count - 1);
  }
  return chosen;
}

/// The file's own, unless it gives all the same one. Green and magenta can be told apart with any colour vision.
Srgb colour_of_channel(const std::vector<Channel>& channels, size_t number) {
  constexpr Float3 kPair[] = {{0, 1, 0}, {1, 0, 1}};
  constexpr Float3 kMany[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}};
  const bool are_alike =
      channels.size() > 1 && std::ranges::count(channels, channels[0].colour, &Channel::colour) == std::ssize(channels);
  if (const std::optional<Float3>& own = channels[number].colour; own && !are_alike && *own != Float3{}) return *own;
  return channels.size() <= 2 ? kPair[number] : kMany[number % std::size(kMany)];
}

/// No two have the same, so that each can be named as a layer.
std::string name_of_channel(const std::vector<Channel>& channels, size_t number) {
  const std::string& name = channels[number].name;
  if (name.empty()) return fmt::format("Channel {}", number);
  return std::ranges::count(channels, name, &Channel::name) > 1 ? fmt::format("{} (channel {})", name, number) : name;
}

}  // namespace

std::vector<Channel> channels_offered(const VolumeInfo& info) {
  if (info.steps_may_be_channels) return std::vector<Channel>(info.times.size());
  return info.channels.empty() ? std::vector<Channel>(1) : info.channels;
}

std::vector<Layer> layers_of_channels(const Layer& layer, const std::string& wanted, const VolumeInfo& info) {
  const std::vector<Channel> channels = channels_offered(info);
  std::vector<Surface> listed = layer.surfaces;
  listed.insert(listed.end(), layer.spare.begin(), layer.spare.end());
  std::vector<Layer> layers;
  for (const int number : chosen_channels(wanted, static_cast<int>(channels.size()))) {
    const size_t place = layers.size();
    Layer& own = layers.emplace_back(layer);
    own.input.load.component = number;
    own.input.load.magnitude = false;
    if (info.steps_may_be_channels) own.input.load.channels_first = true, own.input.load.time = 0;
    const std::string name = name_of_channel(channels, number);
    own.name = layer.name.empty() ? name : layer.name + " " + name;
    own.spare.clear();
    own.surfaces[0].colour =
        place < listed.size() && listed[place].colour ? *listed[place].colour : colour_of_channel(channels, number);
    own.look.blend = Blend::add;
    own.look.slice_outlines = own.look.slice_outlines && (own.look.shows_meshes() || own.look.mode == Mode::rays);
    if (own.look.window_map == Look{}.window_map) own.look.window_map = "colour";
  }
  return layers;
}

void keep_name_apart(Layer& channel, const Scene& scene, size_t place) {
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (i == place || scene.layers[i].name != channel.name) continue;
    channel.name = short_name(channel.input.file) + " " + channel.name;
    return;
  }
}

void split_into_channels(Scene& scene, size_t layer, const VolumeInfo& info, uint64_t& next_id) {
  Layer whole = scene.layers[layer];
  if (whole.look.mode != Mode::volume) whole.look.mode = Mode::mip;
  whole.surfaces = {{}};
  whole.spare.clear();
  forget_values(whole);
  std::vector<Layer> layers = layers_of_channels(whole, "all", info);
  for (Layer& own : layers) {
    if (&own != layers.data()) own.id = next_id++;
    keep_name_apart(own, scene, layer);
  }
  replace_layer(scene, layer, layers);
}

void choose_channel(Scene& scene, size_t layer, const std::vector<Channel>& channels, std::optional<int> number) {
  std::optional<int>& chosen = scene.layers[layer].input.load.component;
  const auto name_for = [&](std::optional<int> one) {
    return one && *one < std::ssize(channels) ? name_of_channel(channels, *one) : "";
  };
  const std::string name = scene.layers[layer].name, old = name_for(std::exchange(chosen, number));
  if (old.empty() || (name != old && !name.ends_with(" " + old))) return;
  Layer renamed = scene.layers[layer];
  renamed.name = name.substr(0, name.size() - old.size()) + name_for(number);
  if (number) keep_name_apart(renamed, scene, layer);
  rename_layer(scene, layer, renamed.name);
}

}  // namespace inkvis
