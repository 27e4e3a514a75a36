// An array made to order for the race, and the check of what a strategy made of it.
#pragma once

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/device/device.hpp"
#include "inkvis/lab/array.hpp"

namespace inkvis::lab {

class MadeArray {
 public:
  /// Throws Error for a recipe outside its limits, and TooLarge.
  MadeArray(Device& device, const ArrayRecipe& recipe);

  const AnyArray& array() const { return array_; }
  /// By a plain loop over the input.
  uint64_t kept() const { return kept_; }

  /// Fills the output with elements that are not kept.
  void spoil_output(Device& device) const;
  /// Whether the output starts with exactly the kept elements: in their order, if that is kept.
  bool matches(Device& device, uint64_t count, Ordering ordering) const;

 private:
  Buffer input_;
  Buffer output_;
  /// For each stretch of the input, how many kept elements come before it.
  Buffer starts_;
  AnyArray array_;
  uint64_t kept_ = 0;
};

}  // namespace inkvis::lab
