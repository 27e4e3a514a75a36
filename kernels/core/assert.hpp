// Checks for our own mistakes, in host code. They stay on in release builds, since stopping is better than a wrong
// surface. Bad input gets an Error instead.
#pragma once

#include <cstdio>
#include <cstdlib>

#define INKVIS_ASSERT(condition) \
  ((condition) ? static_cast<void>(0) : ::inkvis::assertion_failed(#condition, __FILE__, __LINE__))

namespace inkvis {

[[noreturn]] inline void assertion_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "inkvis: %s:%d expected that %s; please report this\n", file, line, condition);
  std::abort();
}

}  // namespace inkvis
