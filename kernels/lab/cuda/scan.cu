// `scan`: count each run, scan the blocks' totals, write each run.
#include <cub/block/block_scan.cuh>

#include "inkvis/lab/cuda/array_runs.cuh"
#include "inkvis/lab/cuda/cell_runs.cuh"

namespace inkvis::cuda {
namespace {

using namespace compaction;

constexpr int kScanThreads = 1024;

__global__ void __launch_bounds__(kScanThreads) scan_row(RunTable table) {
  constexpr uint32_t kItems = 4;
  using BlockScan = cub::BlockScan<uint64_t, kScanThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ BlockScan::TempStorage storage;
  await_earlier_kernel();
  uint64_t* row = table.starts + blockIdx.x * table.groups;
  const uint32_t size = *table.groups_used;
  uint64_t carried = 0;
  for (uint32_t first = 0; first < size; first += kScanThreads * kItems) {
    const uint32_t own = first + threadIdx.x * kItems;
    uint64_t items[kItems];
    for (uint32_t i = 0; i < kItems; ++i) items[i] = own + i < size ? row[own + i] : 0;
    uint64_t total = 0;
    BlockScan(storage).ExclusiveSum(items, items, total);
    for (uint32_t i = 0; i < kItems && own + i < size; ++i) row[own + i] = carried + items[i];
    carried += total;
    __syncthreads();  // Before `storage` is used again.
  }
}

/// A lane takes one word of flags.
struct StoredFlagRuns {
  static constexpr int kCounters = 1;
  StoredFlags flags;
  ItemList list;
  uint64_t* totals = list.count;
  uint64_t max_runs = tiles_for(flags.word_count, kWarpSize);

  __device__ void count(uint64_t run, uint32_t (&sums)[1]) const {
    sums[0] = warp_sum(count_bits(flags.word(run * kWarpSize + lane_index())));
  }

  __device__ void write(uint64_t run, const uint64_t (&start)[1], uint32_t /*kept*/) const {
    const uint64_t word = run * kWarpSize + lane_index();
    const uint32_t kept = flags.word(word);
    StoredFlags::list_word(list, start[0] + warp_inclusive_sum(count_bits(kept)) - count_bits(kept), word, kept);
  }
};

}  // namespace

void scan_groups(Job& job, const RunTable& table, int rows) {
  if (job.runs()) job.queue.launch_behind("scan totals", scan_row, rows, kScanThreads, table);
}

struct ChunkedScan {
  static void select_cells(Job& job, const CellSelection& cells) { reduce_then_scan(job, CellRuns(job, cells)); }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    reduce_then_scan(job, ArrayRuns<T>{array, count});
  }

  static void list_flags(Job& job, const StoredFlags& flags, const ItemList& list) {
    reduce_then_scan(job, StoredFlagRuns{flags, list});
  }
};

template const StrategyKernels* kernels_of<ChunkedScan>();

}  // namespace inkvis::cuda
