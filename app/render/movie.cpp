#include "render/movie.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "engine/load.hpp"
#include "scene/layers.hpp"
#include "scene/saved_views.hpp"

namespace inkvis {
namespace {

int frames_of(const MovieOptions& options, const Scene& scene, const Contents& contents) {
  if (options.frames != 0) return options.frames;
  if (options.kind == MovieOptions::Kind::views)
    return 2 * options.per_second * std::max(static_cast<int>(scene.view.views.size()) - 1, 0) + 1;
  return options.kind == MovieOptions::Kind::time ? contents.steps() : 120;
}

}  // namespace

std::vector<std::string> movie_extensions() { return {".png", ".mp4", ".mkv", ".webm", ".mov", ".gif"}; }

Movie::Movie(Renderer& renderer, Scene scene, Contents contents, const FigureOptions& figure,
             const MovieOptions& options, std::filesystem::path path, Team* team)
    : renderer_(renderer),
      scene_(std::move(scene)),
      contents_(std::move(contents)),
      figure_options_(figure),
      options_(options),
      path_(std::move(path)),
      frames_(frames_of(options, scene_, contents_)),
      next_(team != nullptr ? team->rank() : 0),
      stride_(team != nullptr ? team->size() : 1) {
  figure_options_.is_frame = true;
  if (options.kind == MovieOptions::Kind::time && contents_.steps() < 2) {
    throw NeedsOptions(
        scene_.first().input.file + ": there is only one time step",
        {{.kind = Advice::Kind::turn_on, .options = {LoadOption::sequence}, .after = "for numbered files"}});
  }
  if (options.kind == MovieOptions::Kind::views && scene_.view.views.size() < 2)
    throw Error(path_.string() + ": a flight needs at least two saved views, and the scene has " +
                std::to_string(scene_.view.views.size()) + "; save more views");
  const std::vector<size_t> drawn = drawn_layers(scene_, contents_);
  if (options.kind == MovieOptions::Kind::level) {
    const auto swept = std::ranges::find_if(drawn, [&](size_t i) { return !scene_.layers[i].has_labels(); });
    if (swept == drawn.end())
      throw Error(scene_.first().input.file + ": labels have no level to sweep; show a layer of values");
    swept_ = *swept;
    const Range bulk = contents_[swept_].volume->survey().bulk;
    if (!options_.levels) options_.levels = Range{bulk.at(0.05), bulk.at(0.95)};
  }
  if (lower_extension(path_) != ".png") scene_.view.transparent = false;
  files_.emplace(path_, frames_, figure, options.per_second, scene_.view.background, team);
  if (options.kind != MovieOptions::Kind::time) return;
  for (const LayerContents& own : contents_)
    steps_.push_back(own.volume ? static_cast<int>(own.volume->info.times.size()) : 1);
  for (const size_t i : drawn) {
    if (steps_[i] == 1 && steps_[colour_source_of(scene_, i).value_or(i)] == 1) continue;
    reels_.push_back({i, contents_[i].volume->source, contents_[i].volume->overview.coarseness});
    choose_coarseness(reels_.back());
  }
}

void Movie::choose_coarseness(Reel& reel) {
  SharedVolume& volume = contents_[reel.layer].volume;
  // Unless someone else holds the step, as a window does, its memory comes back for the next.
  if (volume.use_count() == 1) return;
  const int coarseness = coarseness_of_next_step(renderer_.device(), *volume);
  if (coarseness <= reel.coarseness) return;
  reel.coarseness = coarseness;
  notes_.push_back(fmt::format("Two time steps do not fit in memory, so every frame is {}.",
                               Overview::of(volume->full_info(), volume->input.load, coarseness).description()));
  volume.reset();
}

Input Movie::input_of(size_t layer, int frame) const {
  const auto step = static_cast<int>(int64_t{frame} * std::ranges::max(steps_) / frames_);
  Input input = scene_.layers[layer].input;
  input.load.time = std::min(step, steps_[layer] - 1);
  if (const std::optional<size_t> source = colour_source_of(scene_, layer); source && !input.colour_source.empty())
    input.colour_source[0].load.time = std::min(step, steps_[*source] - 1);
  return input;
}

std::vector<std::string> Movie::outputs(const std::filesystem::path& path, const MovieOptions& options,
                                        const Scene& scene, const Contents& contents) {
  if (lower_extension(path) != ".png") return {path};
  std::vector<std::string> paths(frames_of(options, scene, contents));
  for (int frame = 0; frame < std::ssize(paths); ++frame) paths[frame] = frame_path(path, frame);
  return paths;
}

void Movie::fetch(int frame) {
  if (frame >= frames_ || prefetch_) return;
  const Device& device = renderer_.device();
  // Each reel's step, which is held already or else to be loaded.
  std::vector<SharedVolume> held(reels_.size());
  std::vector<Opened> steps;
  for (size_t i = 0; i < reels_.size(); ++i) {
    SharedVolume& volume = contents_[reels_[i].layer].volume;
    steps.push_back({input_of(reels_[i].layer, frame), reels_[i].source});
    if (volume && volume->input == steps[i].input) {
      held[i] = volume;
    } else if (frame == next_) {
      contents_[reels_[i].layer] = {};
    } else if (coarseness_of_next_step(device, *volume) > reels_[i].coarseness) {
      return;
    }
  }
  if (std::ranges::count(held, nullptr) == 0) return;
  // A step that is fetched ahead may find no room, and is then fetched again when its turn has come.
  prefetch_ = std::make_unique<Job<std::vector<SharedVolume>>>(
      [&parent = device, held, steps, reels = reels_, is_due = frame == next_](Progress& progress) {
        const std::unique_ptr<Device> own = parent.sibling();
        std::vector<SharedVolume> volumes = held;
        for (size_t i = 0; i < volumes.size(); ++i) {
          try {
            if (!volumes[i]) volumes[i] = load_overview(*own, steps[i], reels[i].coarseness, progress);
          } catch (const TooLarge&) {
            if (!is_due) return std::vector<SharedVolume>();
            volumes[i] = load_to_show(*own, steps[i], progress, reels[i].coarseness);
          }
        }
        return volumes;
      });
}

bool Movie::take_steps(const std::vector<SharedVolume>& volumes) {
  for (size_t i = 0; i < volumes.size(); ++i) {
    Reel& reel = reels_[i];
    if (contents_[reel.layer].volume != volumes[i]) contents_[reel.layer] = {volumes[i]};
    if (volumes[i]->overview.coarseness <= reel.coarseness) continue;
    reel.coarseness = volumes[i]->overview.coarseness;
    notes_.push_back(fmt::format("A later step does not fit in memory, so frames from {} on are {}.", next_,
                                 volumes[i]->overview.description()));
  }
  return !volumes.empty();
}

Scene Movie::scene_of(int frame) const {
  Scene scene = scene_;
  for (const Reel& reel : reels_) scene.layers[reel.layer].input = contents_[reel.layer].volume->input;
  if (options_.kind == MovieOptions::Kind::turntable) scene.view.camera.azimuth += 360.0 * frame / frames_;
  const double share = frame / std::max(frames_ - 1.0, 1.0);
  if (options_.kind == MovieOptions::Kind::views)
    scene.view.camera = camera_between(scene.view.views, scene.view.camera, share);
  if (options_.kind == MovieOptions::Kind::level) scene.layers[swept_].move_level(0, options_.levels->at(share));
  return scene;
}

bool Movie::advance() {
  if (next_ < frames_ && draw()) return true;
  files_->finish();
  return false;
}

bool Movie::draw() {
  if (!figure_) {
    fetch(next_);
    if (prefetch_ && !prefetch_->ready(kMoment)) return true;
    if (const auto job = std::move(prefetch_); job && !take_steps(job->take())) {
      renderer_.release_meshes();
      return true;
    }
    fetch(next_ + stride_);
    figure_.emplace(renderer_, scene_of(next_), contents_, figure_options_);
  }
  if (figure_->advance()) return true;
  files_->write(next_, figure_->image());
  contents_ = figure_->contents();
  figure_.reset();
  next_ += stride_;
  return next_ < frames_;
}

std::string Movie::description() const {
  return lower_extension(path_) != ".png"
             ? path_.string()
             : frame_path(path_, 0).string() + " to " + frame_path(path_, frames_ - 1).string();
}

}  // namespace inkvis
