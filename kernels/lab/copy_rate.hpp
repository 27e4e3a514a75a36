// The ceiling that memory-bound stages are judged against.
#pragma once

#include <algorithm>

#include "inkvis/core/stopwatch.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Bytes read plus bytes written per millisecond, in a copy within the device's memory that no cache holds.
inline double measure_copy_rate(Device& device) {
  const uint64_t bytes = std::min<uint64_t>(device.on_gpu() ? 2ULL << 30 : 256 << 20, device.free_bytes() / 8);
  const Buffer from(bytes, device.overhead_memory());
  const Buffer to(bytes, device.overhead_memory());
  device.fill(from.data(), 0x5a, bytes);
  std::vector<double> times(7);
  for (double& time : times) time = device.milliseconds([&] { device.start_copy(to.data(), from.data(), bytes); });
  return 2 * static_cast<double>(bytes) / median(times);
}

}  // namespace inkvis
