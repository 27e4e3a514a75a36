#include "serve/gate.hpp"

#include <fmt/core.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "base/text.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis::serve {
namespace {

/// Its time depends on the lengths alone.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  volatile int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference = difference | (given[i] ^ secret[i]);
  return difference == 0;
}

/// With any port, since a tunnel has its own. Another name may be a web site's, pointed at this address.
bool is_loopback(std::string_view host) {
  const size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && std::ranges::all_of(host.substr(colon + 1), is_digit))
    host = host.substr(0, colon);
  return is_one_of(host, {"127.0.0.1", "localhost", "[::1]"});
}

std::string_view parameter(std::string_view query, const std::string& name) {
  for (const std::string_view field : split(query, '&')) {
    if (field.starts_with(name + "=")) return field.substr(name.size() + 1);
  }
  return {};
}

/// Zero unless it is all digits.
uint64_t number_of(std::string_view text) {
  uint64_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

Verdict refusal(int status, const char* reason) { return {Route::refused, status, reason}; }

}  // namespace

std::string random_token() {
  std::array<uint64_t, 2> bits{};
  if (getrandom(bits.data(), sizeof bits, 0) != sizeof bits)
    throw Error(std::string("the system gives no random numbers for the token: ") + std::strerror(errno));
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

Verdict judge(const Request& request, std::string_view token) {
  if (request.hosts.size() != 1 || !is_loopback(lowered(request.hosts[0])))
    return refusal(403, "inkvis answers only to 127.0.0.1 and localhost. Reach it through ssh -L.");
  const std::string own_origin = "http://" + lowered(request.hosts[0]);
  if (!std::ranges::all_of(request.origins, [&](const std::string& origin) { return lowered(origin) == own_origin; }))
    return refusal(403, "inkvis takes no requests from another site's page.");
  const std::string_view target = request.target, path = target.substr(0, target.find('?'));
  const std::string_view query = target.substr(std::min(path.size() + 1, target.size()));
  if (!is_same_secret(parameter(query, "token"), token))
    return refusal(403, "The token is missing or wrong. Open the whole address that inkvis serve printed.");
  if (request.method != "GET") return refusal(405, "inkvis takes only GET requests.");
  if (request.is_upgrade != (path == "/socket"))
    return refusal(400, "The WebSocket is at /socket, and nothing else is.");
  if (request.is_upgrade)
    return {.route = Route::socket,
            .number = number_of(parameter(query, "tab")),
            .is_reconnecting = parameter(query, "again") == "1"};
  if (path == "/") return {Route::page};
  if (path == "/copied") return {Route::copied_picture};
  if (path == "/download") return {.route = Route::download, .number = number_of(parameter(query, "file"))};
  return refusal(404, "There is no such page.");
}

}  // namespace inkvis::serve
