#include "volume/io/numbered.hpp"

#include <algorithm>
#include <numeric>

#include "volume/io/numbers.hpp"
#include "volume/io/paths.hpp"

namespace inkvis::io {
namespace {

/// As a name spells it. Whether its dash is a sign, and its point a decimal one, shows only beside the other names.
struct Number {
  bool has_dash = false;
  /// Whether the dash follows a letter or a digit, as one that parts words does.
  bool dash_joins = false;
  std::string whole, fraction, exponent;

  bool operator==(const Number&) const = default;
};

struct Name {
  std::string pattern;
  std::vector<Number> numbers;
};

std::string take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return std::string(digits);
}

bool starts_with_digit_after(std::string_view text, std::string_view prefix) {
  return text.size() > prefix.size() && text.starts_with(prefix) && is_digit(text[prefix.size()]);
}

/// `in_dotted_run` says that digits and a point come before it.
Number take_number(std::string_view& text, bool in_dotted_run) {
  Number number{.whole = take_digits(text)};
  // In a run such as 1.2.840, as in a UID, no point is a decimal one.
  if (!in_dotted_run && starts_with_digit_after(text, ".")) {
    std::string_view rest = text.substr(1);
    std::string fraction = take_digits(rest);
    if (starts_with_digit_after(rest, ".")) return number;
    number.fraction = std::move(fraction);
    text = rest;
  }
  if (starts_with_digit_after(text, "e-") || starts_with_digit_after(text, "e+")) {
    number.exponent = text.substr(0, 2);
    text.remove_prefix(2);
    number.exponent += take_digits(text);
  }
  return number;
}

Name parse_name(const std::string& path) {
  const std::string lower = lowered(file_name(path));
  Name name;
  for (std::string_view rest = lower; !rest.empty();) {
    const bool dash = starts_with_digit_after(rest, "-");
    const bool plus = starts_with_digit_after(rest, "+");
    if (!dash && !plus && !is_digit(rest[0])) {
      name.pattern += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(dash || plus ? 1 : 0);
    Number& number = name.numbers.emplace_back(take_number(rest, !dash && name.pattern.ends_with("#.")));
    number.has_dash = dash;
    number.dash_joins =
        dash && !name.pattern.empty() && !contains("_-=( ", name.pattern.substr(name.pattern.size() - 1));
    while (name.pattern.ends_with(' ')) name.pattern.pop_back();  // Numbers may be padded with spaces.
    name.pattern += '#';
  }
  return name;
}

/// Wide enough for time stamps in nanoseconds.
using Value = long double;

Value value_of_digits(const std::string& digits) {
  return std::accumulate(digits.begin(), digits.end(), Value{}, [](Value sum, char c) { return sum * 10 + (c - '0'); });
}

/// Each file's value of one number: as one column, or as two where its point only parts two counters.
std::vector<std::vector<Value>> columns_of(const std::vector<Name>& names, size_t place) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(names, [&](const Name& name) { return test(name.numbers[place]); });
  };
  // A dash that every name has after a word, as in slice-7, is no sign.
  const bool is_signed = any([](const Number& n) { return !n.dash_joins; });
  // Decimals are written to one width, or else without zeros at the end. So 3.9, 3.10 is a counter after a point,
  // unless a 3.05 is among them.
  const size_t width = names[0].numbers[place].fraction.size();
  const bool is_counter = any([&](const Number& n) { return n.fraction.size() != width; }) &&
                          any([](const Number& n) { return n.fraction.size() > 1 && n.fraction.ends_with('0'); }) &&
                          !any([](const Number& n) { return n.fraction.size() > 1 && n.fraction.starts_with('0'); });
  std::vector<std::vector<Value>> columns(is_counter ? 2 : 1);
  for (const Name& name : names) {
    const Number& number = name.numbers[place];
    const bool is_whole = is_counter || (number.fraction.empty() && number.exponent.empty());
    const Value value = is_whole ? value_of_digits(number.whole)
                                 : *to_real(fmt::format("{}.{}0{}", number.whole, number.fraction, number.exponent));
    columns[0].push_back(number.has_dash && is_signed ? -value : value);
    if (is_counter) columns[1].push_back(value_of_digits(number.fraction));
  }
  return columns;
}

/// The files in the order of one column.
struct Order {
  std::vector<size_t> files;
  bool is_distinct = true;
  /// The places in `files` that follow a step well above the usual one.
  std::vector<size_t> gaps;

  explicit Order(const std::vector<Value>& values) : files(values.size()) {
    std::iota(files.begin(), files.end(), 0);
    std::ranges::sort(files, {}, [&](size_t file) { return values[file]; });
    const auto step_to = [&](size_t i) { return values[files[i]] - values[files[i - 1]]; };
    std::vector<Value> steps;
    for (size_t i = 1; i < files.size(); ++i) steps.push_back(step_to(i));
    is_distinct = std::ranges::all_of(steps, [](Value step) { return step > 0; });
    if (!is_distinct) return;
    std::ranges::sort(steps);
    for (size_t i = 1; i < files.size(); ++i) {
      if (step_to(i) > 1.5 * steps[(steps.size() - 1) / 2]) gaps.push_back(i);
    }
  }
};

}  // namespace

std::string name_pattern(const std::string& path) { return parse_name(path).pattern; }

std::vector<std::string> numbered_siblings(const std::string& path) {
  const Name own = parse_name(path);
  if (own.numbers.empty()) return {path};
  std::vector<std::vector<std::string>> by_place(own.numbers.size(), {path});
  for (const std::string& other : files_beside(path)) {
    const Name name = parse_name(other);
    if (name.pattern != own.pattern || name.numbers.size() != own.numbers.size()) continue;
    const auto [mine, theirs] = std::ranges::mismatch(own.numbers, name.numbers);
    if (mine != own.numbers.end() && std::equal(mine + 1, own.numbers.end(), theirs + 1))
      by_place[mine - own.numbers.begin()].push_back(other);
  }
  return *std::max_element(by_place.rbegin(), by_place.rend(), [](auto& a, auto& b) { return a.size() < b.size(); });
}

std::string sort_by_number(std::vector<std::string>& files) {
  if (files.size() < 2) return {};
  std::vector<Name> names(files.size());
  std::ranges::transform(files, names.begin(), parse_name);
  const size_t places =
      std::ranges::min_element(names, {}, [](const Name& name) { return name.numbers.size(); })->numbers.size();
  // Of several numbers that differ in every name, the first that has no gaps counts, or else the first.
  std::optional<Order> best;
  for (size_t place = 0; place < places; ++place) {
    for (const std::vector<Value>& column : columns_of(names, place)) {
      Order order(column);
      if (order.is_distinct && (!best || (order.gaps.empty() && !best->gaps.empty()))) best = std::move(order);
    }
  }
  if (!best) {
    fail_with({.kind = Advice::Kind::turn_on, .options = {LoadOption::sequence}, .before = "name one of them and"},
              "its files are numbered along more than one axis");
  }
  const std::vector<std::string> unsorted = files;
  std::ranges::transform(best->files, files.begin(), [&](size_t file) { return unsorted[file]; });
  if (best->gaps.empty()) return {};
  const size_t gap = best->gaps[0], more = best->gaps.size() - 1;
  return fmt::format("The numbers in the names have a gap between {} and {}{}; check that no file is missing.",
                     quote(file_name(files[gap - 1])), quote(file_name(files[gap])),
                     more > 0 ? fmt::format(", and {} more", more) : "");
}

}  // namespace inkvis::io
