#include "python/window/entry.hpp"

void inkvis_run_window(const std::optional<inkvis::Scene>& scene, const std::string& scene_file,
                       const inkvis::MachineOptions& machine, int width, int height) {
  inkvis::run_window(scene, scene_file, machine, width, height);
}
