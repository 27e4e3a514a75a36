#include "volume/io/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace inkvis::io {
namespace {

constexpr uint64_t kMaxSize = uint64_t{1} << 60;

[[noreturn]] void fail_size() {
  throw TooLarge("the header gives a size beyond any limit, so the file is damaged; get a fresh copy");
}

/// Bytes in the well-formed UTF-8 character of two or more bytes that starts `text`, or 0.
size_t multibyte_length(std::string_view text) {
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<uint8_t>(text[i]) : 0; };
  const int lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  const int low = lead == 0xE0 || lead == 0xC2 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

std::string_view without_plus(std::string_view word) { return word.starts_with('+') ? word.substr(1) : word; }

}  // namespace

Part::Part(double number) {
  std::array<char, 32> digits{};
  text_.assign(digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 6).ptr);
}

std::string join(std::initializer_list<Part> parts) {
  std::string text;
  for (const Part& part : parts) text += part.text();
  return text;
}

std::string listed(const std::vector<std::string>& items) {
  constexpr size_t kMostShown = 12;
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), kMostShown); ++i) text += (i == 0 ? "" : ", ") + items[i];
  return items.size() > kMostShown ? join({text, " and ", items.size() - kMostShown, " more"}) : text;
}

void fail(std::initializer_list<Part> message) { throw Error(join(message)); }

void fail_damaged(std::initializer_list<Part> cause) {
  fail({join(cause), "; the file is damaged, so get a fresh copy or export it again"});
}

void fail_truncated(std::initializer_list<Part> cause) {
  fail({"the file is truncated: ", join(cause), "; copy or download it again"});
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto byte = static_cast<uint8_t>(text[0]);
    const size_t length = multibyte_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else if (byte >= 0xA0) {
      result += {static_cast<char>(0xC0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3F))};
    } else {
      result += byte >= ' ' && byte < 0x7F ? text[0] : '?';
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 120;
  return join({"'", printable(text.substr(0, kLongest)), text.size() > kLongest ? "...'" : "'"});
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (is_space(text.front()) || text.front() == '\0')) text.remove_prefix(1);
  while (!text.empty() && (is_space(text.back()) || text.back() == '\0')) text.remove_suffix(1);
  return text;
}

std::string_view without_bom(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text; }

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::optional<double> to_real(std::string_view word) {
  word = without_plus(word);
  double value = 0;
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  const std::string_view digits(word.begin(), stop);
  std::string_view rest(stop, word.end());
  if (rest.empty()) {
    if (error == std::errc{}) return value;
    const bool tiny = digits.find('-', 1) != std::string_view::npos;
    return std::copysign(tiny ? 0 : std::numeric_limits<double>::infinity(), word[0] == '-' ? -1 : 1);
  }
  if (rest[0] == 'D' || rest[0] == 'd') {
    rest.remove_prefix(1);
  } else if (rest.size() != 4 || (rest[0] != '-' && rest[0] != '+') || !contains(digits, ".")) {
    return std::nullopt;
  }
  if (digits.find_first_not_of("-.0123456789") != std::string_view::npos || rest.empty() || !is_digit(rest.back()) ||
      rest.find_first_not_of("0123456789", 1) != std::string_view::npos || rest.find_first_of("+-0123456789") != 0) {
    return std::nullopt;
  }
  return to_real(join({digits, "e", rest}));
}

std::string_view take_touching_number(std::string_view& word) {
  size_t end = 1;
  for (; end < word.size(); ++end) {
    if ((word[end] != '-' && word[end] != '+') || !is_digit(word[end - 1])) continue;
    // A sign without an E before it may also start an exponent, but that has no point.
    const size_t after = word.find_first_not_of("0123456789", end + 1);
    if (after != std::string_view::npos && word[after] == '.') break;
  }
  const std::string_view first = word.substr(0, end);
  word.remove_prefix(first.size());
  return first;
}

std::optional<int64_t> to_integer(std::string_view word) {
  word = without_plus(word);
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc{} && stop == word.end()) return value;
  const auto real = to_real(word);
  if (!real || !(std::abs(*real) < 0x1p53) || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<int64_t>(*real);
}

double real_of(std::string_view word, std::string_view field) {
  if (const auto value = to_real(trimmed(word))) return *value;
  if (std::string pointed(trimmed(word)); contains(word, ",")) {
    std::replace(pointed.begin(), pointed.end(), ',', '.');
    if (to_real(pointed)) fail({field, " holds ", quote(word), "; write decimal points, not commas"});
  }
  fail_damaged({field, " holds ", quote(word), ", which is not a number"});
}

int64_t integer_of(std::string_view word, std::string_view field) {
  const auto value = to_integer(trimmed(word));
  constexpr auto kLimit = static_cast<int64_t>(kMaxSize);
  if (!value) fail_damaged({field, " holds ", quote(word), ", which is not a whole number"});
  if (*value > kLimit || *value < -kLimit) fail_size();
  return *value;
}

uint64_t count_of(std::string_view word, std::string_view field) {
  const int64_t value = integer_of(word, field);
  if (value < 0) fail_damaged({field, " is negative (", value, ")"});
  return value;
}

std::vector<double> reals_of(std::string_view text, size_t count, std::string_view field) {
  const auto words = split(text);
  if (words.size() < count) fail_damaged({field, " needs ", count, " numbers but holds ", quote(text)});
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = real_of(words[i], field);
  return values;
}

uint64_t product(std::initializer_list<uint64_t> factors) {
  uint64_t result = 1;
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(result, factor, &result) || result > kMaxSize) fail_size();
  }
  return result;
}

uint64_t sum(std::initializer_list<uint64_t> terms) {
  uint64_t result = 0;
  for (const uint64_t term : terms) {
    if (__builtin_add_overflow(result, term, &result) || result > kMaxSize) fail_size();
  }
  return result;
}

}  // namespace inkvis::io
