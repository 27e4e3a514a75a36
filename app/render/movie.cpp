#include "render/movie.hpp"

#include <fmt/format.h>

#include "scene/overview.hpp"

namespace inkvis {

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
      frames_(options.frames) {
  const auto steps = static_cast<int>(dataset_->info.times.size());
  if (options.kind == MovieOptions::Kind::time && steps < 2) {
    throw Error(scene_.source.file + ": there is only one time step; for numbered files, add --sequence");
  }
  if (frames_ == 0) frames_ = options.kind == MovieOptions::Kind::time ? steps : 120;
  if (!options_.levels) options_.levels = Range{dataset_->bulk.at(0.05), dataset_->bulk.at(0.95)};
  if (lower_extension(path_) != ".png") {
    scene_.look.transparent = false;
    video_.emplace(path_, figure.width, figure.height, options.per_second);
  }
  fetch(0);
}

int Movie::step_of(int frame) const { return static_cast<int>(frame * std::ssize(dataset_->info.times) / frames_); }

std::filesystem::path Movie::frame_path(const std::filesystem::path& path, int frame) {
  return path.parent_path() / fmt::format("{}_{:04}{}", path.stem().string(), frame, path.extension().string());
}

void Movie::fetch(int frame) {
  if (options_.kind != MovieOptions::Kind::time || frame == frames_) return;
  Source source = scene_.source;
  source.load.time = step_of(frame);
  if (source == dataset_->source) return;
  prefetch_ = std::make_unique<Job<SharedDataset>>([&bridge = renderer_.bridge(), source](Progress& progress) {
    return load_dataset_or_overview(*bridge.backend().sibling(), source, bridge.memory_limit(), progress);
  });
}

Scene Movie::scene_of(int frame) const {
  Scene scene = scene_;
  scene.source = dataset_->source;
  if (options_.kind == MovieOptions::Kind::turntable) scene.camera.azimuth += 360.0 * frame / frames_;
  if (options_.kind == MovieOptions::Kind::level)
    scene.shape.surfaces[0].level = Level::of(options_.levels->at(frame / std::max(frames_ - 1.0, 1.0)));
  return scene;
}

bool Movie::advance() {
  if (!figure_) {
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
