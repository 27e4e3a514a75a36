// Words, numbers and messages. Nothing here depends on the locale or takes a format string.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inkvis/core/error.hpp"

namespace inkvis::io {

/// One part of a message: text or a number.
class Part {
 public:
  Part(std::string_view words) : text_(words) {}
  Part(const std::string& words) : text_(words) {}
  Part(const char* words) : text_(words) {}
  Part(std::integral auto number) : text_(std::to_string(number)) {}
  Part(double number);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string join(std::initializer_list<Part> parts);
/// "a, b, c", shortened when long.
std::string listed(const std::vector<std::string>& items);

/// Throws Error. The message gives the cause and the next step; `load_volume` adds the file's name.
[[noreturn]] void fail(std::initializer_list<Part> message);
/// Like `fail`, given the cause alone, for a file that breaks its format's rules.
[[noreturn]] void fail_damaged(std::initializer_list<Part> cause);
/// Like `fail`, given the cause alone, for a file that ends early.
[[noreturn]] void fail_truncated(std::initializer_list<Part> cause);

/// Valid UTF-8 without control characters. Other bytes are read as Latin-1.
std::string printable(std::string_view text);
/// Text from a file, made fit for a message: printable, short and in quotes.
std::string quote(std::string_view text);

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without spaces and NULs at either end.
std::string_view trimmed(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lowered(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices);
/// Empty pieces are dropped.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");

/// The whole of `word` as a number, also as Fortran writes them (1.5D+02, 1.5-102).
std::optional<double> to_real(std::string_view word);
/// Fortran's fixed fields leave no space before a minus sign that fills them: 1.5E+000-2.5E+000. Takes the first
/// number off the front of such a word, or else all of it.
std::string_view take_touching_number(std::string_view& word);
/// Also takes a real that is whole, such as 3.0.
std::optional<int64_t> to_integer(std::string_view word);

/// These report a damaged file, naming `field`, where the text is not what they expect.
double real_of(std::string_view word, std::string_view field);
int64_t integer_of(std::string_view word, std::string_view field);
/// A whole number from 0 up.
uint64_t count_of(std::string_view word, std::string_view field);
/// The first `count` numbers.
std::vector<double> reals_of(std::string_view text, size_t count, std::string_view field);

/// Sizes from headers go through these, which throw TooLarge beyond 2^60.
uint64_t product(std::initializer_list<uint64_t> factors);
uint64_t sum(std::initializer_list<uint64_t> terms);

}  // namespace inkvis::io
