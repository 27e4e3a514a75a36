// Scenes as JSON files. docs/scenes.md describes the format.
#pragma once

#include <filesystem>

#include "scene/scene.hpp"

namespace inkvis {

/// The newest. A scene that has nothing new is written as version 1.
inline constexpr int kSceneVersion = 2;

bool is_scene_file(const std::filesystem::path& path);

/// Paths come back usable from the current folder, whether or not anything is there. Throws Error.
Scene read_scene(const std::filesystem::path& path);

void write_scene(const Scene& scene, const std::filesystem::path& path);
/// What that would write.
std::string scene_text(const Scene& scene, const std::filesystem::path& path);

}  // namespace inkvis
