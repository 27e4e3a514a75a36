#include "scene/value_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace inkvis {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("'{}' is not {}", text, expected));
}

template <class T, class... Base>
std::optional<T> number(std::string_view text, Base... base) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

template <class T>
T required(std::optional<T> value, std::string_view text, std::string_view expected) {
  if (!value) refuse(text, expected);
  return *value;
}

std::vector<std::string_view> exactly(size_t count, std::string_view text, char separator, std::string_view expected) {
  std::vector<std::string_view> parts = split(text, separator);
  if (parts.size() != count) refuse(text, expected);
  return parts;
}

template <class T>
Vec3<T> triple(std::string_view text, char separator, std::string_view expected) {
  const auto parts = exactly(3, text, separator, expected);
  const auto at = [&](int i) { return required(number<T>(parts[i]), text, expected); };
  return {at(0), at(1), at(2)};
}

}  // namespace

template <>
bool parse(std::string_view text) {
  if (text != "true" && text != "false") refuse(text, "true or false");
  return text == "true";
}

template <>
int parse(std::string_view text) {
  return required(number<int>(text), text, "a whole number");
}

template <>
uint64_t parse(std::string_view text) {
  return required(number<uint64_t>(text), text, "a whole number from 0");
}

template <>
double parse(std::string_view text) {
  return required(number<double>(text), text, "a finite number");
}

template <>
float parse(std::string_view text) {
  return required(number<float>(text), text, "a finite number");
}

template <>
std::string parse(std::string_view text) {
  return std::string(text);
}

template <>
Extent parse(std::string_view text) {
  constexpr std::string_view kExpected = "a size such as 256x256x128";
  const Extent extent = triple<int>(text, 'x', kExpected);
  if (std::min({extent.x, extent.y, extent.z}) < 1) refuse(text, kExpected);
  return extent;
}

template <>
Double3 parse(std::string_view text) {
  return triple<double>(text, ',', "three numbers such as 1,1,2.5");
}

template <>
std::vector<Seed> parse(std::string_view text) {
  std::vector<Seed> seeds;
  if (text.empty()) return seeds;
  for (const std::string_view entry : split(text, '/')) {
    const size_t mark = entry.find('@');
    Seed& seed = seeds.emplace_back();
    seed.point = triple<double>(entry.substr(0, mark), ',', "positions such as 4,5,6 or 4,5,6/7,8,9");
    if (mark == std::string_view::npos) continue;
    const int surface = parse<int>(entry.substr(mark + 1));
    if (surface < 1) throw UsageError("the surfaces after @ count from 1");
    seed.surface = surface - 1;
  }
  return seeds;
}

template <>
Srgb parse(std::string_view text) {
  if (text == "white") return {1, 1, 1};
  if (text == "black") return {};
  const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  const uint32_t rgb =
      required(digits.size() == 6 ? number<uint32_t>(digits, 16) : std::nullopt, text, "a colour such as #e8c9a0");
  return Vec3<uint32_t>{rgb >> 16, rgb >> 8 & 255, rgb & 255}.as<float>() / 255;
}

template <>
Box parse(std::string_view text) {
  constexpr std::string_view kExpected = "three rising ranges of sample indices, such as 0:99,20:80,:";
  const auto ranges = exactly(3, text, ',', kExpected);
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto ends = split(ranges[axis], ':');
    if (ends.size() != 2) refuse(text, kExpected);
    box.low[axis] = ends[0].empty() ? 0 : required(number<int>(ends[0]), text, kExpected);
    box.high[axis] = ends[1].empty() ? kMaxAxis : required(number<int>(ends[1]), text, kExpected);
    if (box.low[axis] < 0 || box.high[axis] < box.low[axis]) refuse(text, kExpected);
  }
  return box;
}

template <>
Range parse(std::string_view text) {
  constexpr std::string_view kExpected = "a rising range such as -100:300";
  const auto ends = exactly(2, text, ':', kExpected);
  const Range range{required(number<double>(ends[0]), text, kExpected),
                    required(number<double>(ends[1]), text, kExpected)};
  if (!(range.low < range.high)) refuse(text, kExpected);
  return range;
}

