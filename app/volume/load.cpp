#include "volume/load.hpp"

#include "volume/assemble.hpp"
#include "volume/collections.hpp"
#include "volume/formats.hpp"

namespace inkvis {

Volume load_volume(const std::filesystem::path& path, const LoadOptions& options, Progress& progress) {
  Volume volume;
  io::naming_file(path.string(), [&] {
    io::Source source = io::open_path({path.string(), options, progress});
    volume = io::assemble(source, io::select(source, options), progress);
  });
  return volume;
}

VolumeInfo describe_volume(const std::filesystem::path& path, const LoadOptions& options) {
  VolumeInfo info;
  io::naming_file(path.string(), [&] {
    Progress progress;
    io::Source source = io::open_path({path.string(), options, progress});
    info = io::select(source, options).info;
  });
  return info;
}

std::vector<std::string> known_extensions() {
  std::vector<std::string> extensions;
  for (const io::Format& format : io::formats()) {
    if (format.open == nullptr) continue;
    for (const std::string_view extension : io::split(format.extensions)) extensions.emplace_back(extension);
  }
  return extensions;
}

}  // namespace inkvis
