// A libFuzzer target for one reader: each input becomes a file that ends in .INKVIS_FUZZ_EXTENSION.
// Anything but a volume, a table of labels or an Error with a message is a finding.
#include <unistd.h>

#include <fstream>

#include "volume/chunks/store.hpp"
#include "volume/file_source.hpp"
#include "volume/named_labels.hpp"

namespace inkvis {
namespace {

namespace fs = std::filesystem;

/// Larger volumes are only described, since a few compressed bytes can rightly fill gigabytes.
constexpr uint64_t kMostSamples = 1 << 18;
/// Only grids that are not regular take it.
constexpr int kResamples = 6;

struct Scratch {
  fs::path folder = fs::temp_directory_path() / ("inkvis-fuzz-" + std::to_string(getpid()));

  Scratch() {
    fs::create_directories(folder);
    // For detached headers to refer to.
    for (const char* name : {"d0.raw", "d1.raw", "d2.raw"}) std::ofstream(folder / name) << std::string(4096, '1');
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }
};

void exercise(const fs::path& path) {
  if (path.extension() == ".txt") return void(read_label_names(path));
  Progress opening;
  const VolumeInfo info = open_file_source(path, {.resample = kResamples}, opening)->open({}, opening)->info();
  if (sample_count(info.extent) > kMostSamples / info.arrays[info.array].components) return;
  Progress progress;
  read_whole(path, {.resample = kResamples}, progress);
  read_whole(path,
             {.array = info.arrays.back().name,
              .magnitude = true,
              .time = static_cast<int>(info.times.size()) - 1,
              .resample = kResamples,
              .crop = Box{info.extent / 3, info.extent},
              .bin = 2},
             progress);
}

}  // namespace
}  // namespace inkvis

/// VTK's readers lose a few hundred bytes when they give up on a file.
extern "C" const char*
__lsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  return "leak:libvtk";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const inkvis::Scratch scratch;
  const std::string_view extension = INKVIS_FUZZ_EXTENSION;
  std::string_view contents(reinterpret_cast<const char*>(data), size);
  std::string name = "input";
  if (extension == "raw") {
    // A raw file's header is its name, which is the input's first line.
    name = contents.substr(0, std::min<size_t>(contents.find_first_of(std::string_view("\n/\0", 3)), 200));
    contents.remove_prefix(std::min(size, name.size() + 1));
  }
  const auto path = scratch.folder / ("_" + name + "." INKVIS_FUZZ_EXTENSION);
  if (extension == "zarr") {
    // A store's files are parted by form feeds, and a chunk takes the rest. Each starts with a line for its key.
    while (!contents.empty()) {
      const std::string_view key = contents.substr(0, contents.find('\n'));
      const std::string_view file = contents.substr(0, key.ends_with('0') ? size : contents.find('\f'));
      if (key.size() >= file.size() || key.size() > 100 || !inkvis::io::is_within(key)) break;
      std::error_code ignored;
      std::filesystem::create_directories((path / key).parent_path(), ignored);
      std::ofstream(path / key, std::ios::binary) << file.substr(key.size() + 1);
      contents.remove_prefix(std::min(file.size() + 1, contents.size()));
    }
  } else {
    std::ofstream(path, std::ios::binary) << contents;
  }
  try {
    inkvis::exercise(path);
  } catch (const inkvis::Error& error) {
    if (*error.what() == '\0') std::abort();
  }
  std::filesystem::remove_all(path);
  return 0;
}
