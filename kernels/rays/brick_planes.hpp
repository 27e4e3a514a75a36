// A linear bound on the field in each brick. Where the field is smooth, it tells a ray how far it can go into a brick
// that the surface crosses, so that one which grazes the surface reads no samples.
#pragma once

#include "inkvis/analysis/brick_index.hpp"

namespace inkvis::rays {

/// At `p` from the brick's first sample, the field less the low end of the brick's range lies from
/// `dot(slope, p) + low` to `dot(slope, p) + high`. What holds at the samples holds for their trilinear interpolant.
struct BrickPlane {
  Float3 slope;
  float low = -INFINITY;
  float high = INFINITY;
};

/// They take 20 bytes a brick, and change nothing but speed.
class BrickPlanes {
 public:
  explicit BrickPlanes(Device& device);

  /// In the order of the index's bricks. Null if memory is short, and the first time that a volume is asked for, so
  /// that steps of a series that show once are not read twice.
  const BrickPlane* of(const VolumeView& volume, const BrickIndex& index);

 private:
  Device& device_;
  Buffer planes_;
  uint64_t serial_ = 0;
  bool is_fitted_ = false;
};

}  // namespace inkvis::rays
