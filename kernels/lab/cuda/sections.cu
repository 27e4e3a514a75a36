// `ink-sections`: ordered in-kernel compaction after Hughes, Lim, Jones, Knoll and Spencer, "InK-Compact", 2013.
//
// Each warp compacts into slots of its own, and 32 blocks make a section. The last of them to finish scans their
// counts, waits for the previous section's end, publishes its own, and writes the section out.
#include "inkvis/lab/cuda/array_runs.cuh"
#include "inkvis/lab/cuda/cell_runs.cuh"

namespace inkvis::cuda {
namespace {

using namespace compaction;

/// The block that finishes a section has one thread for each of its runs.
constexpr uint32_t kSectionRuns = kListThreads;
constexpr uint32_t kSectionTiles = kSectionRuns / kListWarps;
constexpr uint64_t kReady = 1ULL << 63;

struct Sections {
  uint64_t runs;
  uint64_t sections;
  /// Starts each launch as zeros: the next tile, each section's finished tiles, and its end for each counter.
  uint64_t* state;
  uint64_t state_words;
  /// One row for each counter.
  uint32_t* sums;

  Sections(Job& job, uint64_t max_runs, int counters)
      : runs(max_runs),
        sections(divide_up<uint64_t>(runs, kSectionRuns)),
        state(job.take<uint64_t>(1 + sections * (1 + counters))),
        state_words(1 + sections * (1 + counters)),
        sums(job.take<uint32_t>(runs * counters)) {}

  __device__ uint64_t* finished() const { return state + 1; }
  __device__ uint64_t* ends(uint32_t counter) const { return finished() + sections * (1 + counter); }
};

template <class Runs>
__global__ void __launch_bounds__(kListThreads) open_sections(const __grid_constant__ Runs runs, Sections sections) {
  open_runs(runs);
  if (grid_thread() < sections.state_words) sections.state[grid_thread()] = 0;
}

/// Called by the whole block, which has seen the writes of all the section's tiles.
template <class Runs>
__device__ void write_section(const Runs& runs, const Sections& sections, uint32_t section, uint64_t size) {
  constexpr int kCounters = Runs::kCounters;
  __shared__ uint64_t section_start[kCounters];
  const uint64_t own_run = uint64_t{section} * kSectionRuns + threadIdx.x;
  uint32_t own[kCounters], through[kCounters], warp_total[kCounters];
#pragma unroll
  for (int i = 0; i < kCounters; ++i) {
    own[i] = own_run < size ? __ldcg(sections.sums + i * sections.runs + own_run) : 0;
    through[i] = warp_inclusive_sum(own[i]);
    warp_total[i] = from_last_lane(through[i]);
  }
  const auto sums = sum_warps<kListThreads, kCounters>(warp_total);
#pragma unroll
  for (int i = 0; i < kCounters; ++i) {
    if (threadIdx.x != i * kWarpSize) continue;
    // Tiles are numbered as they start, so every block of the previous section is running or done.
    volatile uint64_t* ends = sections.ends(i);
    uint64_t start = kReady;
    if (section > 0) {
      while (((start = ends[section - 1]) & kReady) == 0) __nanosleep(20);
    }
    ends[section] = start + sums.total[i];
    section_start[i] = start - kReady;
    if ((section + uint64_t{1}) * kSectionRuns >= size) runs.totals[i] = start - kReady + sums.total[i];
  }
  __syncthreads();  // Publishes `section_start`.
  uint32_t any = 0;
#pragma unroll
  for (int i = 0; i < kCounters; ++i) any |= own[i];
  for (uint32_t left = __ballot_sync(kAllLanes, any != 0); left != 0; left &= left - 1) {
    const auto lane = static_cast<int>(lowest_bit(left));
    uint64_t start[kCounters];
#pragma unroll
    for (int i = 0; i < kCounters; ++i) {
      start[i] = section_start[i] + sums.before[i] + __shfl_sync(kAllLanes, through[i] - own[i], lane);
    }
    runs.write(own_run - lane_index() + lane, start, __shfl_sync(kAllLanes, own[0], lane));
  }
}

template <class Runs>
__global__ void __launch_bounds__(kListThreads) by_sections(const __grid_constant__ Runs runs, Sections sections) {
  __shared__ uint32_t tile;
  __shared__ bool finishes_section;
  await_earlier_kernel();
  const uint64_t size = runs_in(runs);
  const uint32_t tiles = tiles_for(size, kListWarps);
  if (blockIdx.x >= tiles) return;
  if (threadIdx.x == 0) tile = add_atomically(sections.state, 1);
  __syncthreads();  // Publishes `tile`.

  if (const uint64_t run = uint64_t{tile} * kListWarps + warp_index(); run < size) {
    uint32_t sums[Runs::kCounters] = {};
    runs.count(run, sums);
#pragma unroll
    for (int i = 0; i < Runs::kCounters; ++i) {
      if (lane_index() == 0) sections.sums[i * sections.runs + run] = sums[i];
    }
  }

  __syncthreads();  // The block's slots are written before its one release below.
  const uint32_t section = tile / kSectionTiles;
  if (threadIdx.x == 0) {
    __threadfence();
    const uint32_t members = lesser(tiles - section * kSectionTiles, kSectionTiles);
    finishes_section = add_atomically(sections.finished() + section, 1) == members - 1;
    __threadfence();  // Acquires the other tiles' slots and counts.
  }
  __syncthreads();  // Publishes `finishes_section`.
  if (finishes_section) write_section(runs, sections, section, size);
}

template <class Runs>
void run_sections(Job& job, const Runs& runs) {
  const Sections sections(job, runs.max_runs, Runs::kCounters);
  job.launch("ink-sections: open", open_sections<Runs>, tiles_for(sections.state_words), runs, sections);
  job.launch("ink-sections", by_sections<Runs>, tiles_for(runs.max_runs, kListWarps), runs, sections);
}

/// A slot holds the lane of a kept item.
template <class Producer>
struct ProducedSlots {
  static constexpr int kCounters = 1;
  Producer producer;
  ItemList list;
  uint64_t max_runs;
  uint8_t* slots;
  uint64_t* totals = list.count;

