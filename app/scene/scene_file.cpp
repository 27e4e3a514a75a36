#include "scene/scene_file.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "base/json.hpp"
#include "base/output_file.hpp"
#include "scene/layers.hpp"
#include "scene/settings.hpp"
#include "scene/stored_grids.hpp"

namespace inkvis {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVersionKey = "inkvis_scene";
/// Holds the layers after the first, whose own keys are at the top.
constexpr const char* kLayersKey = "layers";
/// The one setting that is a path.
constexpr const char* kNamesKey = "label-names";
/// These hold Layer::frame and LoadOptions::image, which are no settings.
constexpr const char *kFrameKey = "frame", *kImageKey = "image-grid";
/// A list of 100,000 hidden labels may take 2 MiB.
constexpr uintmax_t kMaxBytes = 8 << 20;
/// The second counts keys, lists and objects together.
constexpr int kMaxDepth = 16, kMaxEntries = 4096;

/// Stops at the limits while parsing, since a deep or wide document is slow even to hold.
Json parse_within_limits(std::istream& in) {
  int entries = 0;
  return parse_json(in, [&](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    if (depth > kMaxDepth)
      throw Error(fmt::format("it is nested more than {} deep, which no scene is; save the scene again", kMaxDepth));
    using Event = Json::parse_event_t;
    if ((event == Event::key || event == Event::array_start || event == Event::object_start) && ++entries > kMaxEntries)
      throw Error(fmt::format("it has over {} keys and lists, which no scene has; save the scene again", kMaxEntries));
    return true;
  });
}

/// JSON's strings hold only UTF-8, so any other name is stored as the list of its bytes.
Json stored_name(const std::string& name) {
  try {
    json_line(name);
    return name;
  } catch (const Json::type_error&) {
    return std::vector<uint8_t>(name.begin(), name.end());
  }
}

std::string name_from(const Json& stored) {
  if (stored.is_string()) return stored;
  const auto is_byte = [](const Json& entry) { return entry.is_number_unsigned() && entry > 0 && entry < 256; };
  if (!stored.is_array() || stored.empty() || !std::all_of(stored.begin(), stored.end(), is_byte))
    throw Error("the scene names no volume; add a \"file\"");
  const std::vector<uint8_t> bytes = stored;
  return {bytes.begin(), bytes.end()};
}

Json stored(const Setting& setting, const std::string& text) {
  if (text.empty()) return nullptr;
  switch (setting.kind) {
    case Setting::Kind::flag:
    case Setting::Kind::integer:
    case Setting::Kind::number: {
      std::istringstream in(text);
      return parse_json(in);
    }
    case Setting::Kind::list: return split(text, ',');
    default: return text;
  }
}

std::string scalar_text(const Json& value) {
  if (value.is_structured()) throw UsageError("expected text, a number, true or false, or a list of them");
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : json_line(value);
}

std::string text_of(const Json& value) {
  if (!value.is_array()) return scalar_text(value);
  std::vector<std::string> parts;
  for (const Json& part : value) parts.push_back(scalar_text(part));
  return join(parts, ",");
}

/// With links resolved, since ".." from a linked folder leads to its real parent.
fs::path folder_of(const fs::path& file) { return destination_of(file).parent_path(); }

/// A file that the scene at `path` names.
std::string usable(const std::string& file, const fs::path& path) {
  return !is_path(file) ? file : (folder_of(path) / file).lexically_normal().string();
}

/// One who writes a scene by hand may refer to a layer by its file.
void respell_files(Scene& scene, const fs::path& path) {
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    for (std::string* word : {&scene.layers[i].input.colour_by, &scene.layers[i].mean_of}) {
      const std::vector<size_t> meant = layers_meant(scene, *word, usable(*word, path), i);
      if (meant.size() == 1 && *word != "none" && !layer_named(scene, *word, i)) *word = word_for(scene, meant[0], i);
    }
  }
}

/// The first layer's object has the view's settings too.
void read_layer(const Json& json, const fs::path& path, Scene& scene, size_t layer) {
  if (!json.is_object()) throw Error("it is not an object of settings; correct or remove it");
  for (const auto& [key, value] : json.items()) {
    const Setting* setting = find_setting(key);
    const bool is_of_scene =
        key == kVersionKey || key == kLayersKey || (setting != nullptr && setting->scope == Setting::Scope::view);
    if (is_of_scene && layer > 0)
      throw Error(fmt::format("'{}' is not a setting of one layer; move it to the top", key));
    if (!is_of_scene && !is_one_of(key, {"file", kFrameKey, kImageKey}) && setting == nullptr)
      throw Error(fmt::format("'{}' is not a setting; correct or remove it", key));
  }
  scene.layers[layer].input.file = usable(name_from(json.value("file", Json())), path);
  scene.layers[layer].frame = frame_from(json.value(kFrameKey, Json()));
  std::optional<ImageGrid>& image = scene.layers[layer].input.load.image = grid_from(json.value(kImageKey, Json()));
  if (image && json[kImageKey].contains("file")) image->file = usable(name_from(json[kImageKey]["file"]), path);
  for (const Setting& setting : settings()) {
    const auto found = json.find(setting.name);
    if (found == json.end()) continue;
    try {
      const bool is_path = setting.name == kNamesKey && !text_of(*found).empty();
      setting.set(scene, is_path ? usable(name_from(*found), path) : text_of(*found), layer);
    } catch (const UsageError& error) {
      throw Error(fmt::format("\"{}\": {}", setting.name, error.what()));
    }
  }
}

