// `ink-sections`: ordered in-kernel compaction after Hughes, Lim, Jones, Knoll and Spencer, "InK-Compact", 2013.
//
// Each block compacts into slots of its own, and 32 blocks make a section. The last of them to finish scans their
// counts, waits for the previous section's end, publishes its own, and copies the section out.
#include <algorithm>

#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

using namespace compaction;

constexpr uint32_t kSectionTiles = kWarpSize;
constexpr uint64_t kReady = 1ULL << 63;

/// Sections hand over one at a time, so light producers get larger tiles and with them a shorter chain.
template <int Items>
constexpr uint32_t kSlotsPerThread = Items == 1 ? 1 : 4;
template <int Items>
constexpr uint32_t kTileItems = kListThreads * kSlotsPerThread<Items> * Items;

struct Sections {
  /// These three start each launch as zeros.
  uint32_t* ticket;
  uint32_t* finished;
  uint64_t* ends;
  uint64_t cleared_bytes;

  uint32_t* counts;
  /// Each kept item's number within its tile.
  uint16_t* slots;

  Sections(ScratchLayout& layout, uint64_t tiles, uint64_t tile_items) {
    const uint64_t sections = divide_up<uint64_t>(tiles, kSectionTiles);
    ticket = layout.take<uint32_t>(1);
    finished = layout.take<uint32_t>(sections);
    ends = layout.take<uint64_t>(sections);
    cleared_bytes = layout.used();
    counts = layout.take<uint32_t>(tiles);
    slots = layout.take<uint16_t>(tiles * tile_items);
  }
};

/// Called by the whole block, which has seen the writes of all the section's tiles.
template <class Producer>
__device__ void copy_section_out(const Producer& producer, const ItemList& list, const Sections& sections,
                                 uint32_t section, uint32_t tiles) {
  constexpr uint32_t kItems = Producer::kItems;
  __shared__ uint64_t section_start;
  const uint32_t first_tile = section * kSectionTiles;
  const uint32_t count = first_tile + lane_index() < tiles ? __ldcg(sections.counts + first_tile + lane_index()) : 0;
  const uint32_t through = warp_inclusive_sum(count);
  if (threadIdx.x == kWarpSize - 1) {
    // Tiles are numbered as they start, so every block of the previous section is running or done.
    volatile uint64_t* ends = sections.ends;
    uint64_t start = kReady;
    if (section > 0) {
      while (((start = ends[section - 1]) & kReady) == 0) __nanosleep(20);
    }
    ends[section] = start + through;
    section_start = start - kReady;
    if (first_tile + kSectionTiles >= tiles) *list.count = section_start + through;
  }
  __syncthreads();  // Publishes `section_start`.
  for (uint32_t i = warp_index(); i < kSectionTiles; i += kListThreads / kWarpSize) {
    const uint32_t size = __shfl_sync(kAllLanes, count, static_cast<int>(i));
    const uint64_t start = section_start + __shfl_sync(kAllLanes, through, static_cast<int>(i)) - size;
    const uint64_t first_item = static_cast<uint64_t>(first_tile + i) * kTileItems<kItems>;
#pragma unroll 4
    for (uint32_t k = lane_index(); k < size; k += kWarpSize) {
      const uint64_t item = first_item + __ldcg(sections.slots + first_item + k);
      list.put(start + k, producer.item(item / kItems, item % kItems));
    }
  }
}

template <class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_by_sections(const __grid_constant__ Producer producer, ItemList list, Sections sections) {
  constexpr uint32_t kItems = Producer::kItems;
  constexpr uint32_t kSlots = kSlotsPerThread<kItems>;
  __shared__ uint32_t tile;
  __shared__ bool finishes_section;
  const uint32_t tiles = tiles_for(producer.slots(), kListThreads * kSlots);
  if (blockIdx.x >= tiles) return;
  if (threadIdx.x == 0) tile = atomicAdd(sections.ticket, 1);
  __syncthreads();  // Publishes `tile`.

  uint32_t keep[kSlots];
  uint32_t count = 0;
#pragma unroll
  for (uint32_t i = 0; i < kSlots; ++i) {
    keep[i] = produce(producer, (static_cast<uint64_t>(tile) * kListThreads + threadIdx.x) * kSlots + i);
    count += count_bits(keep[i]);
  }
  const uint32_t through = warp_inclusive_sum(count);
  const auto sums = sum_warps<kListThreads, 1>({from_last_lane(through)});
  uint16_t* slot = sections.slots + static_cast<uint64_t>(tile) * kTileItems<kItems> + sums.before[0] + through - count;
#pragma unroll
  for (uint32_t i = 0; i < kSlots; ++i) {
    for (; keep[i] != 0; keep[i] &= keep[i] - 1) *slot++ = (threadIdx.x * kSlots + i) * kItems + lowest_bit(keep[i]);
  }

  __syncthreads();  // The block's slots are written before its one release below.
  const uint32_t section = tile / kSectionTiles;
  if (threadIdx.x == 0) {
    sections.counts[tile] = sums.total[0];
    __threadfence();
    const uint32_t members = lesser(tiles - section * kSectionTiles, kSectionTiles);
    finishes_section = atomicAdd(sections.finished + section, 1) == members - 1;
    __threadfence();  // Acquires the other tiles' slots and counts.
  }
  __syncthreads();  // Publishes `finishes_section`.
  if (finishes_section) copy_section_out(producer, list, sections, section, tiles);
}

template <int Items>
uint64_t bytes_for(uint64_t items) {
  ScratchLayout layout;
  Sections(layout, tiles_for(items, kTileItems<Items>), kTileItems<Items>);  // NOLINT(bugprone-unused-raii)
  return layout.used();
}

}  // namespace

struct InkSections {
  static uint64_t scratch_bytes(uint64_t items) { return std::max(bytes_for<1>(items), bytes_for<32>(items)); }

  template <class Producer>
  static void list(const Producer& producer, const ListJob& job) {
    constexpr uint32_t kItems = kTileItems<Producer::kItems>;
    const uint32_t tiles = tiles_for(producer.max_slots * Producer::kItems, kItems);
    ScratchLayout layout(job.scratch.data());
    const Sections sections(layout, tiles, kItems);
    job.queue.clear(sections.ticket, sections.cleared_bytes);
    job.queue.launch("ink-sections", list_by_sections<Producer>, tiles, kListThreads, producer, job.list, sections);
  }
};

template const StrategyKernels* kernels_of<InkSections>();

}  // namespace inkvis::cuda
