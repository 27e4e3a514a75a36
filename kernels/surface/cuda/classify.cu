// Stage 1: one inside bit per sample.
#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::cuda {
namespace {

using namespace compaction;
using namespace surface;

using tuning::kClassifyThreads;
constexpr int kLoads = tuning::kClassifyLoads;

template <class T>
struct alignas(16) Run {
  static constexpr int kSize = 16 / sizeof(T);
  T samples[kSize];
};

template <class T>
constexpr uint32_t kTileWords = kClassifyThreads * kLoads * Run<T>::kSize / kWordBits;

template <class T>
__device__ __forceinline__ uint32_t classify_run(uint4 bytes, Threshold<T> threshold) {
  uint32_t bits = 0;
  if constexpr (sizeof(T) == 1) {
    // Compares four bytes at once; the product gathers their answers in its top four bits.
    const uint32_t bound = static_cast<uint8_t>(threshold.bound) * 0x01010101U;
    for (const uint32_t four : {bytes.w, bytes.z, bytes.y, bytes.x}) {
      const uint32_t answers = std::is_signed_v<T> ? __vsetges4(four, bound) : __vsetgeu4(four, bound);
      bits = __funnelshift_l(answers * 0x10204080U, bits, 4);
    }
    return threshold.flip ? bits ^ 0xffff : bits;
  } else {
    const auto run = reinterpret_bits<Run<T>>(bytes);
#pragma unroll
    for (int i = 0; i < Run<T>::kSize; ++i) bits |= static_cast<uint32_t>(threshold.inside(run.samples[i])) << i;
    return bits;
  }
}

/// The index of a word's first sample.
__device__ __forceinline__ uint64_t first_sample(const BitPlane& plane, uint32_t word) {
  const uint32_t row = plane.by_row.divide(word);
  return static_cast<uint64_t>(row) * plane.extent.x + (word - row * plane.row_words) * kWordBits;
}

/// A block reads its samples as one aligned stream, wherever the rows fall, then cuts the stream's bits into words.
/// `samples` is aligned to a run; the volume starts `lead` samples after it, and ends `size` after it.
template <class T>
__global__ void __launch_bounds__(kClassifyThreads)
    classify_stream(const T* samples, uint32_t lead, uint64_t size, Threshold<T> threshold, BitPlane plane,
                    uint32_t tile_words, SurfaceCounts* counts) {
  begin_stage(Stage::classify, counts);
  constexpr int kRun = Run<T>::kSize;
  using Bits = std::conditional_t<kRun == 16, uint16_t, uint8_t>;
  constexpr int kLanesPerStore = 8 * sizeof(Bits) / kRun;
  __shared__ uint32_t stream[kTileWords<T> + 1];

  const uint32_t first_word = blockIdx.x * tile_words;
  const uint32_t words = lesser(tile_words, plane.words - first_word);
  const uint64_t begin = (lead + first_sample(plane, first_word)) / kRun * kRun;
  const auto wanted = static_cast<uint32_t>(lead + first_sample(plane, first_word + words) - begin);
  const auto whole_runs =
      static_cast<uint32_t>(lesser<uint64_t>(divide_up<uint32_t>(wanted, kRun), (size - begin) / kRun));
  const uint4* runs = reinterpret_cast<const uint4*>(samples + begin);

  uint4 bytes[kLoads];
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const uint32_t run = i * kClassifyThreads + threadIdx.x;
    bytes[i] = run < whole_runs ? __ldcs(runs + run) : uint4{};
  }
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    uint32_t bits = classify_run(bytes[i], threshold);
#pragma unroll
    for (int step = 1; step < kLanesPerStore; step *= 2)
      bits |= __shfl_down_sync(kAllLanes, bits, step) << (step * kRun);
    if (threadIdx.x % kLanesPerStore == 0) {
      reinterpret_cast<Bits*>(stream)[(i * kClassifyThreads + threadIdx.x) / kLanesPerStore] = static_cast<Bits>(bits);
    }
  }
  __syncthreads();  // Publishes `stream`.

  if (whole_runs * kRun < wanted) {  // The volume ends in the middle of a run.
    if (threadIdx.x == 0) {
      for (uint32_t i = whole_runs * kRun; i < wanted; ++i) {
        const uint32_t bit = 1U << i % kWordBits;
        stream[i / kWordBits] = (stream[i / kWordBits] & ~bit) | (threshold.inside(samples[begin + i]) ? bit : 0);
      }
    }
    __syncthreads();
  }

  for (uint32_t i = threadIdx.x; i < words; i += kClassifyThreads) {
    const uint32_t word = first_word + i;
    const uint32_t row = plane.by_row.divide(word);
    const uint32_t x = (word - row * plane.row_words) * kWordBits;
    const uint32_t place = lead + row * plane.extent.x + x - static_cast<uint32_t>(begin);  // Wraps, to a small result.
    const uint32_t bits = __funnelshift_r(stream[place / kWordBits], stream[place / kWordBits + 1], place);
    plane.bits[word] = pad_word(bits, plane.extent.x - static_cast<int>(x));
  }
}

