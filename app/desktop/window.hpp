// The window.
#pragma once

#include "scene/scene.hpp"
#include "session/machine.hpp"

namespace inkvis {

class NoDisplay : public Error {
 public:
  NoDisplay() : Error("there is no display") {}
};

/// Returns when it is closed. `scene_file` is where `scene` came from, if anywhere. A size of zero suits the screen.
void run_window(const std::optional<Scene>& scene, const std::string& scene_file, const MachineOptions& machine,
                int width, int height);

}  // namespace inkvis
