// Division by a number that is fixed for a whole launch, as a multiplication.
#pragma once

#include "inkvis/core/portable.hpp"

namespace inkvis {

/// Exact for every 32-bit dividend. After Granlund and Montgomery, "Division by Invariant Integers using
/// Multiplication", 1994.
class Divider {
 public:
  explicit Divider(uint32_t divisor = 1) {
    while ((uint64_t{1} << shift_) < divisor) ++shift_;
    multiplier_ = static_cast<uint32_t>((((uint64_t{1} << shift_) - divisor) << 32) / divisor + 1);
  }

  INKVIS_HD uint32_t divide(uint32_t value) const {
    return static_cast<uint32_t>(((uint64_t{value} * multiplier_ >> 32) + value) >> shift_);
  }

 private:
  uint32_t multiplier_;
  uint32_t shift_ = 0;
};

}  // namespace inkvis
