// What steering sums for each label.
#pragma once

#include "inkvis/labels/fan.hpp"

namespace inkvis::labelling {

/// A label's sums, in one word, since a GPU waits for atomic additions. From the lowest bit: its voxels; its odd nodes
/// that feel pressure; and its gain. The last two wrap round, but not for a label that is small.
struct Tally {
  /// A label has at most four odd nodes for each voxel. On a larger one, the errors cancel.
  static constexpr uint32_t kSmall = 1 << 14;
  /// Of a voxel, as RoughFans give a gain.
  static constexpr uint32_t kTwelfth = RoughFans::kUnits * RoughFans::kUnits * RoughFans::kUnits / 2;
  uint32_t voxels;
  uint16_t nodes;
  /// In twelfths of a voxel.
  int16_t gain;

  /// Of one part of an odd node.
  INKVIS_HD static uint64_t term(bool is_counted, int column, uint32_t corners, uint32_t gain) {
    // Of the two odd nodes of a wall across x, one has it between its low corners in z.
    const auto has = [&](int corner) { return static_cast<int>(corners >> corner & 1); };
    const int voxels = column * (has(0) - has(1) + has(2) - has(3));
    return int64_t{voxels} + (uint64_t{(gain + kTwelfth / 2) / kTwelfth << 16 | (is_counted ? 1 : 0)} << 32);
  }
};

INKVIS_HD bool feels_pressure(const Node& node) { return greater<uint32_t>(node.is_junction(), node.pins) == 0; }

}  // namespace inkvis::labelling
