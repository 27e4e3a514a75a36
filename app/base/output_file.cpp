#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <utility>

#include "base/text.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

namespace fs = std::filesystem;

std::function<void(const fs::path&)> watcher;

fs::path temporary_beside(const fs::path& target) {
  // Processes on several hosts may write to one folder.
  return target.parent_path() / fmt::format(".inkvis-{}-{:08x}.part", getpid(), std::random_device()());
}

}  // namespace

fs::path destination_of(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path);
  // A link to a file that is not there yet has to be followed by hand.
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error) && !fs::exists(target, error); ++links)
    target = target.parent_path() / fs::read_symlink(target, error);
  const fs::path canonical = fs::weakly_canonical(target, error);
  return error ? target : canonical;
}

OutputFile::OutputFile(fs::path path, Naming naming) : path_(std::move(path)), target_(destination_of(path_)) {
  std::error_code error;
  struct stat existing{};
  const bool exists = stat(target_.c_str(), &existing) == 0;
  if (!exists && errno == ELOOP) fail();
  if (exists && access(target_.c_str(), W_OK) != 0) fail();
  // A device or a pipe cannot be replaced, only written to.
  in_place_ = exists && !S_ISREG(existing.st_mode);
  if (in_place_) {
    descriptor_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // A nameless file leaves nothing behind after a kill; not every file system has them.
    if (naming == Naming::nameless && fs::exists("/proc/self/fd", error))
      descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      temporary_ = temporary_beside(target_);
      descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    }
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::close() {
  // Otherwise a power cut could leave the new name on a file that is not all there. Not every file system can do it.
  if (!in_place_ && fsync(descriptor_) != 0 && errno != EINVAL && errno != ENOTSUP) fail();
  if (!in_place_ && temporary_.empty()) {
    temporary_ = temporary_beside(target_);
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  }
  // Network file systems report a full disk only on closing.
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::commit() {
  if (descriptor_ >= 0) close();
  if (!in_place_ && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
  if (watcher) watcher(target_);
}

void OutputFile::fail() const {
  const int code = errno;
  const char* advice = code == ENOSPC || code == EDQUOT || code == EFBIG ? "free some space, or write elsewhere"
                       : code == ENOENT                                  ? "create the folder first"
                                                                         : "choose another place";
  throw Error(fmt::format("{}: cannot write: {}; {}", path_.string(), std::strerror(code), advice));
}

OutputWatch::OutputWatch(std::function<void(const fs::path&)> tell) { watcher = std::move(tell); }
OutputWatch::~OutputWatch() { watcher = nullptr; }

void write_text_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

std::string lower_extension(const fs::path& path) { return lowered(path.extension().string()); }

}  // namespace inkvis
