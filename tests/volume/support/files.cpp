#include "volume/support/files.hpp"

#include <zlib.h>

#include <charconv>
#include <fstream>
#include <numeric>

#include "volume/file_source.hpp"

namespace inkvis::test {
namespace {

namespace fs = std::filesystem;

std::string deflated(const std::string& plain, int window) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(plain.data()));
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

Folder::Folder() : path_((fs::temp_directory_path() / "inkvis données XXXXXX").string()) {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  std::string path = *this / name;
  fs::create_directories(fs::path(path).parent_path());
  fs::remove(path);  // Some file systems flush a file that is overwritten, which is slow.
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

std::vector<std::string> Folder::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    if (entry.is_regular_file()) names.push_back(entry.path().string().substr(path_.size() + 1));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string read_file(const std::string& path) {
  std::string contents(fs::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents));
  return contents;
}

std::string gzipped(const std::string& plain) { return deflated(plain, MAX_WBITS + 16); }
std::string zlib_packed(const std::string& plain) { return deflated(plain, MAX_WBITS); }

std::string text_of(const std::vector<double>& values, const std::string& separator) {
  std::string text;
  for (const double value : values) {
    char digits[32];
    if (!text.empty()) text += separator;
    text.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  }
  return text;
}

std::vector<double> counting(size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

HostVolume load(const std::string& path, const LoadOptions& options) {
  Progress progress;
  return read_whole(path, options, progress);
}

VolumeInfo describe(const std::string& path, const LoadOptions& options) {
  Progress progress;
  return open_file_source(path, options, progress)->open(region_of(options), progress)->info();
}

std::string refusal(const std::string& path, const LoadOptions& options) {
  try {
    load(path, options);
    return "loaded";
  } catch (const Error& error) {
    return error.what();
  }
}

std::vector<Advice> advice_of_refusal(const std::string& path, const LoadOptions& options) {
  try {
    load(path, options);
    return {};
  } catch (const NeedsOptions& error) {
    return error.advice();
  }
}

std::vector<double> values_of(const HostVolume& volume) {
  std::vector<double> values(sample_count(volume.info.extent));
  visit_type(volume.info.type, [&]<class T>(T) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = volume.info.rescale.to_value(volume.samples.as<T>()[i]);
  });
  return values;
}

std::string notes_of(const HostVolume& volume) {
  std::string texts;
  for (const Note& note : volume.info.notes) texts += note.text;
  return texts;
}

std::vector<Advice> advice_of_notes(const HostVolume& volume) {
  std::vector<Advice> advice;
  for (const Note& note : volume.info.notes) {
    if (note.advice) advice.push_back(*note.advice);
  }
  return advice;
}

std::vector<double> position_of(const HostVolume& volume, Double3 index) {
  auto position = list_of(volume.info.geometry.to_world(index));
  for (double& coordinate : position) coordinate = std::round(coordinate * 1e4) / 1e4;
  return position;
}

}  // namespace inkvis::test
