// Pictures in sequence: time series, turntables, level sweeps and flights through saved views.
#pragma once

#include "render/figure.hpp"
#include "render/movie_files.hpp"

namespace inkvis {

/// ".png" for numbered pictures, and then those of videos.
std::vector<std::string> movie_extensions();

/// Made a little at a time, as a Figure is. A video appears only once it is whole.
class Movie {
 public:
  /// `scene` has its defaults resolved. With a team, it draws only this rank's frames. Throws Error.
  Movie(Renderer& renderer, Scene scene, Contents contents, const FigureOptions& figure, const MovieOptions& options,
        std::filesystem::path path, Team* team = nullptr);

  /// Returns whether there is more to do.
  bool advance();
  double share() const { return (next_ + (figure_ ? figure_->share() : 0)) / frames_; }
  /// What was written, for telling the user.
  std::string description() const;

  /// What users should be told of it, since this was last called.
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

  /// All the files that it would write.
  static std::vector<std::string> outputs(const std::filesystem::path& path, const MovieOptions& options,
                                          const Scene& scene, const Contents& contents);

 private:
  /// A drawn layer that changes with time: by its own steps, or by those of the layer that colours it.
  struct Reel {
    size_t layer;
    SharedSource source;
    int coarseness;
  };

  /// Returns whether there is more to draw.
  bool draw();
  Input input_of(size_t layer, int frame) const;
  Scene scene_of(int frame) const;
  /// Settles on one coarseness for all steps, so that no frame is coarser than the others.
  void choose_coarseness(Reel& reel);
  /// Starts loading the frame's time step, unless that is held or on its way.
  void fetch(int frame);
  /// Returns whether there was room for them.
  bool take_steps(const std::vector<SharedVolume>& volumes);

  Renderer& renderer_;
  Scene scene_;
  /// A reel's volume is null while the next step needs its memory.
  Contents contents_;
  std::vector<Reel> reels_;
  FigureOptions figure_options_;
  MovieOptions options_;
  std::filesystem::path path_;
  int frames_;
  /// The layer whose level is swept.
  size_t swept_ = 0;
  /// Of each layer.
  std::vector<int> steps_;
  std::vector<std::string> notes_;
  int next_, stride_;
  std::optional<Figure> figure_;
  std::optional<MovieFiles> files_;
  /// A volume for each reel, or none at all if there was no room yet.
  std::unique_ptr<Job<std::vector<SharedVolume>>> prefetch_;
};

}  // namespace inkvis
