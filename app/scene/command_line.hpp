// The command that gives a scene's picture.
#pragma once

#include "scene/scene.hpp"

namespace inkvis {

/// As one word of a POSIX shell.
std::string shell_word(std::string_view text);

/// The files and flags of a scene that has its defaults resolved, each a word for `inkvis render`.
std::vector<std::string> scene_arguments(const Scene& scene);

}  // namespace inkvis
