// Checks for our own mistakes, in host code. They stay on in release builds, since stopping is better than a wrong
// surface. Bad input gets an Error instead.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#define INKVIS_ASSERT(condition) \
  ((condition) ? static_cast<void>(0) : ::inkvis::assertion_failed(#condition, __FILE__, __LINE__))

namespace inkvis {

/// Set inside another program, which only the call must stop for. A failure then throws std::logic_error.
inline bool assertions_throw = false;

[[noreturn]] inline void assertion_failed(const char* condition, const char* file, int line) {
  char message[512];
  std::snprintf(message, sizeof message, "inkvis: %s:%d expected that %s; please report this", file, line, condition);
  if (assertions_throw) throw std::logic_error(message);
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

}  // namespace inkvis
