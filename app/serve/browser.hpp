// The application with no display, shown in a browser.
#pragma once

#include <functional>

#include "scene/scene.hpp"
#include "session/machine.hpp"

namespace inkvis::serve {

struct Options {
  /// 0 picks a free one.
  int port = 0;
  /// For a program that starts this one: it ends, and keeps no scene, when its standard input has anything or is
  /// closed.
  bool ends_with_stdin = false;
  /// Called once the address answers, with the port and the token.
  std::function<void(int, const std::string&)> announce;
  /// Called when the end is asked for, before any file that is being written is waited for. It must not throw.
  std::function<void(const Scene&)> keep_scene;
  /// For the terminal, since the page may have gone.
  std::function<void(std::string_view)> note;
};

/// Returns when the user quits, or a signal asks it to. The first three are as for ui::run_application.
void run_in_browser(const std::optional<Scene>& scene, const std::string& scene_file, const MachineOptions& machine,
                    const Options& options);

}  // namespace inkvis::serve
