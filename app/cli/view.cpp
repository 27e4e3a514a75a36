// No subcommand: the window or, with no display, a picture of what it would show.
#include "cli/terminal.hpp"
#include "ui/window.hpp"

namespace inkvis {

void run_view(const Invocation& invocation) {
  try {
    const bool sized = invocation.size_given;
    run_window(invocation.scene, invocation.scene_file, invocation.machine, sized ? invocation.figure.width : 0,
               sized ? invocation.figure.height : 0);
  } catch (const NoDisplay&) {
    Invocation picture = invocation;
    int number = 1;
    do {
      picture.output = std::filesystem::absolute("inkvis-" + std::to_string(number++) + ".png");
    } while (std::filesystem::exists(picture.output));
    note("there is no display, so the scene is rendered to a file");
    run_render(picture);
  }
}

}  // namespace inkvis
