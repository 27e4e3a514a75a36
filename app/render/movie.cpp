#include "render/movie.hpp"

#include <fmt/format.h>

#include "scene/overview.hpp"

namespace inkvis {
namespace {

int frames_of(const MovieOptions& options, const Dataset& dataset) {
  if (options.frames != 0) return options.frames;
  return options.kind == MovieOptions::Kind::time ? static_cast<int>(dataset.info.times.size()) : 120;
}

}  // namespace

std::vector<std::string> movie_extensions() { return {".png", ".mp4", ".mkv", ".webm", ".mov", ".gif"}; }

Movie::Movie(Renderer& renderer, Scene scene, SharedDataset dataset, const FigureOptions& figure,
             const MovieOptions& options, std::filesystem::path path, SharedProduct product)
    : renderer_(renderer),
      scene_(std::move(scene)),
      dataset_(std::move(dataset)),
      figure_options_(figure),
      options_(options),
      path_(std::move(path)),
      product_(std::move(product)),
      frames_(frames_of(options, *dataset_)),
      steps_(static_cast<int>(dataset_->info.times.size())),
      bin_(dataset_->overview_bin) {
  if (options.kind == MovieOptions::Kind::time && steps_ < 2) {
    throw Error(scene_.source.file + ": there is only one time step; for numbered files, add --sequence");
  }
  if (!options_.levels) options_.levels = Range{dataset_->bulk.at(0.05), dataset_->bulk.at(0.95)};
  if (lower_extension(path_) != ".png") {
    scene_.look.transparent = false;
    video_.emplace(path_, figure.width, figure.height, options.per_second, scene_.look.background);
  }
  if (options.kind == MovieOptions::Kind::time) choose_bin();
}

void Movie::choose_bin() {
  const Bridge& bridge = renderer_.bridge();
  if (is_builtin(scene_.source.file) || has_room_for_next_step(bridge.backend(), *dataset_, bridge.memory_limit()))
    return;
  // If someone else holds the step, as a window does, its memory does not come back.
  if (dataset_.use_count() == 1) return;
  Progress progress;
  const int bin = overview_bin_for(bridge.backend(), scene_.source, bridge.memory_limit(), progress);
  if (bin <= bin_) return;
  bin_ = bin;
  dataset_.reset();
  notes_.push_back(fmt::format("Two time steps do not fit in memory, so every frame is binned by {}.", bin));
}

int Movie::step_of(int frame) const { return static_cast<int>(int64_t{frame} * steps_ / frames_); }

std::vector<std::string> Movie::outputs(const std::filesystem::path& path, const MovieOptions& options,
                                        const Dataset& dataset) {
  if (lower_extension(path) != ".png") return {path};
  std::vector<std::string> paths(frames_of(options, dataset));
  for (int frame = 0; frame < std::ssize(paths); ++frame) paths[frame] = frame_path(path, frame);
  return paths;
}

std::filesystem::path Movie::frame_path(const std::filesystem::path& path, int frame) {
  return path.parent_path() / fmt::format("{}_{:04}{}", path.stem().string(), frame, path.extension().string());
}

void Movie::fetch(int frame) {
  if (options_.kind != MovieOptions::Kind::time || frame == frames_ || prefetch_) return;
  Source source = scene_.source;
  source.load.time = step_of(frame);
  if (dataset_ && source == dataset_->source) return;
  const Bridge& bridge = renderer_.bridge();
  if (frame == next_) {
    dataset_.reset();
  } else if (!has_room_for_next_step(bridge.backend(), *dataset_, bridge.memory_limit())) {
    return;
  }
  prefetch_ = std::make_unique<Job<SharedDataset>>([&bridge, source, bin = bin_](Progress& progress) {
    return load_overview(*bridge.backend().sibling(), source, bin, progress);
  });
}

Scene Movie::scene_of(int frame) const {
  Scene scene = scene_;
  scene.source = dataset_->source;
  if (options_.kind == MovieOptions::Kind::turntable) scene.camera.azimuth += 360.0 * frame / frames_;
  if (options_.kind != MovieOptions::Kind::level) return scene;
  const double level = options_.levels->at(frame / std::max(frames_ - 1.0, 1.0));
  const SurfaceShape first = scene.shape.surfaces[0];
  for (SurfaceShape& surface : scene.shape.surfaces) {
    // A pair stays one. Levels in sigmas are opposite about the mean, which is only near zero.
    const bool is_opposite = surface.inside != first.inside &&
                             std::abs(surface.level.amount + first.level.amount) < 0.1 * std::abs(first.level.amount);
    if (is_opposite) surface.level = Level::of(-level);
  }
  scene.shape.surfaces[0].level = Level::of(level);
  return scene;
}

bool Movie::advance() {
  if (!figure_) {
    fetch(next_);
    if (prefetch_ && !prefetch_->ready(kMoment)) return true;
    if (const auto job = std::move(prefetch_)) dataset_ = job->take();
    fetch(next_ + 1);
    figure_.emplace(renderer_, scene_of(next_), dataset_, figure_options_, product_);
  }
  if (figure_->advance()) return true;
  video_ ? video_->write(figure_->image()) : write_png(figure_->image(), frame_path(path_, next_));
  product_ = figure_->product();
  figure_.reset();
  if (++next_ == frames_ && video_) video_->finish();
  return next_ < frames_;
}

std::string Movie::description() const {
  return video_ ? path_.string() : frame_path(path_, 0).string() + " to " + frame_path(path_, frames_ - 1).string();
}

}  // namespace inkvis
