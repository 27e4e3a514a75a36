// A video file, encoded by ffmpeg from raw frames.
#pragma once

#include <sys/types.h>

#include "base/output_file.hpp"
#include "inkvis/core/vec.hpp"
#include "render/image.hpp"

namespace inkvis {

/// The file appears only on `finish`. ffmpeg writes to a descriptor of ours, so no name of the user's reaches its
/// command line. Throws Error.
class Video {
 public:
  /// `background` fills the row or column that makes an odd side even.
  Video(const std::filesystem::path& path, int width, int height, int per_second, Float3 background);
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
  ~Video();

  void write(const Image& image);
  void finish();

 private:
  int wait();
  /// From the log of an ffmpeg that has ended; empty if it has none.
  std::string first_error() const;
  [[noreturn]] void fail(const std::string& error) const;

  std::string name_;
  OutputFile file_;
  pid_t child_ = 0;
  int input_ = -1;
  int log_ = -1;
};

}  // namespace inkvis
