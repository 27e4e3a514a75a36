// Finds the active bars, and gives them and their vertices and triangles places.
//
// A block takes 31 bars that follow each other, and a spare one for the bits after them. Its three warps each fill one
// part of those bars' rows in shared memory, and then share out the bars that may be active.
#include "inkvis/surface/cuda/bars.cuh"
#include "inkvis/surface/cuda/screen.cuh"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::cuda::bars {
namespace {

constexpr int kSelectThreads = kParts * kWarpSize;

/// Where rows of bars end with the tile, it needs no spare bar, and its loads are aligned.
INKVIS_HD uint32_t tile_bars(const Bars& bars) {
  return bars.extent.x <= static_cast<int>(kWarpSize) && count_bits(bars.extent.x) == 1 ? kWarpSize : kWarpSize - 1;
}

/// The last tiles go first, since the L2 cache still holds what classification did last.
__device__ __forceinline__ uint32_t first_bar(const Bars& bars) {
  return (gridDim.x - 1 - blockIdx.x) * tile_bars(bars);
}

/// By row and bar. The spare column keeps one bar's rows in different banks.
using TileBits = uint32_t[kRows][kWarpSize + 1];

/// The bar that a lane stands for.
struct LaneBar {
  uint32_t number;
  Int3 start;
  bool is_spare;
  /// Whether it has samples in the box, and whether its last cells have their far corners there.
  bool in_box, continues;

  __device__ LaneBar(const Bars& bars, const Box& box)
      : number(first_bar(bars) + lane_index()),
        start(bars.start(lesser(number, bars.count - 1))),
        is_spare(lane_index() == tile_bars(bars)) {
    const Box shared = Box{start, start + Int3{kWordBits - 1, kBrickSide - 1, kBrickSide - 1}}.within(box);
    const Extent size = shared.extent();
    in_box = number < bars.count && lesser(lesser(size.x, size.y), size.z) > 0;
    continues = start.x + kWordBits <= box.high.x;
  }
};

/// Each source fills the calling warp's part of the tile, ends with a barrier, and returns a mask of the lanes whose
/// bars may be active. Past the box, a row stands in for its neighbour, and so nothing crosses.
struct FromPlane {
  static constexpr Stage kFirstStage = Stage::select;

  __device__ uint32_t fill(const BitPlane& plane, const LaneBar& bar, TileBits& tile) const {
    const int first_slice = bar.start.z + static_cast<int>(warp_index()) * kParts;
    uint32_t rows[kPartRows];
#pragma unroll
    for (int r = 0; r < kPartRows; ++r) {
      const Int3 at{bar.start.x, lesser(bar.start.y + r % kSide, plane.box.high.y),
                    lesser(first_slice + r / kSide, plane.box.high.z)};
      rows[r] = __ldcs(plane.bits + plane.word_at(at));
    }
    uint32_t any = 0, all = ~0U;
#pragma unroll
    for (int r = 0; r < kPartRows; ++r) {
      tile[warp_index() * kPartRows + r][lane_index()] = rows[r];
      any |= rows[r];
      all &= rows[r];
    }
    const auto lanes_with = [&](uint32_t bits) {
      const uint32_t next = __shfl_down_sync(kAllLanes, bits, 1);
      return __ballot_sync(kAllLanes, bits != 0 || (bar.continues && (next & 1) != 0));
    };
    __shared__ uint2 sides[kParts];
    const uint2 own{lanes_with(any), lanes_with(~all)};
    if (lane_index() == 0) sides[warp_index()] = own;
    __syncthreads();  // Publishes the tile and `sides`.
    return (sides[0].x | sides[1].x | sides[2].x) & (sides[0].y | sides[1].y | sides[2].y);
  }
};

template <class T>
struct FromBricks {
  static constexpr Stage kFirstStage = Stage::classify;
  static constexpr int kBricks = BrickIndex::kRunBricks;

  Samples<T> samples;
  Threshold<T> threshold;
  RangeGrid bricks;
  RangeTest test;

