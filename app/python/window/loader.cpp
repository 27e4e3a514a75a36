// Stands in for the window in the package's main library, and loads it when it is asked for.
#include <dlfcn.h>

#include "cli/terminal.hpp"
#include "python/window/entry.hpp"

void inkvis::run_window(const std::optional<Scene>& scene, const std::string& scene_file, const MachineOptions& machine,
                        int width, int height) {
  void* library = dlopen("$ORIGIN/libinkvis_window.so", RTLD_NOW);
  if (library == nullptr) {
    note(std::string("the window cannot be loaded: ") + dlerror());
    throw NoDisplay();
  }
  reinterpret_cast<decltype(&inkvis_run_window)>(dlsym(library, "inkvis_run_window"))(scene, scene_file, machine, width,
                                                                                      height);
}
