// The whole interactive program, on any screen.
#pragma once

#include "scene/scene.hpp"
#include "session/machine.hpp"
#include "ui/screen.hpp"

namespace inkvis::ui {

/// Returns when the user quits. `scene_file` is where `scene` came from, if anywhere.
void run_application(Screen& screen, const std::optional<Scene>& scene, const std::string& scene_file,
                     const MachineOptions& machine);

}  // namespace inkvis::ui
