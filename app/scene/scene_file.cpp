#include "scene/scene_file.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "base/json.hpp"
#include "base/output_file.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVersionKey = "inkvis_scene";
constexpr uintmax_t kMaxBytes = 1 << 20;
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

Scene scene_from(const Json& json, const fs::path& path) {
  if (!json.is_object() || !json.contains(kVersionKey) || !json[kVersionKey].is_number_integer()) {
    throw Error("this is not an inkvis scene; open a volume, or a scene saved by inkvis");
  }
  if (const int64_t version = json[kVersionKey]; version > kSceneVersion) {
    throw Error(fmt::format("the scene has format version {}, but this inkvis reads up to {}; update inkvis", version,
                            kSceneVersion));
  }
  for (const auto& [key, value] : json.items()) {
    if (key != kVersionKey && key != "file" && find_setting(key) == nullptr) {
      throw Error(fmt::format("'{}' is not a setting; correct or remove it", key));
    }
  }
  Scene scene;
  const std::string file = name_from(json.value("file", Json()));
  scene.first().input.file = is_builtin(file) ? file : (folder_of(path) / file).lexically_normal().string();
  for (const Setting& setting : settings()) {
    try {
      if (const auto found = json.find(setting.name); found != json.end()) setting.set(scene, text_of(*found));
    } catch (const UsageError& error) {
      throw Error(fmt::format("\"{}\": {}", setting.name, error.what()));
    }
  }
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

void write_scene(const Scene& scene, const fs::path& path) {
  const std::string& file = scene.first().input.file;
  const fs::path volume = fs::absolute(file);
  const fs::path relative =
      (fs::weakly_canonical(volume.parent_path()) / volume.filename()).lexically_proximate(folder_of(path));
  Json json{{kVersionKey, kSceneVersion}, {"file", stored_name(is_builtin(file) ? file : relative.string())}};
  // Defaults are written too, so that the picture outlives any change to them.
  for (const Setting& setting : settings()) json[std::string(setting.name)] = stored(setting, setting.get(scene));
  // The first release knows no such keys, and can open any scene that does without them.
  for (const char* name : {"preset-range", "silhouettes", "solid-cut", "keep-largest", "drop-at", "drop-border",
                           "min-volume", "max-volume", "cavities", "tolerance", "colour-pieces"}) {
    if (const Setting& setting = *find_setting(name); setting.get(scene) == setting.get(Scene{})) json.erase(name);
  }
  write_text_file(path, json_text(json));
}

}  // namespace inkvis
