#include "render/movie_files.hpp"

#include <fmt/core.h>

namespace inkvis {

std::filesystem::path frame_path(const std::filesystem::path& path, int frame) {
  return path.parent_path() / fmt::format("{}_{:04}{}", path.stem().string(), frame, path.extension().string());
}

MovieFiles::MovieFiles(std::filesystem::path path, int frames, const FigureOptions& figure, int per_second,
                       Float3 background, Team* team)
    : path_(std::move(path)), frames_(frames), team_(team), is_video_(lower_extension(path_) != ".png") {
  if (is_video_ && (team == nullptr || team->is_first()))
    video_.emplace(path_, figure.width, figure.height, per_second, background);
}

void MovieFiles::write(int frame, const Image& image) {
  const std::filesystem::path path = frame_path(path_, frame);
  if (team_ == nullptr) return video_ ? video_->write(image) : write_png(image, path);
  if (is_video_) return pass_round(image);
  team_->check();
  OutputFile& file = waiting_.emplace_back(path);
  file.write(png_of(image, path.string()));
  file.close();
}

void MovieFiles::pass_round(const Image& image) {
  const std::vector<uint32_t> pixels = team_->send<uint32_t>(image.pixels, 0);
  for (auto first = pixels.begin(); video_ && first != pixels.end(); first += std::ssize(image.pixels))
    video_->write({image.width, image.height, {first, first + std::ssize(image.pixels)}});
}

void MovieFiles::finish() {
  if (team_ != nullptr) {
    const int in_last_round = frames_ % team_->size();
    if (is_video_ && in_last_round > 0 && team_->rank() >= in_last_round) pass_round({});
    // No rank goes on from here unless all have made their frames.
    team_->exchange({}, Team::kNobody);
  }
  if (video_) video_->finish();
  for (OutputFile& file : waiting_) file.commit();
}

}  // namespace inkvis
