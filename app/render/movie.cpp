#include "render/movie.hpp"

#include <fmt/core.h>

#include "engine/load.hpp"

namespace inkvis {
namespace {

int frames_of(const MovieOptions& options, const Volume& volume) {
  if (options.frames != 0) return options.frames;
  return options.kind == MovieOptions::Kind::time ? static_cast<int>(volume.info.times.size()) : 120;
}

}  // namespace

std::vector<std::string> movie_extensions() { return {".png", ".mp4", ".mkv", ".webm", ".mov", ".gif"}; }

Movie::Movie(Renderer& renderer, Scene scene, SharedVolume volume, const FigureOptions& figure,
             const MovieOptions& options, std::filesystem::path path, SharedSurfaceSet surface_set)
    : renderer_(renderer),
      scene_(std::move(scene)),
      volume_(std::move(volume)),
      source_(volume_->source),
      figure_options_(figure),
      options_(options),
      path_(std::move(path)),
      surface_set_(std::move(surface_set)),
      frames_(frames_of(options, *volume_)),
      steps_(static_cast<int>(volume_->info.times.size())),
      bin_(volume_->overview_bin) {
  if (options.kind == MovieOptions::Kind::time && steps_ < 2) {
    throw NeedsOptions(
        scene_.first().input.file + ": there is only one time step",
        {{.kind = Advice::Kind::turn_on, .options = {LoadOption::sequence}, .after = "for numbered files"}});
  }
  if (!options_.levels) options_.levels = Range{volume_->survey().bulk.at(0.05), volume_->survey().bulk.at(0.95)};
  if (lower_extension(path_) != ".png") {
    scene_.view.transparent = false;
    video_.emplace(path_, figure.width, figure.height, options.per_second, scene_.view.background);
  }
  if (options.kind == MovieOptions::Kind::time) choose_bin();
}

void Movie::choose_bin() {
  // Unless someone else holds the step, as a window does, its memory comes back for the next.
  if (volume_.use_count() == 1) return;
  const int bin = bin_for_next_step(renderer_.device(), *volume_);
  if (bin <= bin_) return;
  bin_ = bin;
  volume_.reset();
  notes_.push_back(fmt::format("Two time steps do not fit in memory, so every frame is binned by {}.", bin));
}

int Movie::step_of(int frame) const { return static_cast<int>(int64_t{frame} * steps_ / frames_); }

std::vector<std::string> Movie::outputs(const std::filesystem::path& path, const MovieOptions& options,
                                        const Volume& volume) {
  if (lower_extension(path) != ".png") return {path};
  std::vector<std::string> paths(frames_of(options, volume));
  for (int frame = 0; frame < std::ssize(paths); ++frame) paths[frame] = frame_path(path, frame);
  return paths;
}

std::filesystem::path Movie::frame_path(const std::filesystem::path& path, int frame) {
  return path.parent_path() / fmt::format("{}_{:04}{}", path.stem().string(), frame, path.extension().string());
}

void Movie::fetch(int frame) {
  if (options_.kind != MovieOptions::Kind::time || frame == frames_ || prefetch_) return;
  Input input = scene_.first().input;
  input.load.time = step_of(frame);
  if (volume_ && input == volume_->input) return;
  const Device& device = renderer_.device();
  if (frame == next_) {
    volume_.reset();
  } else if (bin_for_next_step(device, *volume_) > bin_) {
    return;
  }
  // A step that is fetched ahead may find no room, and is then fetched again when its turn has come.
  prefetch_ = std::make_unique<Job<SharedVolume>>(
      [&parent = device, step = Opened{input, source_}, bin = bin_, is_due = frame == next_](Progress& progress) {
        const std::unique_ptr<Device> own = parent.sibling();
        try {
          return load_overview(*own, step, bin, progress);
        } catch (const TooLarge&) {
          return is_due ? load_to_show(*own, step, progress, bin) : nullptr;
        }
      });
}

Scene Movie::scene_of(int frame) const {
  Scene scene = scene_;
  scene.first().input = volume_->input;
  if (options_.kind == MovieOptions::Kind::turntable) scene.view.camera.azimuth += 360.0 * frame / frames_;
  if (options_.kind != MovieOptions::Kind::level) return scene;
  const double level = options_.levels->at(frame / std::max(frames_ - 1.0, 1.0));
  const Surface first = scene.first().surfaces[0];
  for (Surface& surface : scene.first().surfaces) {
    // A pair stays one. Levels in sigmas are opposite about the mean, which is only near zero.
    const bool is_opposite = surface.inside != first.inside &&
                             std::abs(surface.level.amount + first.level.amount) < 0.1 * std::abs(first.level.amount);
    if (is_opposite) surface.level = Level::of(-level);
  }
  scene.first().surfaces[0].level = Level::of(level);
  return scene;
}

bool Movie::advance() {
  if (!figure_) {
    fetch(next_);
    if (prefetch_ && !prefetch_->ready(kMoment)) return true;
    if (const auto job = std::move(prefetch_)) volume_ = job->take();
    if (!volume_) {
      renderer_.release_meshes();
      return true;
    }
    if (volume_->overview_bin > bin_) {
      bin_ = volume_->overview_bin;
      notes_.push_back(
          fmt::format("A later step does not fit in memory, so frames from {} on are binned by {}.", next_, bin_));
    }
    fetch(next_ + 1);
    figure_.emplace(renderer_, scene_of(next_), volume_, figure_options_, surface_set_);
  }
  if (figure_->advance()) return true;
  video_ ? video_->write(figure_->image()) : write_png(figure_->image(), frame_path(path_, next_));
  surface_set_ = figure_->surface_set();
  figure_.reset();
  if (++next_ == frames_ && video_) video_->finish();
  return next_ < frames_;
}

std::string Movie::description() const {
  return video_ ? path_.string() : frame_path(path_, 0).string() + " to " + frame_path(path_, frames_ - 1).string();
}

}  // namespace inkvis
