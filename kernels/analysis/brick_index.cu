#include "inkvis/analysis/brick_index.hpp"

#include <algorithm>

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

constexpr int kSampledRuns = 256;

INKVIS_HD float rounded_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -INFINITY) : nearest;
}

INKVIS_HD float rounded_up(double value) { return -rounded_down(-value); }

uint64_t next_serial() {
  static std::atomic<uint64_t> count = 0;
  return ++count;
}

Extent groups_of(Extent extent, int side) {
  return {divide_up(extent.x, side), divide_up(extent.y, side), divide_up(extent.z, side)};
}

template <class T>
struct MeasureBrick {
  Samples<T> samples;
  Extent bricks;
  ValueRange* ranges;

  INKVIS_HD void operator()(uint64_t brick) const {
    using Limits = std::numeric_limits<T>;
    const Int3 first = position_of(brick, bricks) * kBrickSide;
    const Int3 last = lesser(first + Int3{1, 1, 1} * kBrickSide, samples.extent - Int3{1, 1, 1});
    T low = Limits::has_infinity ? Limits::infinity() : Limits::max();
    T high = Limits::has_infinity ? -Limits::infinity() : Limits::min();
    bool has_nan = false;
    for (int z = first.z; z <= last.z; ++z) {
      for (int y = first.y; y <= last.y; ++y) {
        const T* row = samples.address({first.x, y, z});
        INKVIS_UNROLL
        for (int x = 0; x <= kBrickSide; ++x) {
          const T sample = row[lesser(x, last.x - first.x)];
          low = lesser(low, sample);
          high = greater(high, sample);
          if constexpr (Limits::has_quiet_NaN) has_nan |= std::isnan(sample);
        }
      }
    }
    if (has_nan && low <= high) {
      ranges[brick] = {-INFINITY, INFINITY};
    } else if constexpr (std::is_same_v<Real<T>, float>) {
      ranges[brick] = {static_cast<float>(low), static_cast<float>(high)};
    } else {
      ranges[brick] = {rounded_down(low), rounded_up(high)};
    }
  }
};

/// Bricks overlap, so an all-NaN one beside others always has an unbounded neighbour.
INKVIS_HD ValueRange join_ranges(const RangeGrid& grid, Int3 first, Extent size) {
  const Int3 end = lesser(first + size, grid.extent);
  ValueRange joined = ValueRange::empty();
  for (int z = first.z; z < end.z; ++z) {
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) {
        const ValueRange range = grid[{x, y, z}];
        joined = {lesser(joined.low, range.low), greater(joined.high, range.high)};
      }
    }
  }
  return joined;
}

struct MeasureBlock {
  RangeGrid bricks;
  Extent blocks;
  ValueRange* ranges;

  INKVIS_HD void operator()(uint64_t block) const {
    ranges[block] = join_ranges(bricks, position_of(block, blocks) * kBlockBricks, Int3{1, 1, 1} * kBlockBricks);
  }
};

struct SampleRun {
  RangeGrid bricks;
  ValueRange* ranges;

  INKVIS_HD void operator()(uint64_t run) const {
    Int3 at = position_of(scramble(run) % sample_count(bricks.extent), bricks.extent);
    at.x -= at.x % BrickIndex::kRunBricks;
    ranges[run] = join_ranges(bricks, at, {BrickIndex::kRunBricks, 1, 1});
  }
};

}  // namespace

RangeTest::RangeTest(const StoredLevel& level)
    : cut_up_(rounded_up(level.cut)), cut_down_(rounded_down(level.cut)), inside_is_high_(level.inside_is_high) {}

BrickIndex::BrickIndex(Device& device, const VolumeView& volume)
    : serial_(next_serial()),
      brick_extent_(groups_of(volume.extent, kBrickSide)),
      block_extent_(groups_of(brick_extent_, kBlockBricks)),
      bricks_(sample_count(brick_extent_) * sizeof(ValueRange), device.memory()),
      blocks_(sample_count(block_extent_) * sizeof(ValueRange), device.memory()) {
  visit_type(volume.type, [&]<class T>(T) {
    for_each(device, "index bricks", sample_count(brick_extent_),
             MeasureBrick<T>{Samples<T>(volume), brick_extent_, bricks_.as<ValueRange>()});
  });
  for_each(device, "index blocks", sample_count(block_extent_),
           MeasureBlock{bricks(), block_extent_, blocks_.as<ValueRange>()});
  const Buffer runs(kSampledRuns * sizeof(ValueRange), device.memory());
  for_each(device, "sample bricks", kSampledRuns, SampleRun{bricks(), runs.as<ValueRange>()});
  sampled_runs_ = device.download(runs.as<ValueRange>(), kSampledRuns);
}

double BrickIndex::mixed_share(const RangeTest& test) const {
  const auto is_mixed = [&](ValueRange range) { return test(range) == BrickState::mixed; };
  return static_cast<double>(std::count_if(sampled_runs_.begin(), sampled_runs_.end(), is_mixed)) / kSampledRuns;
}

}  // namespace inkvis
