#include "volume/io/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace inkvis::io {
namespace {

constexpr uint64_t kMaxSize = uint64_t{1} << 60;

[[noreturn]] void fail_size() {
  throw TooLarge("the header gives a size beyond any limit, so the file is damaged; get a fresh copy");
}

std::string_view without_plus(std::string_view word) { return word.starts_with('+') ? word.substr(1) : word; }

}  // namespace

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
  return to_real(fmt::format("{}e{}", digits, rest));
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
    if (to_real(pointed)) fail("{} holds {}; write decimal points, not commas", field, quote(word));
  }
  fail_damaged("{} holds {}, which is not a number", field, quote(word));
}

int64_t integer_of(std::string_view word, std::string_view field) {
  const auto value = to_integer(trimmed(word));
  constexpr auto kLimit = static_cast<int64_t>(kMaxSize);
  if (!value) fail_damaged("{} holds {}, which is not a whole number", field, quote(word));
  if (*value > kLimit || *value < -kLimit) fail_size();
  return *value;
}

uint64_t count_of(std::string_view word, std::string_view field) {
  const int64_t value = integer_of(word, field);
  if (value < 0) fail_damaged("{} is negative ({})", field, value);
  return value;
}

std::vector<double> reals_of(std::string_view text, size_t count, std::string_view field) {
  const auto words = words_of(text);
  if (words.size() < count) fail_damaged("{} needs {} numbers but holds {}", field, count, quote(text));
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