/// A block takes 32 runs of bricks along x, each of which is one word wide. A warp takes one slice of them, a lane to
/// each word. All lanes help to read a word that is mixed, though only in its bricks that are.
template <class T>
__global__ void __launch_bounds__(kBrickSide* kWarpSize)
    classify_bricks(Samples<T> samples, Threshold<T> threshold, RangeGrid bricks, RangeTest test, BitPlane plane,
                    Extent tiles, SurfaceCounts* counts) {
  begin_stage(Stage::classify, counts);
  // For each word, a byte to a brick: all ones where the brick is in that state.
  __shared__ uint32_t inside[kWarpSize], mixed[kWarpSize];
  const uint32_t tile_row = blockIdx.x / tiles.x;
  const uint32_t first_column = (blockIdx.x - tile_row * tiles.x) * kWarpSize;
  const Int3 brick{static_cast<int>(first_column * BrickIndex::kRunBricks + threadIdx.x),
                   static_cast<int>(tile_row % tiles.y), static_cast<int>(tile_row / tiles.y)};
  if (threadIdx.x < sizeof inside) {
    const BrickState state = test(bricks[{lesser(brick.x, bricks.extent.x - 1), brick.y, brick.z}]);
    reinterpret_cast<uint8_t*>(inside)[threadIdx.x] = state == BrickState::inside ? 0xff : 0;
    reinterpret_cast<uint8_t*>(mixed)[threadIdx.x] = state == BrickState::mixed ? 0xff : 0;
  }
  __syncthreads();  // Publishes the states.
  const bool present = first_column + lane_index() < plane.row_words;
  const uint32_t own_mixed = present ? mixed[lane_index()] : 0;
  const uint32_t mixed_words = __ballot_sync(kAllLanes, own_mixed != 0);
  const Int3 start{0, brick.y * kBrickSide, brick.z * kBrickSide + static_cast<int>(warp_index())};
  if (start.z >= plane.extent.z) return;
  const int rows = lesser(kBrickSide, plane.extent.y - start.y);

  uint32_t words[kBrickSide] = {};
  const T* slice = samples.address(start);
  for (uint32_t left = mixed_words; left != 0; left &= left - 1) {
    const uint32_t owner = lowest_bit(left);
    // A lane whose brick is not mixed reads in one that is, which costs no more memory traffic.
    const uint32_t lanes = mixed[owner];
    const uint32_t bit = (lanes >> lane_index() & 1) != 0 ? lane_index() : lowest_bit(lanes);
    const int x = lesser(static_cast<int>((first_column + owner) * kWordBits + bit), plane.extent.x - 1);
    T column[kBrickSide];
#pragma unroll
    for (int y = 0; y < kBrickSide; ++y) column[y] = slice[lesser(y, rows - 1) * plane.extent.x + x];
#pragma unroll
    for (int y = 0; y < kBrickSide; ++y) {
      const uint32_t bits = __ballot_sync(kAllLanes, threshold.inside(column[y]));
      if (lane_index() == owner) words[y] = bits;
    }
  }
  uint32_t* out = plane.bits + plane.word_at(start) + first_column + lane_index();
#pragma unroll
  for (int y = 0; y < kBrickSide; ++y) {
    if (present && y < rows) out[y * plane.row_words] = (words[y] & own_mixed) | inside[lane_index()];
  }
}

}  // namespace

void classify(const VolumeView& volume, const StoredLevel& level, const Selection& selection, Queue& queue) {
  const BitPlane& plane = selection.plane;
  visit_type(volume.type, [&]<class T>(T) {
    // A view may start within a run. Allocations are aligned to more than that, so the run's start is in the same one.
    const auto lead = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(volume.samples) / sizeof(T) % Run<T>::kSize);
    // A tile that starts between runs reads up to one run early, and so makes one word fewer.
    const uint32_t tile_words = kTileWords<T> - (volume.extent.x % Run<T>::kSize == 0 && lead == 0 ? 0 : 1);
    queue.launch("classify", classify_stream<T>, divide_up(plane.words, tile_words), kClassifyThreads,
                 static_cast<const T*>(volume.samples) - lead, lead, lead + sample_count(volume.extent),
                 level.threshold<T>(), plane, tile_words, selection.counts);
  });
}

void classify_with_index(const VolumeView& volume, const StoredLevel& level, const BrickIndex& index,
                         const Selection& selection, Queue& queue) {
  const BitPlane& plane = selection.plane;
  static_assert(BrickIndex::kRunBricks * kBrickSide == kWordBits);
  const RangeGrid bricks = index.bricks();
  const Extent tiles{static_cast<int>(divide_up(plane.row_words, kWarpSize)), bricks.extent.y, bricks.extent.z};
  visit_type(volume.type, [&]<class T>(T) {
    queue.launch("classify with index", classify_bricks<T>, sample_count(tiles), kBrickSide * kWarpSize,
                 Samples<T>(volume), level.threshold<T>(), bricks, RangeTest(level), plane, tiles, selection.counts);
  });
}

}  // namespace inkvis::cuda
