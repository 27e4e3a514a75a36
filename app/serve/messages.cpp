#include "serve/messages.hpp"

#include <sstream>

#include "base/json.hpp"

namespace inkvis::serve {
namespace {

struct Nonsense {};

double number_in(const Json& json, const char* name, double least, double most) {
  const double value = json.at(name);
  if (!(value >= least && value <= most)) throw Nonsense();
  return value;
}

Message message_of(const Json& json) {
  // A drag can go on far outside the page.
  constexpr double kFarthest = 1e6;
  const std::string type = json.at("type");
  if (type == "size") {
    const Resized size{static_cast<int>(number_in(json, "width", 1, kLongestSide)),
                       static_cast<int>(number_in(json, "height", 1, kLongestSide)),
                       static_cast<float>(number_in(json, "scale", 0.5, 4))};
    if (size.width * size.height > kMostPixels) throw Nonsense();
    return size;
  }
  if (type == "move")
    return Moved{static_cast<float>(number_in(json, "x", -kFarthest, kFarthest)),
                 static_cast<float>(number_in(json, "y", -kFarthest, kFarthest))};
  if (type == "leave") return PointerLeft{};
  if (type == "button") return Clicked{static_cast<int>(number_in(json, "button", 0, 2)), json.at("down")};
  if (type == "wheel") return Scrolled{static_cast<float>(number_in(json, "notches", -100, 100))};
  if (type == "modifiers") return Modifiers{json.at("control"), json.at("shift")};
  if (type == "key") return Pressed{json.at("key"), json.at("repeat")};
  if (type == "text") return Typed{json.at("text")};
  if (type == "shown")
    return Acknowledged{static_cast<uint32_t>(number_in(json, "frame", 0, UINT32_MAX)),
                        number_in(json, "held", 0, 1e9)};
  throw Nonsense();
}

void append_little_endian(std::string& out, int bytes, std::initializer_list<uint64_t> values) {
  for (const uint64_t value : values) {
    for (int i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
  }
}

}  // namespace

std::optional<Message> parse_message(std::string_view text) try {
  std::istringstream in{std::string(text)};
  return message_of(parse_json(in, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 1) throw Nonsense();
    return true;
  }));
} catch (const Json::exception&) {
  return std::nullopt;
} catch (const Nonsense&) {
  return std::nullopt;
}

std::string frame_message(const FrameHeader& header, std::span<const Patch> patches) {
  std::string out;
  append_little_endian(out, 4, {header.number, header.answered});
  append_little_endian(out, 2, {uint64_t(header.width), uint64_t(header.height)});
  for (const Patch& patch : patches) {
    append_little_endian(out, 2, {uint64_t(patch.x), uint64_t(patch.y), uint64_t(patch.width), uint64_t(patch.height)});
    append_little_endian(out, 4, {patch.bytes.size()});
    out += patch.bytes;
  }
  return out;
}

}  // namespace inkvis::serve
