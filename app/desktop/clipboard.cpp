#include "desktop/clipboard.hpp"

#include <csignal>
#include <cstdio>

#include "inkvis/core/error.hpp"

namespace inkvis {

void copy_png(const std::string& bytes, bool on_wayland) {
  // Writing to a program that is not there must fail, and not end ours.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  // NOLINTNEXTLINE(bugprone-command-processor): neither command has any of the user's text.
  FILE* pipe = popen(on_wayland ? "wl-copy --type image/png >/dev/null 2>&1"
                                : "xclip -selection clipboard -target image/png >/dev/null 2>&1",
                     "we");
  const bool is_written = pipe != nullptr && fwrite(bytes.data(), 1, bytes.size(), pipe) == bytes.size();
  if (pipe == nullptr || pclose(pipe) != 0 || !is_written)
    throw Error(std::string("The picture could not be copied, since ") + (on_wayland ? "wl-copy" : "xclip") +
                " is missing or failed; install the package " + (on_wayland ? "wl-clipboard" : "xclip") +
                ", or save the picture.");
}

}  // namespace inkvis
