#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <locale>

namespace inkvis {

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

std::string folded(std::string_view text) {
  static const std::locale kUnicode("C.UTF-8");
  static const auto& kCases = std::use_facet<std::ctype<wchar_t>>(kUnicode);
  std::u32string letters = utf8::utf8to32(utf8::replace_invalid(text));
  for (char32_t& letter : letters) letter = kCases.tolower(static_cast<wchar_t>(letter));
  return utf8::utf32to8(letters);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view spaces) {
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_not_of(spaces); start != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(spaces, start), text.size());
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(spaces, end);
  }
  return words;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(trimmed(text.substr(0, end)));
  }
  parts.push_back(trimmed(text));
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) joined.append(i == 0 ? "" : separator).append(parts[i]);
  return joined;
}

std::string listed(const std::vector<std::string>& items) {
  constexpr int kMostShown = 12;
  if (items.size() <= kMostShown) return join(items, ", ");
  return fmt::format("{} and {} more", join({items.begin(), items.begin() + kMostShown}, ", "),
                     items.size() - kMostShown);
}

std::string printable(std::string_view bytes, std::string_view kept) {
  // With something after it, a character that is cut short is replaced like any other mistake.
  std::u32string letters = utf8::utf8to32(utf8::replace_invalid(std::string(bytes) + ' '));
  letters.pop_back();
  for (char32_t& letter : letters) {
    const bool is_control = letter < ' ' || (letter >= 0x7F && letter < 0xA0);
    if (is_control && kept.find(static_cast<char>(letter)) == std::string_view::npos) letter = '?';
  }
  return utf8::utf32to8(letters);
}

std::u32string letters_of(std::string_view bytes) { return utf8::utf8to32(printable(bytes)); }
std::string text_of_letters(std::u32string_view letters) { return utf8::utf32to8(letters); }

std::string printable_utf16(const std::u16string& text) try {
  return printable(utf8::utf16to8(text));
} catch (const utf8::exception&) {
  return "";
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 120;
  return fmt::format("'{}{}'", printable(text.substr(0, kLongest)), text.size() > kLongest ? "..." : "");
}

std::string grouped(uint64_t count) {
  std::string digits = std::to_string(count);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

std::string to_four_digits(double value) {
  return std::abs(value) >= 1e3 && std::abs(value) < 1e7 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string amount_text(double value) {
  return value >= 1e4 && value < 1e15 ? grouped(std::llround(value)) : fmt::format("{:.5g}", value);
}

std::string spelled_within(double value, double spread, int digits) {
  const double shared = spread > 0 ? std::floor(std::log10(std::abs(value) / spread)) : 0;
  return fmt::format("{:.{}g}", value, shared + 4 > digits ? static_cast<int>(std::min(shared + 4, 17.0)) : digits);
}

std::string csv_field(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace inkvis
