// Pictures in sequence: time series, turntables and level sweeps.
#pragma once

#include "render/figure.hpp"
#include "scene/job.hpp"

namespace inkvis {

struct MovieOptions {
  enum class Kind { time, turntable, level };

  Kind kind = Kind::turntable;
  /// 0: one per time step, or 120.
  int frames = 0;
  int per_second = 30;
  /// Of a level sweep; unset for the bulk of the values.
  std::optional<Range> levels;
};

/// ".png" for numbered pictures, and then those of videos.
std::vector<std::string> movie_extensions();

/// Writes one frame per call, so that a window stays alive meanwhile. A video appears only once it is whole.
class Movie {
 public:
  /// `scene` is settled. flow.png becomes flow_0000.png and so on. Throws Error.
  Movie(Renderer& renderer, Scene scene, SharedDataset dataset, FigureOptions figure, const MovieOptions& options,
        std::filesystem::path path);
  ~Movie();

  /// Returns whether there are more.
  bool write_frame();
  double share() const { return static_cast<double>(next_) / frames_; }
  /// What was written, for telling the user.
  std::string description() const;

  static std::filesystem::path frame_path(const std::filesystem::path& path, int frame);

 private:
  class Video;

  int step_of(int frame) const;

  Renderer& renderer_;
  Scene scene_;
  SharedDataset dataset_;
  FigureOptions figure_;
  MovieOptions options_;
  std::filesystem::path path_;
  int frames_;
  int next_ = 0;
  std::unique_ptr<Video> video_;
  std::unique_ptr<Job<SharedDataset>> prefetch_;
};

}  // namespace inkvis
