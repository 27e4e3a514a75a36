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

  using Limits = std::numeric_limits<T>;
  static constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::min();

  INKVIS_HD void operator()(uint64_t brick) const {
    const Int3 first = position_of(brick, bricks) * kBrickSide;
    const Int3 last = lesser(first + Int3{1, 1, 1} * kBrickSide, samples.extent - Int3{1, 1, 1});
    T low = kHighest, high = kLowest;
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
    store(brick, low, high, has_nan);
  }

  /// A CPU takes a stretch of bricks at once, first down their columns, which vectorises.
  void run(uint64_t begin, uint64_t end) const {
    constexpr int kStretch = 64, kColumns = kStretch * kBrickSide + 1;
    while (begin < end) {
      const Int3 at = position_of(begin, bricks), first = at * kBrickSide;
      const auto count = static_cast<int>(lesser<uint64_t>(lesser(kStretch, bricks.x - at.x), end - begin));
      const Int3 last = lesser(first + Int3{count, 1, 1} * kBrickSide, samples.extent - Int3{1, 1, 1});
      const int width = last.x - first.x + 1;
      T lows[kColumns], highs[kColumns], nans[kColumns] = {};
      std::fill_n(lows, width, kHighest);
      std::fill_n(highs, width, kLowest);
      for (int z = first.z; z <= last.z; ++z) {
        for (int y = first.y; y <= last.y; ++y) {
          const T* row = samples.address({first.x, y, z});
          for (int x = 0; x < width; ++x) {
            lows[x] = lesser(lows[x], row[x]);
            highs[x] = greater(highs[x], row[x]);
            if constexpr (Limits::has_quiet_NaN) nans[x] += std::isnan(row[x]) ? T{1} : T{0};
          }
        }
      }
      for (int start = 0; start < count * kBrickSide; start += kBrickSide) {
        T low = kHighest, high = kLowest;
        bool has_nan = false;
        for (int x = start; x < lesser(start + kBrickSide + 1, width); ++x) {
          low = lesser(low, lows[x]);
          high = greater(high, highs[x]);
          has_nan |= nans[x] != 0;
        }
        store(begin++, low, high, has_nan);
      }
    }
  }

  INKVIS_HD void store(uint64_t brick, T low, T high, bool has_nan) const {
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