void write_layer(Json& json, const fs::path& path, const Scene& scene, size_t layer, int version) {
  const auto stored_path = [&](const std::string& file) {
    if (!is_path(file)) return stored_name(file);
    const fs::path whole = fs::absolute(file);
    const fs::path relative =
        (fs::weakly_canonical(whole.parent_path()) / whole.filename()).lexically_proximate(folder_of(path));
    return stored_name(relative.string());
  };
  json["file"] = stored_path(scene.layers[layer].input.file);
  if (const WorldFrame& frame = scene.layers[layer].frame; version >= 2 && frame != WorldFrame{})
    json[kFrameKey] = stored_frame(frame);
  if (const std::optional<ImageGrid>& image = scene.layers[layer].input.load.image) {
    json[kImageKey] = stored_grid(*image);
    if (!image->file.empty()) json[kImageKey]["file"] = stored_path(image->file);
  }
  // Defaults are written too, so that the picture outlives any change to them.
  for (const Setting& setting : settings()) {
    if (setting.version > version || (layer > 0 && setting.scope == Setting::Scope::view)) continue;
    const std::string text = setting.get(scene, layer);
    json[std::string(setting.name)] =
        setting.name == kNamesKey && !text.empty() ? stored_path(text) : stored(setting, text);
  }
}

int version_needed(Scene scene) {
  // It is set for every time series, but shows only in that mode.
  if (Look& look = scene.first().look; look.mode != Mode::volume) look.preset_range.reset();
  const bool has_new_preset = is_one_of(scene.first().look.preset, {"ct-vessels", "ct-lung", "fluorescence"});
  int version = scene.layers.size() > 1 || has_new_preset || scene.first().input.load.image ? 2 : 1;
  for (const Setting& setting : settings()) {
    if (setting.get(scene) != setting.get(Scene{})) version = std::max(version, setting.version);
  }
  return version;
}

Scene scene_from(const Json& json, const fs::path& path) {
  if (json.contains("zarr_format")) throw Error("this is the metadata of a Zarr store; open the folder that it is in");
  if (!json.is_object() || !json.contains(kVersionKey) || !json[kVersionKey].is_number_integer()) {
    throw Error("this is not an inkvis scene; open a volume, or a scene saved by inkvis");
  }
  if (const int64_t version = json[kVersionKey]; version > kSceneVersion) {
    throw Error(fmt::format("the scene has format version {}, but this inkvis reads up to {}; update inkvis", version,
                            kSceneVersion));
  }
  const Json further = json.value(kLayersKey, Json::array());
  if (!further.is_array() || further.size() >= kMaxLayers)
    throw Error(
        fmt::format("\"{}\" is not a list of at most {} further layers; correct it", kLayersKey, kMaxLayers - 1));
  Scene scene;
  read_layer(json, path, scene, 0);
  for (const Json& entry : further) {
    scene.layers.emplace_back();
    try {
      read_layer(entry, path, scene, scene.layers.size() - 1);
    } catch (const Error& error) {
      throw Error(fmt::format("in layer {}, {}", scene.layers.size(), error.what()));
    }
  }
  respell_files(scene, path);
  return scene;
}

}  // namespace

bool is_scene_file(const fs::path& path) { return lower_extension(path) == ".json"; }

Scene read_scene(const fs::path& path) {
  try {
    // Opening a pipe would wait for a writer.
    if (fs::exists(path) && !fs::is_regular_file(path))
      throw Error("this is not an ordinary file; save the scene to one and open that");
    std::ifstream in(path);
    if (!in) throw Error(fmt::format("{}; check the name", std::strerror(errno)));
    if (fs::file_size(path) > kMaxBytes)
      throw Error("it is over " + describe_bytes(kMaxBytes) +
                  ", which no scene is; open a volume, or a scene saved by inkvis");
    return scene_from(parse_within_limits(in), path);
  } catch (const Json::parse_error& error) {
    throw Error(
        fmt::format("{}: the JSON is broken or cut short at byte {}; save the scene again", path.string(), error.byte));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

std::string scene_text(const Scene& scene, const fs::path& path) {
  const int version = version_needed(scene);
  Json json{{kVersionKey, version}};
  write_layer(json, path, scene, 0, version);
  for (size_t layer = 1; layer < scene.layers.size(); ++layer)
    write_layer(json[kLayersKey].emplace_back(), path, scene, layer, version);
  std::string text = json_text(json);
  if (text.size() > kMaxBytes) {
    throw Error(
        fmt::format("{}: its lists of labels would take it over {}, the limit for a scene; hide or colour fewer",
                    path.string(), describe_bytes(kMaxBytes)));
  }
  return text;
}

void write_scene(const Scene& scene, const fs::path& path) { write_text_file(path, scene_text(scene, path)); }

}  // namespace inkvis
