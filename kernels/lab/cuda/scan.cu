// `scan`: reduce each chunk of flags, scan the chunk totals, scatter.
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {
namespace {

using namespace compaction;

constexpr uint32_t kWordsPerThread = 8;
constexpr uint32_t kChunkWords = kListThreads * kWordsPerThread;
constexpr int kScanThreads = 1024;

/// A thread's words: each warp reads one run of the chunk, 32 words at a time.
struct ChunkWords {
  uint64_t first = (grid_thread() - lane_index()) * kWordsPerThread + lane_index();
  uint32_t words[kWordsPerThread];
  BlockSums<1> sums;

  __device__ explicit ChunkWords(const StoredFlags& flags) {
    uint32_t count = 0;
#pragma unroll
    for (uint32_t i = 0; i < kWordsPerThread; ++i) {
      words[i] = produce(flags, first + i * kWarpSize);
      count += count_bits(words[i]);
    }
    sums = sum_warps<kListThreads, 1>({warp_sum(count)});
  }
};

__global__ void __launch_bounds__(kListThreads) reduce_chunks(StoredFlags flags, uint64_t* totals) {
  const ChunkWords chunk(flags);
  if (threadIdx.x == 0) totals[blockIdx.x] = chunk.sums.total[0];
}

/// One block turns the totals into starts, in place.
__global__ void __launch_bounds__(kScanThreads) scan_totals(uint64_t* totals, uint32_t chunks, uint64_t* count) {
  uint64_t carried = 0;
  for (uint32_t first = 0; first < chunks; first += kScanThreads) {
    const uint32_t chunk = first + threadIdx.x;
    const uint32_t total = chunk < chunks ? totals[chunk] : 0;
    const uint32_t through = warp_inclusive_sum(total);
    const auto sums = sum_warps<kScanThreads, 1>({from_last_lane(through)});
    if (chunk < chunks) totals[chunk] = carried + sums.before[0] + (through - total);
    carried += sums.total[0];
    __syncthreads();  // Before `sum_warps` reuses its shared memory.
  }
  if (threadIdx.x == 0) *count = carried;
}

__global__ void __launch_bounds__(kListThreads)
    scatter_chunks(StoredFlags flags, const uint64_t* starts, ItemList list) {
  const ChunkWords chunk(flags);
  uint64_t place = starts[blockIdx.x] + chunk.sums.before[0];
#pragma unroll
  for (uint32_t i = 0; i < kWordsPerThread; ++i) {
    const uint32_t count = count_bits(chunk.words[i]);
    const uint32_t through = warp_inclusive_sum(count);
    list.put_kept(place + through - count, flags, chunk.first + i * kWarpSize, chunk.words[i]);
    place += from_last_lane(through);
  }
}

}  // namespace

struct ChunkedScan {
  static uint64_t scratch_bytes(uint64_t items) { return sizeof(uint64_t) * tiles_for(items, kChunkWords * 32); }

  static void list(const StoredFlags& flags, const ListJob& job) {
    const uint32_t chunks = tiles_for(flags.max_slots, kChunkWords);
    auto* totals = job.scratch.as<uint64_t>();
    job.queue.launch("scan: reduce", reduce_chunks, chunks, kListThreads, flags, totals);
    job.queue.launch("scan: totals", scan_totals, 1, kScanThreads, totals, chunks, job.list.count);
    job.queue.launch("scan: scatter", scatter_chunks, chunks, kListThreads, flags, totals, job.list);
  }
};

template const StrategyKernels* kernels_of<ChunkedScan>();

}  // namespace inkvis::cuda