  __device__ uint64_t runs() const { return tiles_for(producer.slots(), kWarpSize); }

  __device__ void count(uint64_t run, uint32_t (&sums)[1]) const {
    const bool keep = produce(producer, run * kWarpSize + lane_index());
    const uint32_t kept = __ballot_sync(kAllLanes, keep);
    if (keep) slots[run * kWarpSize + count_bits(kept & lanes_before())] = lane_index();
    sums[0] = count_bits(kept);
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[1], uint32_t kept) const {
    if (lane_index() >= kept) return;
    list.put(start[0] + lane_index(), producer.item(run * kWarpSize + __ldcg(slots + run * kWarpSize + lane_index())));
  }
};

/// A slot holds a kept element.
template <class T>
struct ArraySlots : ArrayRuns<T> {
  static constexpr uint32_t kRunSlots = LaneElements<T>::kRunElements;
  T* slots;

  __device__ void count(uint64_t run, uint32_t (&sums)[1]) const {
    const LaneElements<T> own(this->array, run);
    sums[0] = warp_sum(own.kept());
    own.write_warp([&] { return slots + run * kRunSlots; });
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[1], uint32_t kept) const {
    constexpr uint32_t kInFlight = 8;
    for (uint32_t first = lane_index(); first < kept; first += kInFlight * kWarpSize) {
      T elements[kInFlight];
#pragma unroll
      for (uint32_t i = 0; i < kInFlight; ++i) {
        elements[i] = slots[run * kRunSlots + lesser(first + i * kWarpSize, kept - 1)];
      }
#pragma unroll
      for (uint32_t i = 0; i < kInFlight; ++i) {
        if (first + i * kWarpSize < kept) this->array.output[start[0] + first + i * kWarpSize] = elements[i];
      }
    }
  }
};

}  // namespace

struct InkSections {
  /// The slots hold what screening found. One block writes a whole section, so short runs pay up to a larger size.
  static void select_cells(Job& job, const CellSelection& cells) { run_sections(job, CellRuns(job, cells, 8)); }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    run_sections(job, ArraySlots<T>{{array, count}, job.take<T>(array.size)});
  }

  template <class Producer>
  static void list_produced(Job& job, const Producer& producer, const ItemList& list) {
    const uint64_t runs = tiles_for(producer.max_slots, kWarpSize);
    run_sections(job, ProducedSlots<Producer>{producer, list, runs, job.take<uint8_t>(runs * kWarpSize)});
  }
};

template const StrategyKernels* kernels_of<InkSections>();

}  // namespace inkvis::cuda
