// `ballot`: each lane offers one item at a time, and the warp places them all with one atomic add.
// `ballot-tuned`: the warp counts a whole run first, and makes one atomic add for that.
#include "inkvis/lab/cuda/array_runs.cuh"
#include "inkvis/lab/cuda/cell_runs.cuh"

namespace inkvis::cuda {
namespace {

using namespace selecting;

/// For all lanes, with the same amount. Only the first lane gets the earlier value.
__device__ uint64_t add_for_warp(uint64_t* counter, uint32_t amount) {
  return lane_index() == 0 && amount != 0 ? add_atomically(counter, amount) : 0;
}

/// For all lanes, with the same arguments and result.
__device__ CellCounters::Start take_for_warp(CellCounters* counters, uint32_t cells, uint32_t triangles) {
  CellCounters::Start start{};
  if (lane_index() == 0) start = counters->take(cells, triangles);
  return {__shfl_sync(kAllLanes, start.cell, 0), __shfl_sync(kAllLanes, start.triangle, 0)};
}

/// The place of a lane that offers an item.
__device__ uint64_t place_by_ballot(uint64_t* count, bool offers) {
  const uint32_t offered = __ballot_sync(kAllLanes, offers);
  return from_first_lane(add_for_warp(count, count_bits(offered))) + count_bits(offered & lanes_before());
}

template <class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_by_ballots(const __grid_constant__ Producer producer, ItemList list) {
  await_earlier_kernel();
  const bool keep = produce(producer, grid_thread());
  const uint64_t place = place_by_ballot(list.count, keep);
  if (keep) list.put(place, producer.item(grid_thread()));
}

__global__ void __launch_bounds__(kListThreads) cells_by_ballots(WordRuns runs, CellCounters* counters, uint32_t) {
  const ScreenedWords words = runs.open_own_run();
  const BitPlane& plane = runs.selection.plane;
  const CellList& list = runs.selection.list;
  for (uint32_t first = 0; first < words.count; first += kWarpSize) {
    const bool present = first + lane_index() < words.count;
    const uint32_t index = words.word(words.tag(present ? first + lane_index() : first));
    const WordCells word(plane, index);
    const CellCounts cells = word.counts();
    const uint32_t vertices = present ? word.vertices() : 0;
    const uint32_t vertices_through = warp_inclusive_sum(vertices);
    const uint64_t first_vertex = from_first_lane(add_for_warp(&counters->vertices, from_last_lane(vertices_through)));
    if (vertices != 0) plane.first_vertex[index] = first_vertex + vertices_through - vertices;
    uint32_t left = present ? word.active : 0;
    for (uint32_t offered; (offered = __ballot_sync(kAllLanes, left != 0)) != 0; left &= left - 1) {
      const uint32_t triangles = cells.triangles(left & (0 - left));
      const uint32_t through = warp_inclusive_sum(triangles);
      CellCounters::Start start = take_for_warp(counters, count_bits(offered), from_last_lane(through));
      start.cell += count_bits(offered & lanes_before());
      start.triangle += through - triangles;
      if (left != 0) CellCounters::list_cell(list, start, index, lowest_bit(left));
    }
  }
}

__global__ void __launch_bounds__(kListThreads) cells_by_warps(WordRuns runs, CellCounters* counters, uint32_t) {
  __shared__ Remembered remembered[kListWarps];
  const ScreenedWords words = runs.open_own_run();
  const BitPlane& plane = runs.selection.plane;
  const CellList& list = runs.selection.list;
  uint32_t total[3];
  count_words(plane, words, remembered[warp_index()], total);
  if ((total[cells] | total[vertices]) == 0) return;
  __syncwarp();  // Spare lanes recall what another lane kept.
  const uint64_t first_vertex = add_for_warp(&counters->vertices, total[vertices]);
  const CellCounters::Start start = take_for_warp(counters, total[cells], total[triangles]);
  list_words(plane, list, words, remembered[warp_index()], {start.cell, from_first_lane(first_vertex), start.triangle},
             cell_stage());
}

template <class T>
__global__ void __launch_bounds__(kListThreads) element_by_ballot(lab::Array<T> array, uint64_t* count) {
  await_earlier_kernel();
  const T element = grid_thread() < array.size ? array.input[grid_thread()] : T{};
  const uint64_t place = place_by_ballot(count, lab::IsOdd{}(element));
  if (lab::IsOdd{}(element)) array.output[place] = element;
}

template <class T>
__global__ void __launch_bounds__(kListThreads) elements_by_warps(lab::Array<T> array, uint64_t* count) {
  await_earlier_kernel();
  const LaneElements<T> own(array, grid_thread() / kWarpSize);
  const uint32_t kept = warp_sum(own.kept());
  const uint64_t start = add_for_warp(count, kept);
  if (kept != 0) own.write_warp([&] { return array.output + from_first_lane(start); });
}

}  // namespace

struct BallotPerWarp {
  static void select_cells(Job& job, const CellSelection& cells) {
    select_with_counters(job, "ballot", cells_by_ballots, cells);
  }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    job.clear(count, sizeof *count);
    job.launch("ballot", element_by_ballot<T>, tiles_for(array.size), array, count);
  }

  template <class Producer>
  static void list_produced(Job& job, const Producer& producer, const ItemList& list) {
    job.clear(list.count, sizeof *list.count);
    job.launch("ballot", list_by_ballots<Producer>, tiles_for(producer.max_slots), producer, list);
  }
};

struct BallotPerRun {
  static void select_cells(Job& job, const CellSelection& cells) {
    select_with_counters(job, "ballot-tuned", cells_by_warps, cells);
  }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    job.clear(count, sizeof *count);
    job.launch("ballot-tuned", elements_by_warps<T>, LaneElements<T>::blocks(array), array, count);
  }
};

template const StrategyKernels* kernels_of<BallotPerWarp>();
template const StrategyKernels* kernels_of<BallotPerRun>();

}  // namespace inkvis::cuda
