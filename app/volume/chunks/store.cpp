#include "volume/chunks/store.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/file_names.hpp"
#include "volume/io/bytes.hpp"
#include "volume/io/failures.hpp"
#include "volume/io/paths.hpp"

namespace inkvis::io {
namespace {

class FolderStore final : public Store {
 public:
  explicit FolderStore(const std::string& folder) : folder_(folder + "/") {}

  std::optional<std::span<std::byte>> get(const std::string& key, StoredPart part, Buffer& buffer,
                                          const Progress& /*progress*/) const override {
    const std::string path = folder_ + key;
    // A link that leads nowhere is data that has not been fetched, and not an absent chunk.
    if (struct stat status{}; lstat(path.c_str(), &status) != 0 && errno == ENOENT) return std::nullopt;
    const BytesPointer file = open_file(path);
    const uint64_t offset = locate(part, file->capacity());
    const size_t size = part.kind == StoredPart::Kind::whole ? file->capacity() : part.size;
    const std::span bytes(buffer.reserve_for<std::byte>(size), size);
    file->read(offset, bytes);
    return bytes;
  }

  std::vector<std::string> folders_in(const std::string& folder) const override {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ + folder)) {
      if (entry.is_directory()) names.push_back(entry.path().filename());
    }
    std::ranges::sort(names, natural_less);
    return names;
  }

 private:
  std::string folder_;
};

}  // namespace

uint64_t Store::locate(StoredPart part, uint64_t length) {
  if (part.kind == StoredPart::Kind::whole) {
    if (length > part.size) fail_damaged("it is longer than the {} that it can be", describe_bytes(part.size));
    return 0;
  }
  if (part.size > length || part.offset > length - part.size)
    fail_truncated("it has {} bytes, and {} are expected from byte {} on", length, part.size, part.offset);
  return part.kind == StoredPart::Kind::last ? length - part.size : part.offset;
}

SharedStore open_store(const std::string& place) {
  if (!is_url(place)) return std::make_shared<const FolderStore>(place);
#if INKVIS_HAS_CURL
  return open_http_store(place);
#else
  fail("this build cannot read from a URL; download the store, or install libcurl and build again");
#endif
}

bool is_within(std::string_view path) {
  return !path.starts_with('/') && std::ranges::count(words_of(path, "/"), "..") == 0 && !contains(path, "://") &&
         path.find_first_of(std::string_view("\\\0", 2)) == std::string_view::npos;
}

std::string path_within(std::string_view path) {
  if (!is_within(path))
    fail("its metadata gives the path {}, which leads outside the store; correct it, or open that itself", quote(path));
  std::vector<std::string> names;
  for (const std::string_view name : words_of(path, "/")) {
    if (name != ".") names.emplace_back(name);
  }
  return join(names, "/");
}

}  // namespace inkvis::io
