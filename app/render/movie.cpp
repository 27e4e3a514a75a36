#include "render/movie.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace inkvis {

/// ffmpeg, fed raw frames. It writes to a descriptor of ours, so no name of the user's reaches its command line.
class Movie::Video {
 public:
  Video(const std::filesystem::path& path, const FigureOptions& figure, int per_second)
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
                                   fmt::format("{}x{}", figure.width, figure.height),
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

  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
  ~Video() {
    if (child_ == 0) return;
    kill(child_, SIGKILL);
    wait();
  }

  void write(const Image& image) const {
    std::string_view bytes(reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(uint32_t));
    while (!bytes.empty()) {
      const ssize_t sent = send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) fail();
      if (sent > 0) bytes.remove_prefix(sent);
    }
  }

  void finish() {
    if (wait() != 0) fail();
    file_.commit();
  }

 private:
  int wait() {
    close(input_);
    int status = -1;
    waitpid(std::exchange(child_, 0), &status, 0);
    return status;
  }

  [[noreturn]] void fail() const { throw Error(name_ + ": ffmpeg failed; check the free space, or write .png frames"); }

  std::string name_;
  OutputFile file_;
  pid_t child_ = 0;
  int input_ = -1;
};

std::vector<std::string> movie_extensions() { return {".png", ".mp4", ".mkv", ".webm", ".mov", ".gif"}; }

Movie::Movie(Renderer& renderer, Scene scene, SharedDataset dataset, FigureOptions figure, const MovieOptions& options,
             std::filesystem::path path)
    : renderer_(renderer),
      scene_(std::move(scene)),
      dataset_(std::move(dataset)),
      figure_(std::move(figure)),
      options_(options),
      path_(std::move(path)),
      frames_(options.frames) {
  const auto steps = static_cast<int>(dataset_->info.times.size());
  if (options.kind == MovieOptions::Kind::time && steps < 2) {
    throw Error(scene_.source.file + ": there is only one time step; for numbered files, add --sequence");
  }
  if (frames_ == 0) frames_ = options.kind == MovieOptions::Kind::time ? steps : 120;
  if (!options_.levels) options_.levels = Range{dataset_->bulk.at(0.05), dataset_->bulk.at(0.95)};
  if (lower_extension(path_) != ".png") {
    scene_.look.transparent = false;
    video_ = std::make_unique<Video>(path_, figure_, options.per_second);
  }
}

Movie::~Movie() = default;

int Movie::step_of(int frame) const { return static_cast<int>(frame * std::ssize(dataset_->info.times) / frames_); }

std::filesystem::path Movie::frame_path(const std::filesystem::path& path, int frame) {
  return path.parent_path() / fmt::format("{}_{:04}{}", path.stem().string(), frame, path.extension().string());
}

bool Movie::write_frame() {
  Scene scene = scene_;
  Backend& backend = renderer_.bridge().backend();
  if (options_.kind == MovieOptions::Kind::turntable) {
    scene.camera.azimuth += 360.0 * next_ / frames_;
  } else if (options_.kind == MovieOptions::Kind::level) {
    scene.shape.surfaces[0].level = Level::of(options_.levels->at(next_ / std::max(frames_ - 1.0, 1.0)));
  } else {
    const auto fetch = [&](int frame) {
      Source source = scene_.source;
      source.load.time = step_of(frame);
      if (source == dataset_->source) return;
      prefetch_ = std::make_unique<Job<SharedDataset>>(
          [&backend, source, limit = renderer_.bridge().memory_limit()](Progress& progress) {
            return load_dataset_or_overview(*backend.sibling(), source, limit, progress);
          });
    };
    if (next_ == 0) fetch(0);
    if (const auto job = std::move(prefetch_)) dataset_ = job->take();
    if (next_ + 1 < frames_) fetch(next_ + 1);
    scene.source = dataset_->source;
  }
  figure_.product = finished_product(renderer_, scene, dataset_, figure_.product);
  const Image image = draw_figure(renderer_, scene, dataset_, figure_);
  video_ ? video_->write(image) : write_png(image, frame_path(path_, next_));
  if (++next_ == frames_ && video_) video_->finish();
  return next_ < frames_;
}

std::string Movie::description() const {
  return video_ ? path_.string() : frame_path(path_, 0).string() + " to " + frame_path(path_, frames_ - 1).string();
}

}  // namespace inkvis
