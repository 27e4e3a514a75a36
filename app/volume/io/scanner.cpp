#include "volume/io/scanner.hpp"

#include <algorithm>

#include "volume/io/numbers.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kScanBytes = size_t{16} << 10;
constexpr size_t kLongestLine = size_t{16} << 20;

}  // namespace

Scanner::Scanner(Bytes& bytes, uint64_t start) : bytes_(bytes), buffer_start_(start) {
  if (start == 0 && refill()) next_ = buffer_.size() - without_bom(buffer_).size();
}

bool Scanner::refill() {
  buffer_.erase(0, next_);
  buffer_start_ += next_;
  next_ = 0;
  const size_t kept = buffer_.size();
  if (kept > kLongestLine) fail_damaged("a line of text is longer than the limit of {} bytes", kLongestLine);
  buffer_.resize(kept + std::max(kScanBytes, kept));
  const size_t got = bytes_.read_some(buffer_start_ + kept, std::as_writable_bytes(std::span(buffer_)).subspan(kept));
  buffer_.resize(kept + got);
  return got > 0;
}

std::optional<std::string_view> Scanner::line() {
  size_t end = buffer_.find('\n', next_);
  while (end == std::string::npos && refill()) end = buffer_.find('\n');
  if (next_ == buffer_.size()) return std::nullopt;
  end = std::min(end, buffer_.size());
  std::string_view text = std::string_view(buffer_).substr(next_, end - next_);
  next_ = std::min(end + 1, buffer_.size());
  while (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

std::string_view Scanner::word() {
  for (bool more = true;; more = refill()) {
    const char* const end = buffer_.data() + buffer_.size();
    const char* first = buffer_.data() + next_;
    while (first != end && is_space(*first)) ++first;
    const char* last = first;
    while (last != end && !is_space(*last)) ++last;
    const bool whole = last != end || !more;
    next_ = (whole ? last : first) - buffer_.data();
    if (whole) return {first, last};
  }
}

std::string_view Scanner::needed_line() {
  const auto text = line();
  if (!text) fail_truncated("it ends within its header");
  if (std::count(text->begin(), text->end(), '\r') > 2) {
    fail("its lines end in carriage returns alone; save it with Unix or Windows line endings");
  }
  return *text;
}

std::string_view Scanner::needed_word() {
  const std::string_view text = word();
  if (text.empty()) fail_truncated("it ends where more values are expected");
  return text;
}

void Scanner::skip_words(uint64_t count) {
  for (; count > 0; --count) needed_word();
}

void Scanner::seek(uint64_t offset) {
  if (offset < buffer_start_ || offset > buffer_start_ + buffer_.size()) {
    buffer_.clear();
    buffer_start_ = offset;
  }
  next_ = offset - buffer_start_;
}

}  // namespace inkvis::io
