// The ceiling that memory-bound stages are judged against.
#pragma once

#include <algorithm>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/stopwatch.hpp"

namespace inkvis {

/// Bytes read plus bytes written per millisecond, in a copy within the back end's memory that no cache holds.
inline double measure_copy_rate(Backend& backend) {
  const uint64_t bytes = std::min<uint64_t>(backend.on_gpu() ? 2ULL << 30 : 256 << 20, backend.available_bytes() / 8);
  const Buffer from(bytes, backend.memory());
  const Buffer to(bytes, backend.memory());
  backend.fill(from.data(), 0x5a, bytes);
  std::vector<double> times(7);
  for (double& time : times) time = backend.milliseconds([&] { backend.start_copy(to.data(), from.data(), bytes); });
  return 2 * static_cast<double>(bytes) / median(times);
}

}  // namespace inkvis
