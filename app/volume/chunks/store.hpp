// Runs of bytes under keys such as "0/c/1/2/3": the files in a folder, or what a web server has below an address.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/progress.hpp"

namespace inkvis::io {

/// Which of a key's bytes are wanted.
struct StoredPart {
  /// `whole` has at most `size` bytes. The others have exactly so many: from `offset` on, or at the end.
  enum class Kind { whole, range, last };

  Kind kind;
  uint64_t size;
  uint64_t offset = 0;
};

/// A server's 403, which some give for what they do not have.
class Forbidden : public Error {
 public:
  using Error::Error;
};

/// Any number of threads may use one at once. Errors do not name the key.
class Store {
 public:
  virtual ~Store() = default;

  /// Reads into `buffer`. It gives nothing only if the key is known not to be there.
  virtual std::optional<std::span<std::byte>> get(const std::string& key, StoredPart part, Buffer& buffer,
                                                  const Progress& progress) const = 0;
  /// The names of the folders in one, which is "" or ends in a slash. A server has none to give.
  virtual std::vector<std::string> folders_in(const std::string& /*folder*/) const { return {}; }
  /// As for ChunkedArray.
  virtual size_t fetchers() const { return 0; }

 protected:
  /// Reports a key whose `length` is too long for all of it to be taken, or too short to have the part. Returns the
  /// part's offset.
  static uint64_t locate(StoredPart part, uint64_t length);
};

using SharedStore = std::shared_ptr<const Store>;

/// `place` is a folder or a URL.
SharedStore open_store(const std::string& place);
SharedStore open_http_store(const std::string& url);

/// Whether a path that metadata gives cannot lead out of the store.
bool is_within(std::string_view path);
/// Reports one that can, and gives any other without needless slashes and dots.
std::string path_within(std::string_view path);

}  // namespace inkvis::io
