#include "render/video.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "inkvis/core/error.hpp"

namespace inkvis {

Video::Video(const std::filesystem::path& path, int width, int height, int per_second)
    : name_(path.string()), file_(path) {
  const std::string extension = lower_extension(path);
  std::vector<std::string> words{"ffmpeg",
                                 "-loglevel",
                                 "error",
                                 "-y",
                                 "-f",
                                 "rawvideo",
                                 "-pixel_format",
                                 "rgba",
                                 "-video_size",
                                 fmt::format("{}x{}", width, height),
                                 "-framerate",
                                 std::to_string(per_second),
                                 "-i",
                                 "-"};
  // Players want even sides and this pixel format.
  if (extension != ".gif")
    words.insert(words.end(), {"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-crf", "18"});
  words.insert(words.end(), {"-f", extension == ".mkv" ? "matroska" : extension.substr(1), "file:/proc/self/fd/1"});
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw Error(name_ + ": cannot start ffmpeg; write .png frames instead");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, file_.descriptor(), STDOUT_FILENO);
  const int status = posix_spawnp(&child_, "ffmpeg", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  input_ = ends[1];
  if (status != 0) {
    close(input_);
    throw Error(name_ + ": videos need ffmpeg, which was not found; install it, or write .png frames");
  }
}

Video::~Video() {
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  wait();
}

void Video::write(const Image& image) const {
  std::string_view bytes(reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(uint32_t));
  while (!bytes.empty()) {
    const ssize_t sent = send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail();
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void Video::finish() {
  if (wait() != 0) fail();
  file_.commit();
}

int Video::wait() {
  close(input_);
  int status = -1;
  waitpid(std::exchange(child_, 0), &status, 0);
  return status;
}

void Video::fail() const { throw Error(name_ + ": ffmpeg failed; check the free space, or write .png frames"); }

}  // namespace inkvis