template <>
Level parse(std::string_view text) {
  constexpr std::string_view kExpected = "a level: give a number, sigmas (3sigma), a percentile (99%), otsu or auto";
  text = trimmed(text);
  if (text == "auto") return {};
  if (text == "otsu") return {Level::Kind::otsu};
  const auto before = [&](std::string_view ending) {
    return required(number<double>(text.substr(0, text.size() - ending.size())), text, kExpected);
  };
  if (text.ends_with("sigma")) return {Level::Kind::sigma, before("sigma")};
  if (!text.ends_with('%')) return Level::of(before(""));
  if (before("%") < 0 || before("%") > 100) refuse(text, "a percentile from 0% to 100%");
  return {Level::Kind::percent, before("%")};
}

template <>
TransferPoint parse(std::string_view text) {
  constexpr std::string_view kExpected = "a point such as 300:0.2:#e8c9a0, with an opacity from 0 to 1";
  const auto parts = exactly(3, text, ':', kExpected);
  const TransferPoint point{parse<double>(parts[0]), parse<float>(parts[1]), parse<Srgb>(parts[2])};
  if (point.opacity < 0 || point.opacity > 1) refuse(text, kExpected);
  return point;
}

size_t choose(const std::vector<std::string>& choices, std::string_view text) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end()) refuse(text, "one of " + join(choices, ", "));
  return found - choices.begin();
}

uint64_t parse_bytes(std::string_view text) {
  constexpr std::string_view kExpected = "a size such as 2GiB or 500M";
  const size_t digits = std::min(text.find_first_not_of("0123456789. "), text.size());
  std::string unit(text.substr(digits));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  if (power == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib"))
    refuse(text, kExpected);
  const double bytes =
      std::ldexp(required(number<double>(text.substr(0, digits)), text, kExpected), 10 * static_cast<int>(power));
  if (bytes < 1 || bytes > 0x1p62) refuse(text, kExpected);
  return static_cast<uint64_t>(bytes);
}

std::string to_text(bool value) { return value ? "true" : "false"; }
std::string to_text(int value) { return std::to_string(value); }
std::string to_text(uint64_t value) { return std::to_string(value); }
std::string to_text(double value) { return fmt::format("{}", value); }
std::string to_text(float value) { return fmt::format("{}", value); }
std::string to_text(const std::string& value) { return value; }
std::string to_text(Extent value) { return fmt::format("{}x{}x{}", value.x, value.y, value.z); }
std::string to_text(Double3 value) { return fmt::format("{},{},{}", value.x, value.y, value.z); }
std::string to_text(Range value) { return fmt::format("{}:{}", value.low, value.high); }

std::string to_text(const std::vector<Seed>& seeds) {
  std::vector<std::string> entries;
  entries.reserve(seeds.size());
  for (const auto& [point, surface] : seeds)
    entries.push_back(to_text(point) + (surface ? fmt::format("@{}", *surface + 1) : ""));
  return join(entries, "/");
}

std::string to_text(Srgb colour) {
  const Int3 bytes = (colour * 255 + Float3{0.5F, 0.5F, 0.5F}).as<int>();
  return fmt::format("#{:02x}{:02x}{:02x}", bytes.x, bytes.y, bytes.z);
}

std::string to_text(Box value) {
  return fmt::format("{}:{},{}:{},{}:{}", value.low.x, value.high.x, value.low.y, value.high.y, value.low.z,
                     value.high.z);
}

std::string to_text(Level value) {
  switch (value.kind) {
    case Level::Kind::automatic: return "auto";
    case Level::Kind::otsu: return "otsu";
    case Level::Kind::sigma: return to_text(value.amount) + "sigma";
    case Level::Kind::percent: return to_text(value.amount) + "%";
    case Level::Kind::value: break;
  }
  return to_text(value.amount);
}

std::string to_text(const TransferPoint& value) {
  return fmt::format("{}:{}:{}", value.value, value.opacity, to_text(value.colour));
}

}  // namespace inkvis
