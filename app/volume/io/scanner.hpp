// Reads lines and words from bytes of any length.
#pragma once

#include <optional>
#include <string_view>

#include "volume/io/bytes.hpp"

namespace inkvis::io {

/// Borrows `bytes`. Text that it returns lasts until the next call. A leading byte-order mark is passed over.
class Scanner {
 public:
  explicit Scanner(Bytes& bytes, uint64_t start = 0);

  /// The rest of the line, without its LF or CRLF. Nothing at the end.
  std::optional<std::string_view> line();
  /// The next run of characters between white space. Empty at the end.
  std::string_view word();
  /// Like `line` and `word`, but the end means a truncated file.
  std::string_view needed_line();
  std::string_view needed_word();
  void skip_words(uint64_t count);

  /// Of the next unread byte.
  uint64_t offset() const { return buffer_start_ + next_; }
  void seek(uint64_t offset);

 private:
  /// Reads on, keeping the unread text. False at the end.
  bool refill();

  Bytes& bytes_;
  std::string buffer_;
  uint64_t buffer_start_;
  size_t next_ = 0;
};

}  // namespace inkvis::io
