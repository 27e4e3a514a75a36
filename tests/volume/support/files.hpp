// Writing small files, and looking at what loading makes of them.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "volume/load_options.hpp"
#include "volume/volume_info.hpp"

namespace inkvis::test {

/// A temporary folder, whose name holds a space and an accent.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  /// Makes subfolders as needed, and returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  /// Relative to the folder.
  std::vector<std::string> files() const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
std::string gzipped(const std::string& plain);
std::string zlib_packed(const std::string& plain);

template <class T>
std::string bytes_of(const std::vector<double>& values, bool big_endian = false) {
  std::string bytes(values.size() * sizeof(T), '\0');
  for (size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<T>(values[i]);
    char* at = &bytes[i * sizeof(T)];
    memcpy(at, &value, sizeof value);
    if (big_endian) std::reverse(at, at + sizeof value);
  }
  return bytes;
}

/// Overwrites part of a binary header.
template <class T>
void put(std::string& header, size_t offset, const std::vector<double>& values, bool big_endian = false) {
  header.replace(offset, values.size() * sizeof(T), bytes_of<T>(values, big_endian));
}

std::string text_of(const std::vector<double>& values, const std::string& separator = " ");
inline std::vector<double> list_of(Double3 v) { return {v.x, v.y, v.z}; }
/// 0, 1, 2, ...
std::vector<double> counting(size_t count);

HostVolume load(const std::string& path, const LoadOptions& options = {});
VolumeInfo describe(const std::string& path, const LoadOptions& options = {});
/// The message of the Error that loading throws, or "loaded".
std::string refusal(const std::string& path, const LoadOptions& options = {});
/// That of the NeedsOptions that loading throws, or none.
std::vector<Advice> advice_of_refusal(const std::string& path, const LoadOptions& options = {});
/// Rescaled.
std::vector<double> values_of(const HostVolume& volume);
/// The texts of all of them, in one string.
std::string notes_of(const HostVolume& volume);
std::vector<Advice> advice_of_notes(const HostVolume& volume);
/// The world position of a sample, rounded to four decimals.
std::vector<double> position_of(const HostVolume& volume, Double3 index);

}  // namespace inkvis::test