  __device__ uint32_t fill(const BitPlane& plane, const LaneBar& bar, TileBits& tile) const {
    const Int3 first = bar.start / kBrickSide;
    uint32_t inside = 0, mixed = 0;
#pragma unroll
    for (int i = 0; i < kBricks; ++i) {
      const BrickState state = test(bricks[{lesser(first.x + i, bricks.extent.x - 1), first.y, first.z}]);
      inside |= state == BrickState::inside ? 0xffU << 8 * i : 0;
      mixed |= state == BrickState::mixed && bar.in_box ? 1 << i : 0;
    }
    // Of the spare bar, only the first bits are wanted.
    if (bar.is_spare) mixed &= bar.start.x > 0 ? 1 : 0;
    const uint32_t candidates = __ballot_sync(kAllLanes, mixed != 0);
    if (candidates == 0) return 0;

#pragma unroll
    for (int r = 0; r < kPartRows; ++r) tile[warp_index() * kPartRows + r][lane_index()] = inside;
    __shared__ uint16_t lists[kParts][kWarpSize * kBricks];
    uint16_t* list = lists[warp_index()];
    const uint32_t count = selecting::list_candidates(mixed, kBricks, list);
    for (uint32_t done = 0; done < count; done += kBricks) {
      // Eight lanes read across each of four bricks. Spare ones repeat the last.
      const auto listed = [&](uint32_t i) { return list[lesser(done + i, count - 1)]; };
      const uint32_t brick = listed(lane_index() / kBrickSide);
      const auto of_bar = [&](int value) { return __shfl_sync(kAllLanes, value, static_cast<int>(brick / kBricks)); };
      const Int3 at{of_bar(bar.start.x) + static_cast<int>(brick % kBricks * kBrickSide + lane_index() % kBrickSide),
                    of_bar(bar.start.y), of_bar(bar.start.z) + static_cast<int>(warp_index()) * kParts};
      const uint32_t row = selecting::transpose_rounds<kWarpSize>(classify_part(at, plane.box.high));
      if (lane_index() >= kPartRows) continue;
      auto* bytes = reinterpret_cast<uint8_t*>(tile[warp_index() * kPartRows + lane_index()]);
#pragma unroll
      for (uint32_t i = 0; i < kBricks; ++i) bytes[listed(i)] = row >> 8 * i;
    }
    __syncthreads();  // Publishes the tile.
    return candidates;
  }

