// No subcommand: the window or, where there can be none, a picture of what it would show.
#include <sysexits.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/terminal.hpp"

#if INKVIS_WITH_WINDOW
#include "desktop/window.hpp"
#endif

namespace inkvis {
namespace {

void render_instead(Invocation invocation, const std::string& reason) {
  // Python's `show` draws its own picture, and wants no file left behind.
  if (std::getenv("INKVIS_WINDOW_ONLY") != nullptr) _exit(EX_UNAVAILABLE);
  int number = 1;
  do {
    invocation.output = std::filesystem::absolute("inkvis-" + std::to_string(number++) + ".png");
  } while (std::filesystem::exists(invocation.output));
  if (INKVIS_WITH_RENDER != 0) note(reason + ", so the scene is rendered to a file");
  run_render(invocation);
}

}  // namespace

void run_view(const Invocation& invocation) {
#if INKVIS_WITH_WINDOW
  try {
    const bool sized = invocation.size_given;
    run_window(invocation.scene_to_show(), invocation.scene_file, invocation.machine,
               sized ? invocation.figure.width : 0, sized ? invocation.figure.height : 0);
  } catch (const NoDisplay& error) {
    render_instead(invocation, error.what());
  }
#else
  render_instead(invocation, "this build lacks OpenGL, GLFW or Dear ImGui");
#endif
}

}  // namespace inkvis
