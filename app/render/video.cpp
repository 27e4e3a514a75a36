#include "render/video.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "base/text.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

std::vector<std::string> encoding_words(const std::string& extension, Float3 background) {
  // One palette for each frame, so that no frame has to wait for the later ones.
  if (extension == ".gif") return {"-vf", "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"};
  // Players want even sides and this pixel format, and guess the colour matrix from the size unless they are told.
  const Int3 bytes = (background * 255 + Float3{0.5F, 0.5F, 0.5F}).as<int>();
  const std::string filters =
      fmt::format("pad=ceil(iw/2)*2:ceil(ih/2)*2:color=0x{:02x}{:02x}{:02x},scale=out_color_matrix=bt709", bytes.x,
                  bytes.y, bytes.z);
  return {"-vf",          filters, "-pix_fmt",         "yuv420p", "-crf",       "18",
          "-colorspace",  "bt709", "-color_primaries", "bt709",   "-color_trc", "iec61966-2-1",
          "-color_range", "tv"};
}

}  // namespace

Video::Video(const std::filesystem::path& path, int width, int height, int per_second, Float3 background)
    : name_(path.string()), file_(path) {
  const std::string extension = lower_extension(path);
  std::vector<std::string> words{"ffmpeg", "-loglevel", "level+error", "-y", "-f", "rawvideo", "-pixel_format", "rgba"};
  words.insert(words.end(), {"-video_size", fmt::format("{}x{}", width, height), "-framerate",
                             std::to_string(per_second), "-i", "-"});
  for (std::string& word : encoding_words(extension, background)) words.push_back(std::move(word));
  words.insert(words.end(), {"-f", extension == ".mkv" ? "matroska" : extension.substr(1), "file:/proc/self/fd/1"});
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  int frames[2], log[2];
  const std::string cannot_start = name_ + ": cannot start ffmpeg; write .png frames instead";
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, frames) != 0) throw Error(cannot_start);
  // Neither end blocks: once the pipe is full, the later messages are lost, and the first is the one that counts.
  if (pipe2(log, O_CLOEXEC | O_NONBLOCK) != 0) {
    for (const int end : frames) close(end);
    throw Error(cannot_start);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, frames[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, file_.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log[1], STDERR_FILENO);
  // In a process group of its own it is spared Ctrl-C, after which `serve` finishes the movie. It ends with its input.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int status = posix_spawnp(&child_, "ffmpeg", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int end : {frames[0], log[1]}) close(end);
  input_ = frames[1];
  log_ = log[0];
  if (status != 0) {
    for (const int end : {input_, log_}) close(end);
    throw Error(name_ + ": videos need ffmpeg, which was not found; install it, or write .png frames");
  }
}

Video::~Video() {
  if (child_ != 0) {
    kill(child_, SIGKILL);
    wait();
  }
  close(log_);
}

void Video::write(const Image& image) {
  std::string_view bytes(reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(uint32_t));
  while (!bytes.empty()) {
    const ssize_t sent = send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      wait();
      fail(first_error());
    }
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void Video::finish() {
  // Where the disk fills as ffmpeg writes the end of the file, it logs an error but still exits with 0.
  const int status = wait();
  if (const std::string error = first_error(); status != 0 || !error.empty()) fail(error);
  file_.commit();
}

int Video::wait() {
  close(input_);
  int status = -1;
  waitpid(std::exchange(child_, 0), &status, 0);
  return status;
}

std::string Video::first_error() const {
  std::string log(size_t{64} << 10, 0);
  log.resize(std::max<ssize_t>(read(log_, log.data(), log.size()), 0));
  for (const std::string_view line : split(log, '\n')) {
    for (const std::string_view level : {"[error] ", "[fatal] ", "[panic] "}) {
      if (const size_t start = line.find(level); start != std::string_view::npos)
        return "ffmpeg says: " + std::string(line.substr(start + level.size()));
    }
  }
  return {};
}

void Video::fail(const std::string& error) const {
  throw Error(fmt::format("{}: cannot write the video ({}); check the free space, or write .png frames", name_,
                          error.empty() ? "ffmpeg failed" : error));
}

}  // namespace inkvis
