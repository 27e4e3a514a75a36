// The whole interactive program, on any screen.
#pragma once

#include "scene/scene.hpp"
#include "session/machine.hpp"
#include "ui/screen.hpp"

namespace inkvis::ui {

/// Returns when the user quits. `scene_file` is where `scene` came from, if anywhere.
void run_application(Screen& screen, const std::optional<Scene>& scene, const std::string& scene_file,
                     const MachineOptions& machine);

/// Saves a scene that would be lost: at `wanted` if that is given, or else as `name` in the state folder, or else here.
/// Returns the end of a message, which says what became of it.
std::string keep_scene(const Scene& scene, const std::string& name, const std::string& wanted = {});

}  // namespace inkvis::ui
