// A small table that kernels read, and that seldom changes.
#pragma once

#include <algorithm>
#include <span>

#include "inkvis/device/device.hpp"

namespace inkvis {

class ResidentTable {
 public:
  explicit ResidentTable(Device& device) : device_(device), resident_(device.overhead_memory()) {}

  /// Where `items` are in the device's memory, for work that is enqueued from now on. It copies them only if they have
  /// changed, and does not wait for that.
  template <class T>
  const T* hold(const std::vector<T>& items) {
    const auto bytes = std::as_bytes(std::span(items));
    if (!bytes.empty() && !std::ranges::equal(bytes, held_)) {
      held_.clear();
      resident_.reserve(bytes.size());
      held_.assign(bytes.begin(), bytes.end());
      device_.start_copy(resident_.data(), held_.data(), held_.size());
    }
    return resident_.as<T>();
  }

 private:
  Device& device_;
  /// Pageable, so CUDA has taken its own copy by the time that `start_copy` returns.
  std::vector<std::byte> held_;
  Buffer resident_;
};

}  // namespace inkvis
