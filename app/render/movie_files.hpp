// Where a movie's frames go: to numbered pictures or a video, from one process or from a team.
#pragma once

#include <deque>

#include "engine/team.hpp"
#include "render/video.hpp"
#include "session/figure_options.hpp"

namespace inkvis {

/// flow.png becomes flow_0000.png and so on.
std::filesystem::path frame_path(const std::filesystem::path& path, int frame);

/// A team's ranks take the frames in turn. Its first rank encodes a video, and its pictures appear only once all are
/// there. Throws Error.
class MovieFiles {
 public:
  /// `team` may be null.
  MovieFiles(std::filesystem::path path, int frames, const FigureOptions& figure, int per_second, Float3 background,
             Team* team);

  /// This process's frames, in their order.
  void write(int frame, const Image& image);
  void finish();

 private:
  /// Each rank gives one frame. In the last round, some give none.
  void pass_round(const Image& image);

  std::filesystem::path path_;
  int frames_;
  Team* team_;
  bool is_video_;
  std::optional<Video> video_;
  std::deque<OutputFile> waiting_;
};

}  // namespace inkvis
