// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace inkvis {

/// The file that writing to `path` makes or replaces. Links are followed, and so kept.
std::filesystem::path destination_of(const std::filesystem::path& path);

/// Until `commit`, any older file of that name is untouched, even if the process is killed. Throws Error.
class OutputFile {
 public:
  /// A file that is `named` has a temporary name from the start, by which other processes can open it.
  enum class Naming { nameless, named };

  explicit OutputFile(std::filesystem::path path, Naming naming = Naming::nameless);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void write(const void* data, size_t bytes) { write({static_cast<const char*>(data), bytes}); }
  int descriptor() const { return descriptor_; }
  const std::filesystem::path& temporary_name() const { return in_place_ ? target_ : temporary_; }
  /// Ends the writing. The file then waits under a temporary name.
  void close();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  /// The name that the file has before it takes its own, where it has one yet.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool in_place_ = false;
};

/// While it lives, `tell` hears of each file that takes its name, on the thread that wrote it. There may be one at a
/// time, and nothing may be writing when it comes or goes.
class OutputWatch {
 public:
  explicit OutputWatch(std::function<void(const std::filesystem::path&)> tell);
  OutputWatch(const OutputWatch&) = delete;
  OutputWatch& operator=(const OutputWatch&) = delete;
  ~OutputWatch();
};

void write_text_file(const std::filesystem::path& path, std::string_view text);

/// Such as ".ply".
std::string lower_extension(const std::filesystem::path& path);

}  // namespace inkvis
