// The least and greatest sample of each brick of cells: lets a level change, or a ray, skip most of a volume.
#pragma once

#include <vector>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/level.hpp"

namespace inkvis {

class Backend;
class Device;

/// Cells along a brick's side. Its range covers all their corners, so it reaches one sample into the next brick.
inline constexpr int kBrickSide = 8;
/// Bricks along the side of a block, the upper level of the hierarchy.
inline constexpr int kBlockBricks = 8;

/// In stored units, rounded outward. All NaN is the empty range; some NaN makes it unbounded.
struct alignas(8) ValueRange {
  float low;
  float high;

  INKVIS_HD static ValueRange empty() { return {INFINITY, -INFINITY}; }
  INKVIS_HD bool is_empty() const { return low > high; }
};

enum class BrickState { outside, inside, mixed };

/// Tells from a range which side of a level its samples are on.
class RangeTest {
 public:
  RangeTest() = default;
  explicit RangeTest(const StoredLevel& level);

  INKVIS_HD BrickState operator()(ValueRange range) const {
    const bool all_high = range.low >= cut_up_;
    const bool all_low = range.high < cut_down_;
    if (all_high == all_low) return range.is_empty() ? BrickState::outside : BrickState::mixed;
    return all_high == inside_is_high_ ? BrickState::inside : BrickState::outside;
  }

  /// The level's cut as floats: at or above it, and at or below it.
  float cut_up() const { return cut_up_; }
  float cut_down() const { return cut_down_; }

 private:
  float cut_up_ = 0;
  float cut_down_ = 0;
  bool inside_is_high_ = true;
};

/// One level of the hierarchy, in the device's memory.
struct RangeGrid {
  const ValueRange* ranges = nullptr;
  Extent extent;

  INKVIS_HD uint32_t place_of(Int3 at) const {
    return (static_cast<uint32_t>(at.z) * extent.y + at.y) * extent.x + at.x;
  }
  INKVIS_HD ValueRange operator[](Int3 at) const { return ranges[place_of(at)]; }

  /// The state of `count` bricks along x, as far as the grid reaches.
  INKVIS_HD BrickState run_state(const RangeTest& test, Int3 at, int count) const {
    BrickState state = test((*this)[at]);
    for (int i = 1; i < count; ++i) {
      if (test((*this)[{lesser(at.x + i, extent.x - 1), at.y, at.z}]) != state) state = BrickState::mixed;
    }
    return state;
  }
};

class BrickIndex {
 public:
  BrickIndex(Device& device, const VolumeView& volume);

  RangeGrid bricks() const { return {bricks_.as<ValueRange>(), brick_extent_}; }
  RangeGrid blocks() const { return {blocks_.as<ValueRange>(), block_extent_}; }
  uint64_t bytes() const { return bricks_.size() + blocks_.size(); }
  /// No other index has had it, so it also tells volumes apart where their addresses would not. Never 0.
  uint64_t serial() const { return serial_; }

  /// The share of runs of kRunBricks bricks that a level passes through, from a sample kept on the host.
  double mixed_share(const RangeTest& test) const;
  static constexpr int kRunBricks = 4;

 private:
  uint64_t serial_;
  Extent brick_extent_;
  Extent block_extent_;
  Buffer bricks_;
  Buffer blocks_;
  std::vector<ValueRange> sampled_runs_;
};

}  // namespace inkvis
