#include "serve/downloads.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"

namespace inkvis::serve {
namespace {

auto identity_of(const struct stat& file) {
  return std::tuple(file.st_dev, file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace

void Downloads::add(const std::filesystem::path& path) {
  struct stat written{};
  if (lstat(path.c_str(), &written) != 0 || !S_ISREG(written.st_mode)) return;
  const std::lock_guard lock(mutex_);
  const uint64_t number = entries_.empty() ? 1 : entries_.front().number + 1;
  std::erase_if(entries_, [&](const Entry& entry) { return entry.path.native() == path.native(); });
  entries_.push_front({number, path, written});
  if (entries_.size() > kMostFiles) entries_.pop_back();
}

uint64_t Downloads::last_number() const {
  const std::lock_guard lock(mutex_);
  return entries_.empty() ? 0 : entries_.front().number;
}

Json Downloads::list() const {
  const std::lock_guard lock(mutex_);
  Json files = Json::array();
  for (const Entry& entry : entries_)
    files.push_back({{"number", entry.number},
                     {"name", printable(entry.path.filename().native())},
                     {"bytes", entry.written.st_size}});
  return files;
}

Downloads::Opened Downloads::open(uint64_t number) const {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, number, &Entry::number);
  if (found == entries_.end()) return {};
  const std::filesystem::path path = found->path;
  const struct stat written = found->written;
  lock.unlock();
  // A pipe that has taken its place must not hold us up.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0) return {};
  Opened opened{.name = printable(path.filename().native()), .bytes = static_cast<uint64_t>(written.st_size)};
  struct stat now{};
  if (fstat(descriptor, &now) == 0 && identity_of(now) == identity_of(written))
    opened.file.reset(fdopen(descriptor, "rb"));
  if (!opened.file) close(descriptor);
  return opened;
}

void Downloads::set_copied_picture(std::string png) {
  const std::lock_guard lock(mutex_);
  copied_picture_ = std::move(png);
}

std::string Downloads::copied_picture() const {
  const std::lock_guard lock(mutex_);
  return copied_picture_;
}

}  // namespace inkvis::serve
