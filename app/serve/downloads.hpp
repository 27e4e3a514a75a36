// What the page may fetch: the files that this process has written, by number, and the picture that was copied last.
#pragma once

#include <sys/stat.h>

#include <cstdio>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>

#include "base/json.hpp"

namespace inkvis::serve {

/// For any thread.
class Downloads {
 public:
  /// Older ones stay on the disk, but are no longer offered.
  static constexpr size_t kMostFiles = 1000;

  struct Opened {
    std::unique_ptr<FILE, int (*)(FILE*)> file{nullptr, std::fclose};
    std::string name;
    uint64_t bytes = 0;
  };

  void add(const std::filesystem::path& path);
  /// It goes up with each file.
  uint64_t last_number() const;
  /// The number, name and bytes of each, newest first.
  Json list() const;
  /// Without a file if there is no such number, or if anything else has changed or replaced the file since.
  Opened open(uint64_t number) const;

  void set_copied_picture(std::string png);
  std::string copied_picture() const;

 private:
  struct Entry {
    uint64_t number;
    std::filesystem::path path;
    struct stat written;
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::string copied_picture_;
};

}  // namespace inkvis::serve
