// Pictures in sequence: time series, turntables and level sweeps.
#pragma once

#include "render/figure.hpp"
#include "render/video.hpp"

namespace inkvis {

/// ".png" for numbered pictures, and then those of videos.
std::vector<std::string> movie_extensions();

/// Made a little at a time, as a Figure is. A video appears only once it is whole.
class Movie {
 public:
  /// `scene` is settled. flow.png becomes flow_0000.png and so on. Throws Error.
  Movie(Renderer& renderer, Scene scene, SharedDataset dataset, const FigureOptions& figure,
        const MovieOptions& options, std::filesystem::path path, SharedProduct product = nullptr);

  /// Returns whether there is more to do.
  bool advance();
  double share() const { return (next_ + (figure_ ? figure_->share() : 0)) / frames_; }
  /// What was written, for telling the user.
  std::string description() const;

  static std::filesystem::path frame_path(const std::filesystem::path& path, int frame);

 private:
  int step_of(int frame) const;
  Scene scene_of(int frame) const;
  /// Starts loading the frame's time step, if that is another.
  void fetch(int frame);

  Renderer& renderer_;
  Scene scene_;
  SharedDataset dataset_;
  FigureOptions figure_options_;
  MovieOptions options_;
  std::filesystem::path path_;
  SharedProduct product_;
  int frames_;
  int next_ = 0;
  std::optional<Figure> figure_;
  std::optional<Video> video_;
  std::unique_ptr<Job<SharedDataset>> prefetch_;
};

}  // namespace inkvis
