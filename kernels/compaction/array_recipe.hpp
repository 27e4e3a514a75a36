// A plain array for the strategies to race on. They keep its odd elements.
#pragma once

#include <cstdint>

namespace inkvis {

inline constexpr uint32_t kElementWidths[] = {1, 2, 4, 8, 16};
inline constexpr uint64_t kMaxArrayElements = 1 << 30;

struct ArrayRecipe {
  uint64_t size = 0;
  /// In bytes: one of kElementWidths.
  uint32_t width = 4;
  /// The chance that a cluster is kept.
  double share = 0.5;
  /// This many neighbours are kept or dropped together.
  uint32_t cluster = 1;

  /// Past most caches at the usual width, and quick enough to follow a slider.
  static constexpr uint64_t usual_size(bool on_gpu) { return on_gpu ? 1 << 26 : 1 << 24; }

  bool operator==(const ArrayRecipe&) const = default;
};

}  // namespace inkvis
