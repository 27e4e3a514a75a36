#include "volume/file_source.hpp"

#include "volume/chunks/tile_assembler.hpp"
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
        assembler_(rows_, subset_, request.progress) {
    if (rows_.chunks) tiles_.emplace(rows_, subset_, request.progress);
  }

  VolumeInfo info() const override {
    VolumeInfo info = subset_.info;
    if (tiles_ ? tiles_->has_rounded() : assembler_.has_rounded())
      info.notes.emplace_back("Some 64-bit integers were rounded to the nearest float64.");
    return info;
  }

  void read(int first, int count, std::byte* out) override {
    const VolumeInfo& info = subset_.info;
    const size_t layer_bytes = sample_count({info.extent.x, info.extent.y, 1}) * size_of(info.type);
    const io::Layers layers = [&](int z) { return out + (z - first) * layer_bytes; };
    io::with_file_name(path_,
                       [&] { tiles_ ? tiles_->read(first, count, layers) : assembler_.read(first, count, layers); });
  }

  bool is_chunked() const override { return tiles_.has_value(); }
  void allow_cache(uint64_t bytes) override {
    if (tiles_) tiles_->allow(bytes);
  }
  int next_seam(int layer) const override { return tiles_ ? tiles_->next_seam(layer) : layer; }

 private:
  std::string path_;
  io::RowSource rows_;
  io::Subset subset_;
  io::Assembler assembler_;
  /// In its place, for a source in chunks.
  std::optional<io::TileAssembler> tiles_;
};

/// From the options for one level of a multiscale store to those for the same part of another.
void move_to_level(LoadOptions& options, const VolumeInfo& own, int level) {
  if (level >= std::ssize(own.resolutions))
    io::fail("one of its arrays lacks the resolution level {}; add it as a layer", level);
  const Resolution &fine = own.resolutions[own.resolution], &coarse = own.resolutions[level];
  options.resolution = level;
  if (options.spacing) options.spacing = *options.spacing * coarse.step / fine.step;
  if (!options.crop) return;
  for (Int3* corner : {&options.crop->low, &options.crop->high}) {
    const Double3 index = (corner->as<double>() * fine.step + fine.origin - coarse.origin) / coarse.step;
    for (int axis = 0; axis < 3; ++axis)
      (*corner)[axis] = static_cast<int>(std::clamp<double>(index[axis] + 0.5, 0, coarse.extent[axis] - 1));
  }
}

class FileSource final : public ArraySource {
 public:
  FileSource(std::string path, LoadOptions options, Progress& progress)
      : path_(std::move(path)), options_(std::move(options)) {
    io::with_file_name(path_, [&] { scan_ = io::scan_path({path_, options_, progress}); });
  }

  std::unique_ptr<RegionReader> open(const Region& region, Progress& progress) const override {
    std::unique_ptr<RegionReader> reader;
    io::with_file_name(path_, [&] {
      io::Request request{path_, with_region(options_, region), progress, false, false, &kept_, &last_};
      if (region.stand_in) move_to_level(request.options, scan_.open(request).info, *region.stand_in);
      reader = std::make_unique<FileReader>(scan_, request);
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
  mutable io::KeptResult last_;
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
