// Work in two steps, for the strategies that count in one place and write in another. A warp takes one run, and all its
// lanes call together:
//   static constexpr int kCounters;
//   uint64_t max_runs;                                  at least one, and known on the host
//   uint64_t* totals;                                   where each counter's total goes
//   __device__ void count(uint64_t run, uint32_t (&sums)[kCounters]) const;
//   __device__ void write(uint64_t run, const uint64_t (&start)[kCounters], uint32_t first_sum) const;
// These two are optional:
//   __device__ uint64_t runs() const;                   from one to max_runs, if only the device knows
//   __device__ void open() const;                       what every thread of the first kernel begins with
#pragma once

#include "inkvis/lab/cuda/job.cuh"

namespace inkvis::cuda {

template <class Runs>
inline constexpr bool kDeviceCountsRuns = requires(const Runs& runs) { runs.runs(); };

template <class Runs>
__device__ uint64_t runs_in(const Runs& runs) {
  if constexpr (kDeviceCountsRuns<Runs>) {
    return runs.runs();
  } else {
    return runs.max_runs;
  }
}

template <class Runs>
__device__ void open_runs(const Runs& runs) {
  await_earlier_kernel();
  if constexpr (requires { runs.open(); }) runs.open();
}

/// What lies between the two steps. Both arrays have one row for each counter.
struct RunTable {
  uint32_t* sums;
  uint64_t runs;
  /// For each group of runs, its total, which a scan turns into its start. A row's starts may all be raised alike.
  uint64_t* starts;
  uint64_t groups;
  /// Either 1, when counting leaves `starts` alone, or kListWarps.
  uint32_t group_runs;
  uint32_t* groups_used;

  template <class Runs>
  RunTable(Job& job, const Runs& work, uint32_t runs_in_group)
      : sums(job.take<uint32_t>(Runs::kCounters * work.max_runs)),
        runs(work.max_runs),
        starts(job.take<uint64_t>(Runs::kCounters * divide_up<uint64_t>(runs, runs_in_group))),
        groups(divide_up<uint64_t>(runs, runs_in_group)),
        group_runs(runs_in_group),
        groups_used(job.take<uint32_t>(1)) {}
};

template <class Runs>
__global__ void __launch_bounds__(kListThreads) count_runs(const __grid_constant__ Runs runs, RunTable table) {
  using namespace compaction;
  constexpr int kCounters = Runs::kCounters;
  open_runs(runs);
  const uint64_t size = runs_in(runs);
  const uint32_t tiles = tiles_for(size, kListWarps);
  if (grid_thread() == 0) *table.groups_used = tiles;
  for (uint32_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const uint64_t run = uint64_t{tile} * kListWarps + warp_index();
    uint32_t sums[kCounters] = {};
    if (run < size) runs.count(run, sums);
#pragma unroll
    for (int i = 0; i < kCounters; ++i) {
      if (run < size && lane_index() == 0) table.sums[i * table.runs + run] = sums[i];
    }
    if (table.group_runs != 1) {
      const auto block = sum_warps<kListThreads, kCounters>(sums);
#pragma unroll
      for (int i = 0; i < kCounters; ++i) {
        if (threadIdx.x == 0) table.starts[i * table.groups + tile] = block.total[i];
      }
    }
    if (!kDeviceCountsRuns<Runs>) break;
    __syncthreads();  // Before `sum_warps` reuses its shared memory.
  }
}

template <class Runs>
__global__ void __launch_bounds__(kListThreads) write_runs(const __grid_constant__ Runs runs, RunTable table) {
  using namespace compaction;
  await_earlier_kernel();
  const uint64_t size = runs_in(runs);
  const uint32_t member = table.group_runs == 1 ? 0 : warp_index();
  for (uint64_t run = grid_thread() / kWarpSize; run < size; run += uint64_t{gridDim.x} * kListWarps) {
    uint64_t start[Runs::kCounters];
    uint32_t sums[Runs::kCounters];
#pragma unroll
    for (int i = 0; i < Runs::kCounters; ++i) {
      const uint64_t* starts = table.starts + i * table.groups;
      const uint32_t sum = lane_index() <= member ? table.sums[i * table.runs + run - lane_index()] : 0;
      sums[i] = __shfl_sync(kAllLanes, sum, 0);
      start[i] = starts[table.group_runs == 1 ? run : run / kListWarps] - starts[0] + (warp_sum(sum) - sums[i]);
      if (run + 1 == size && lane_index() == 0) runs.totals[i] = start[i] + sums[i];
    }
    runs.write(run, start, sums[0]);
    if (!kDeviceCountsRuns<Runs>) break;
  }
}

/// Counts, has `scan()` fill in the table's starts, and writes.
template <class Runs, class Scan>
void count_and_write(Job& job, const Runs& runs, const RunTable& table, Scan scan) {
  // Where few of the runs may exist, blocks take several in turn, and none is started only to end.
  constexpr uint32_t kBlocksPerMultiprocessor = 32;
  const uint32_t tiles = tiles_for(runs.max_runs, kListWarps);
  const uint32_t blocks =
      kDeviceCountsRuns<Runs> ? lesser(tiles, job.queue.multiprocessors() * kBlocksPerMultiprocessor) : tiles;
  job.launch("count runs", count_runs<Runs>, blocks, runs, table);
  scan();
  job.launch("write runs", write_runs<Runs>, blocks, runs, table);
}

/// One block for each row turns the totals into starts.
void scan_groups(Job& job, const RunTable& table, int rows);

template <class Runs>
void reduce_then_scan(Job& job, const Runs& runs) {
  const RunTable table(job, runs, kListWarps);
  count_and_write(job, runs, table, [&] { scan_groups(job, table, Runs::kCounters); });
}

}  // namespace inkvis::cuda
