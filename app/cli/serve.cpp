// inkvis serve: the window's controls, in a browser.
#include <fmt/chrono.h>
#include <pwd.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <filesystem>

#include "cli/terminal.hpp"
#include "scene/command_line.hpp"

#if INKVIS_WITH_SERVE
#include "serve/browser.hpp"
#include "ui/application.hpp"

namespace inkvis {
namespace {

void announce(int port, const std::string& token) {
  char host[HOST_NAME_MAX + 1] = {};
  gethostname(host, HOST_NAME_MAX);
  const passwd* user = getpwuid(getuid());
  note(fmt::format("from another machine, first run this there: ssh -N -L {0}:127.0.0.1:{0} {1}", port,
                   shell_word(user != nullptr ? fmt::format("{}@{}", user->pw_name, host) : host)));
  note("open the address in a browser. Ctrl-C ends the session, and keeps its scene");
  print(fmt::format("http://127.0.0.1:{}/?token={}\n", port, token));
}

std::string name_for_scene() {
  return fmt::format("served-{:%Y%m%d-%H%M%S}-{}.json", fmt::gmtime(std::time(nullptr)), getpid());
}

}  // namespace

void run_serve(const Invocation& invocation) {
  // Any other fault of a file is shown in the page, which may have a remedy for it.
  if (const std::string& file = invocation.scene.first().input.file;
      invocation.scene_file.empty() && is_path(file) && !std::filesystem::exists(file))
    throw Error(file + ": there is no such file or folder on this machine; check the name");
  std::signal(SIGPIPE, SIG_IGN);  // Ctrl-C also ends a `tee` that our notes go to.
  check_output(invocation.save_scene, {".json"});
  check_clashes({}, invocation, files_named_in(invocation.scene));
  serve::run_in_browser(
      invocation.scene_to_show(), invocation.scene_file, invocation.machine,
      {invocation.port, std::getenv("INKVIS_ENDS_WITH_STDIN") != nullptr, announce,
       [&](const Scene& scene) { note(ui::keep_scene(scene, name_for_scene(), invocation.save_scene)); }, note});
}

}  // namespace inkvis
#else
void inkvis::run_serve(const Invocation& /*invocation*/) {
  throw Error("this build cannot serve; install Boost, libturbojpeg and what the window needs, and build again");
}
#endif
