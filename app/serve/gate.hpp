// Decides which HTTP requests are the owner's, and what each asks for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace inkvis::serve {

/// 128 bits from the kernel, as hexadecimal digits. Throws Error.
std::string random_token();

struct Request {
  std::string method, target;
  /// Every value of each of these headers.
  std::vector<std::string> hosts, origins;
  bool is_upgrade = false;
};

enum class Route { refused, page, socket, download, copied_picture };

struct Verdict {
  Route route = Route::refused;
  /// Of a refusal. The reason holds nothing from the request.
  int status = 0;
  const char* reason = "";
  /// That of a download, or the one that a socket's tab has drawn for itself.
  uint64_t number = 0;
  /// Whether the tab is only mending its connection, which must not take the session from another.
  bool is_reconnecting = false;
};

Verdict judge(const Request& request, std::string_view token);

}  // namespace inkvis::serve
