// A value that is made on first use, by whichever thread asks first.
#pragma once

#include <mutex>
#include <optional>

namespace inkvis {

template <class Value>
class Once {
 public:
  /// Other threads wait while `make` runs. If it throws, the next call tries again.
  template <class Make>
  const Value& get(Make make) const {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

  /// Null if it has not been made.
  const Value* if_made() const {
    const std::lock_guard lock(mutex_);
    return value_ ? &*value_ : nullptr;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace inkvis