  /// One bit for each row of the part that starts `at` a sample.
  __device__ uint32_t classify_part(Int3 at, Int3 last) const {
    T column[kPartRows];
    const uint32_t row_bytes = samples.extent.x * sizeof(T);
#pragma unroll
    for (int z = 0; z < kParts; ++z) {
      const T* slice = opaque(samples.address(lesser(at + Int3{0, 0, z}, last)));
#pragma unroll
      for (int y = 0; y < kSide; ++y) column[z * kSide + y] = __ldg(moved(slice, lesser(y, last.y - at.y) * row_bytes));
    }
    uint32_t bits = 0;
#pragma unroll
    for (int r = 0; r < kPartRows; ++r) bits |= threshold.inside(column[r]) ? 1U << r : 0;
    return bits;
  }
};

struct BarCounts {
  uint16_t cells, vertices, triangles;
};

/// Called by a whole warp. Also writes where the words' vertices start.
__device__ __forceinline__ BarCounts count_bar(const Bars& bars, const Box& box, const TileBits& tile,
                                               uint32_t column) {
  const uint32_t number = first_bar(bars) + column;
  const auto row = [&](uint32_t r) { return uint2{tile[r][column], tile[r][column + 1]}; };
  const Int3 start = bars.start(number);
  const WordCells first = own_cells(0, start, box, row), second = own_cells(1, start, box, row);
  const uint32_t through = warp_inclusive_sum(first.vertices() + second.vertices());
  const uint32_t middle = through - second.vertices();
  reinterpret_cast<uint2*>(bars.words + uint64_t{number} * kWords)[lane_index()] = {
      WordVertices::from(middle - first.vertices(), first.crossed).bits,
      WordVertices::from(middle, second.crossed).bits};
  const uint32_t pair = warp_sum((count_bits(first.active) + count_bits(second.active)) |
                                 (first.counts().triangles() + second.counts().triangles()) << 16);
  return {static_cast<uint16_t>(pair), static_cast<uint16_t>(from_last_lane(through)),
          static_cast<uint16_t>(pair >> 16)};
}

/// Called by a whole warp, with a bar in each lane. Gives each its first vertex and its first triangle.
__device__ __forceinline__ uint2 place_meshes(BarCounts own, Totals& totals) {
  const uint32_t vertices = warp_inclusive_sum(own.vertices), triangles = warp_inclusive_sum(own.triangles);
  const uint32_t cells = warp_sum<uint32_t>(own.cells);
  uint32_t first_vertex = 0, first_triangle = 0;
  if (lane_index() == kWarpSize - 1) {
    first_vertex = atomicAdd(&totals.vertices, vertices);
    first_triangle = atomicAdd(&totals.triangles, triangles);
    atomicAdd(&totals.cells, cells);
  }
  return {from_last_lane(first_vertex) + vertices - own.vertices,
          from_last_lane(first_triangle) + triangles - own.triangles};
}

/// Called by a whole warp.
__device__ __forceinline__ void copy_rows(const TileBits& tile, uint32_t column, ActiveBar& bar) {
#pragma unroll
  for (int part = 0; part < kParts; ++part) {
    const uint32_t* bits = tile[part * kPartRows + lesser<uint32_t>(lane_index(), kPartRows - 1)] + column;
    const uint32_t own = bits[0], next = __ballot_sync(kAllLanes, (bits[1] & 1) != 0);
    if (lane_index() <= kPartRows) bar.parts[part][lane_index()] = lane_index() < kPartRows ? own : next;
  }
}

/// Has the block's last `kWarps` warps take turns with the lanes of a mask.
template <int kWarps = kParts, class Visit>
__device__ __forceinline__ void share_out(uint32_t lanes, Visit visit) {
  const bool own =
      (lanes >> lane_index() & 1) != 0 && count_bits(lanes & lanes_before()) % kWarps == kParts - 1 - warp_index();
  for (uint32_t left = __ballot_sync(kAllLanes, own); left != 0; left &= left - 1) visit(lowest_bit(left));
}

template <class Source>
__global__ void __launch_bounds__(kSelectThreads, resident_blocks(tuning::kBarSelectResidentThreads, kSelectThreads))
    select_bars(Source source, Selection selection, Bars bars) {
  __shared__ TileBits tile;
  __shared__ BarCounts counts[kWarpSize];
  __shared__ uint32_t first_place;
  begin_stage(Source::kFirstStage, selection.counts);
  if (Source::kFirstStage != Stage::select) note_start(Stage::select, selection.counts);
  const Box& box = selection.plane.box;
  const LaneBar bar(bars, box);
  const uint32_t candidates =
      source.fill(selection.plane, bar, tile) & __ballot_sync(kAllLanes, bar.in_box && !bar.is_spare);

  if (blockIdx.x == 0 && threadIdx.x == 0) *bars.next_totals = {};
  if (candidates == 0) return;

  // The counting hides the wait for this addition.
  uint32_t drawn = 0;
  if (threadIdx.x == 0) drawn = atomicAdd(&bars.totals->bars, count_bits(candidates));
  share_out(candidates, [&](uint32_t column) {
    const BarCounts found = count_bar(bars, box, tile, column);
    if (lane_index() == 0) counts[column] = found;
  });
  if (threadIdx.x == 0) first_place = drawn;
  __syncthreads();  // Publishes `counts` and `first_place`.

  const bool fits = first_place + count_bits(candidates) <= bars.capacity;
  const auto place_of = [&](uint32_t column) {
    return bars.active + first_place + count_bits(candidates & bits_below(column));
  };
  if (warp_index() == 0) {
    const bool listed = (candidates >> lane_index() & 1) != 0;
    const uint2 first = place_meshes(listed ? counts[lane_index()] : BarCounts{}, *bars.totals);
    if (!listed || !fits) return;
    bars.first_vertex[bar.number] = first.x;
    *reinterpret_cast<uint4*>(place_of(lane_index())) = {bar.number, first.y, 0, 0};
  } else if (fits) {
    share_out<kParts - 1>(candidates, [&](uint32_t column) { copy_rows(tile, column, *place_of(column)); });
  }
}

}  // namespace

void select(const Selection& selection, const Bars& bars, Queue& queue) {
  queue.launch_behind("select bars", select_bars<FromPlane>, divide_up(bars.count, tile_bars(bars)), kSelectThreads, {},
                      selection, bars);
}

void select_with_index(const VolumeView& volume, const StoredLevel& level, const BrickIndex& index,
                       const Selection& selection, const Bars& bars, Queue& queue) {
  visit_type(volume.type, [&]<class T>(T) {
    queue.launch("select bars with index", select_bars<FromBricks<T>>, divide_up(bars.count, tile_bars(bars)),
                 kSelectThreads, {Samples<T>(volume), level.threshold<T>(), index.bricks(), RangeTest(level)},
                 selection, bars);
  });
}

}  // namespace inkvis::cuda::bars
