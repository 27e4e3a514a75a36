// A libFuzzer target for what a client of `inkvis serve` can send: each input is tried as a message, and as a request's
// target, Host and Origin on a line each.
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "serve/gate.hpp"
#include "serve/messages.hpp"

namespace inkvis::serve {
namespace {

bool is_within_limits(const Message& message) {
  if (const auto* size = std::get_if<Resized>(&message))
    return std::min(size->width, size->height) >= 1 && std::max(size->width, size->height) <= kLongestSide &&
           size->width * size->height <= kMostPixels && size->scale > 0;
  if (const auto* moved = std::get_if<Moved>(&message)) return std::isfinite(moved->x + moved->y);
  if (const auto* clicked = std::get_if<Clicked>(&message)) return clicked->button >= 0 && clicked->button < 3;
  if (const auto* scrolled = std::get_if<Scrolled>(&message)) return std::isfinite(scrolled->notches);
  return true;
}

bool admits_a_stranger(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(std::max<size_t>(lines.size(), 2));
  const Request request{
      "GET", std::string(lines[0]), {std::string(lines[1])}, {lines.begin() + 2, lines.end()}, text.size() % 2 == 0};
  const std::string host = lowered(lines[1]);
  const bool is_local = host.starts_with("localhost") || host.starts_with("127.0.0.1") || host.starts_with("[::1]");
  return judge(request, "secret").route != Route::refused && !(is_local && contains(request.target, "token=secret"));
}

}  // namespace
}  // namespace inkvis::serve

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto message = inkvis::serve::parse_message(text);
  if ((message && !inkvis::serve::is_within_limits(*message)) || inkvis::serve::admits_a_stranger(text)) std::abort();
  return 0;
}
