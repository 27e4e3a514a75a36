// Scenes as JSON files. docs/scenes.md describes the format.
#pragma once

#include <filesystem>

#include "scene/scene.hpp"

namespace inkvis {

inline constexpr int kSceneVersion = 1;

bool is_scene_file(const std::filesystem::path& path);

/// The volume's path comes back usable from the current folder, whether or not anything is there. Throws Error.
Scene read_scene(const std::filesystem::path& path);

void write_scene(const Scene& scene, const std::filesystem::path& path);

}  // namespace inkvis
