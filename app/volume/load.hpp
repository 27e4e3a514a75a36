// Opens any supported file or folder.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "inkvis/core/error.hpp"
#include "inkvis/core/progress.hpp"
#include "volume/load_options.hpp"
#include "volume/volume.hpp"

namespace inkvis {

/// An open volume, to be read some layers at a time, by one thread at a time. Throws Error with a message that names
/// the file, the cause and the next step.
class VolumeReader {
 public:
  /// Reads as little as the format allows. `progress` must outlive it.
  VolumeReader(const std::filesystem::path& path, const LoadOptions& options, Progress& progress);
  ~VolumeReader();

  VolumeInfo info() const;
  /// While the layers asked for rise, no part of the file is decoded twice.
  void read(int first, int count, std::byte* out);
  Volume read_all();

 private:
  struct Opened;

  std::string path_;
  std::unique_ptr<Opened> opened_;
};

/// All at once.
Volume load_volume(const std::filesystem::path& path, const LoadOptions& options, Progress& progress);

/// Lower-case endings, such as ".nii.gz", of the formats in this build. For file dialogs and help.
std::vector<std::string> known_extensions();

}  // namespace inkvis
