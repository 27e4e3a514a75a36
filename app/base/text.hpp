// Words, lists and fields of text. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace inkvis {

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without white space and NULs at either end.
std::string_view trimmed(std::string_view text);
std::string_view without_bom(std::string_view text);
/// The first changes only ASCII, as formats want. The second changes any alphabet, to compare users' own words.
std::string lowered(std::string_view text);
std::string folded(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices);

/// The fields between separators, each trimmed. Empty ones count, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The runs of anything but `spaces`. None is empty.
std::vector<std::string_view> words_of(std::string_view text, std::string_view spaces = " \t\r\n");
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "a, b, c", shortened when long.
std::string listed(const std::vector<std::string>& items);

/// Bytes read as UTF-8, safe to show: what is not UTF-8 becomes U+FFFD, and control characters but those in `kept`
/// become question marks.
std::string printable(std::string_view bytes, std::string_view kept = {});
/// The code points of `printable` text, and back.
std::u32string letters_of(std::string_view bytes);
std::string text_of_letters(std::u32string_view letters);
/// As `printable`, from UTF-16. Text that is not that comes back empty.
std::string printable_utf16(const std::u16string& text);
/// Text from a file, made fit for a message: printable, short and in quotes.
std::string quote(std::string_view text);

/// For people: 1,234,567.
std::string grouped(uint64_t count);
/// To four digits, or in full up to ten million.
std::string to_four_digits(double value);
/// A measurement: whole and grouped if it is large, and otherwise to five digits.
std::string amount_text(double value);

/// With so many digits, or with more where fewer than three of those would tell apart values that lie within `spread`.
std::string spelled_within(double value, double spread, int digits = 6);

/// Quoted where it must be, and never a formula to a spreadsheet.
std::string csv_field(std::string_view text);

}  // namespace inkvis
