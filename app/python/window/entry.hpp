// In the package, the window is a library of its own, so that all else runs on a machine without X11.
#pragma once

#include "desktop/window.hpp"

/// Calls the window's own `run_window`.
extern "C" void inkvis_run_window(const std::optional<inkvis::Scene>& scene, const std::string& scene_file,
                                  const inkvis::MachineOptions& machine, int width, int height);
