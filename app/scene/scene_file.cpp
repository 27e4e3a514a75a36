#include "scene/scene_file.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "output/json.hpp"
#include "output/output_file.hpp"
#include "scene/dataset.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVersionKey = "inkvis_scene";
constexpr uintmax_t kMaxBytes = 1 << 20;

Json stored(const Setting& setting, const std::string& text) {
  if (text.empty()) return nullptr;
  switch (setting.kind) {
    case Setting::Kind::flag:
    case Setting::Kind::integer:
    case Setting::Kind::number: return Json::parse(text);
    case Setting::Kind::list: return split(text, ',');
    default: return text;
  }
}

std::string scalar_text(const Json& value) {
  if (value.is_structured()) throw UsageError("expected text, a number, true or false, or a list of them");
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

std::string text_of(const Json& value) {
  if (!value.is_array()) return scalar_text(value);
  std::vector<std::string> parts;
  for (const Json& part : value) parts.push_back(scalar_text(part));
  return join(parts, ",");
}

/// With links resolved, since ".." from a linked folder leads to its real parent.
fs::path folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)).parent_path(); }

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
  if (!json.contains("file") || !json["file"].is_string()) throw Error("the scene names no volume; add a \"file\"");
  const std::string file = json["file"];
  scene.source.file = is_builtin(file) ? file : (folder_of(path) / file).lexically_normal().string();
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
    std::ifstream in(path);
    if (!in) throw Error(fmt::format("{}; check the name", std::strerror(errno)));
    if (fs::file_size(path) > kMaxBytes) throw Error("this is too large to be an inkvis scene");
    return scene_from(Json::parse(in), path);
  } catch (const Json::parse_error& error) {
    throw Error(
        fmt::format("{}: the JSON is broken or cut short at byte {}; save the scene again", path.string(), error.byte));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

void write_scene(const Scene& scene, const fs::path& path) {
  const std::string& file = scene.source.file;
  const fs::path volume = fs::absolute(file);
  const fs::path relative =
      (fs::weakly_canonical(volume.parent_path()) / volume.filename()).lexically_proximate(folder_of(path));
  Json json{{kVersionKey, kSceneVersion}, {"file", is_builtin(file) ? file : relative.string()}};
  // Defaults are written too, so that the picture outlives any change to them.
  for (const Setting& setting : settings()) json[std::string(setting.name)] = stored(setting, setting.get(scene));
  write_text_file(path, json_text(json));
}

}  // namespace inkvis
