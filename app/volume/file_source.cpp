#include "volume/file_source.hpp"

#include "volume/assemble.hpp"
#include "volume/collections.hpp"
#include "volume/formats.hpp"

namespace inkvis {
namespace {

class FileReader final : public RegionReader {
 public:
  FileReader(const io::Scan& scan, const io::Request& request)
      : path_(request.path),
        rows_(scan.open_with_notes(request)),
        subset_(io::select(rows_, request.options)),
        assembler_(rows_, subset_, request.progress) {}

  VolumeInfo info() const override { return assembler_.info(); }

  void read(int first, int count, std::byte* out) override {
    io::with_file_name(path_, [&] { assembler_.read(first, count, out); });
  }

 private:
  std::string path_;
  io::RowSource rows_;
  io::Subset subset_;
  io::Assembler assembler_;
};

class FileSource final : public ArraySource {
 public:
  FileSource(std::string path, LoadOptions options, Progress& progress)
      : path_(std::move(path)), options_(std::move(options)) {
    io::with_file_name(path_, [&] { scan_ = io::scan_path({path_, options_, progress}); });
  }

  std::unique_ptr<RegionReader> open(const Region& region, Progress& progress) const override {
    std::unique_ptr<RegionReader> reader;
    io::with_file_name(path_, [&] {
      reader = std::make_unique<FileReader>(
          scan_, io::Request{path_, with_region(options_, region), progress, false, false, &kept_});
    });
    return reader;
  }

  bool is_stored() const override { return true; }
  std::vector<std::string> files() const override { return scan_.files; }

 private:
  std::string path_;
  LoadOptions options_;
  io::Scan scan_;
  mutable io::KeptHeaders kept_;
};

}  // namespace

SharedSource open_file_source(const std::filesystem::path& path, const LoadOptions& options, Progress& progress) {
  return std::make_shared<FileSource>(path.string(), options, progress);
}

HostVolume read_whole(const std::filesystem::path& path, const LoadOptions& options, Progress& progress) {
  const SharedSource source = open_file_source(path, options, progress);
  HostVolume volume;
  io::with_file_name(path, [&] { volume = source->open(region_of(options), progress)->read_all(); });
  for (const std::string& file : source->files()) volume.info.files.push_back(file);
  progress.report(1);
  return volume;
}

std::vector<std::string> known_extensions() {
  std::vector<std::string> extensions;
  for (const io::Format& format : io::formats()) {
    if (format.open == nullptr) continue;
    for (const std::string_view extension : words_of(format.extensions)) extensions.emplace_back(extension);
  }
  return extensions;
}

}  // namespace inkvis
