#include "volume/load.hpp"

#include "volume/assemble.hpp"
#include "volume/collections.hpp"
#include "volume/formats.hpp"

namespace inkvis {
namespace {

using io::describe;
using io::product;

/// Below this, a look at free memory does not pay.
constexpr uint64_t kSmallBytes = 256 << 10;

Buffer allocate_samples(const VolumeInfo& info) {
  const uint64_t bytes = product({sample_count(info.extent), size_of(info.type)});
  if (const uint64_t available = bytes > kSmallBytes ? available_host_bytes() : bytes; bytes > available) {
    throw TooLarge(fmt::format("it is too large: its {} samples need {} of memory, and {} is free; try --crop or --bin",
                               describe(info.extent), describe_bytes(bytes), describe_bytes(available)));
  }
  return Buffer(bytes);
}

}  // namespace

struct VolumeReader::Opened {
  io::RowSource source;
  io::Subset subset;
  io::Assembler assembler;

  explicit Opened(const io::Request& request)
      : source(io::open_path(request)),
        subset(io::select(source, request.options)),
        assembler(source, subset, request.progress) {}
};

VolumeReader::VolumeReader(const std::filesystem::path& path, const LoadOptions& options, Progress& progress)
    : path_(path.string()) {
  io::naming_file(path_, [&] { opened_ = std::make_unique<Opened>(io::Request{path_, options, progress}); });
}

VolumeReader::~VolumeReader() = default;

VolumeInfo VolumeReader::info() const { return opened_->assembler.info(); }

void VolumeReader::read(int first, int count, std::byte* out) {
  io::naming_file(path_, [&] { opened_->assembler.read(first, count, out); });
}

Volume VolumeReader::read_all() {
  Buffer samples;
  io::naming_file(path_, [&] { samples = allocate_samples(opened_->subset.info); });
  read(0, opened_->subset.info.extent.z, samples.data());
  return {info(), std::move(samples)};
}

Volume load_volume(const std::filesystem::path& path, const LoadOptions& options, Progress& progress) {
  Volume volume = VolumeReader(path, options, progress).read_all();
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
