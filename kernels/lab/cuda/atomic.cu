// `atomic`: one atomic add per item. `atomic-tuned`: one for all that a thread holds.
//
// Each kernel's `zero` hides from the compiler that a warp's lanes share one counter. It would otherwise merge their
// additions, and this would measure `ballot` again.
#include "inkvis/lab/cuda/array_runs.cuh"
#include "inkvis/lab/cuda/cell_runs.cuh"

namespace inkvis::cuda {
namespace {

using namespace selecting;

template <class T>
__device__ T* hide_sharing(T* counter, uint32_t zero) {
  return counter + (threadIdx.x & zero);
}

template <class Producer>
__global__ void __launch_bounds__(kListThreads)
    list_by_atomics(const __grid_constant__ Producer producer, ItemList list, uint32_t zero) {
  await_earlier_kernel();
  const uint64_t slot = grid_thread();
  if (produce(producer, slot)) list.put(add_atomically(hide_sharing(list.count, zero), 1), producer.item(slot));
}

template <bool kPerCell>
__global__ void __launch_bounds__(kListThreads) cells_by_atomics(WordRuns runs, CellCounters* shared, uint32_t zero) {
  const ScreenedWords words = runs.open_own_run();
  for (uint32_t i = lane_index(); i < words.count; i += kWarpSize) {
    hide_sharing(shared, zero)
        ->place_word(runs.selection.plane, runs.selection.list, words.word(words.tag(i)), kPerCell);
  }
}

__global__ void report_counters(CellCounters* counters, SurfaceCounts* counts) {
  await_earlier_kernel();
  if (threadIdx.x != 0) return;
  counts->cells = counters->cells();
  counts->vertices = counters->vertices;
  counts->triangles = counters->triangles();
  *counters = {};
}

template <class T>
__global__ void __launch_bounds__(kListThreads) element_by_atomic(lab::Array<T> array, uint64_t* count, uint32_t zero) {
  await_earlier_kernel();
  if (grid_thread() >= array.size) return;
  const T element = array.input[grid_thread()];
  if (lab::IsOdd{}(element)) array.output[add_atomically(hide_sharing(count, zero), 1)] = element;
}

template <class T>
__global__ void __launch_bounds__(kListThreads)
    elements_by_atomic(lab::Array<T> array, uint64_t* count, uint32_t zero) {
  await_earlier_kernel();
  const LaneElements<T> own(array, grid_thread() / kWarpSize);
  if (own.kept() != 0) own.write_lane(array.output + add_atomically(hide_sharing(count, zero), own.kept()));
}

}  // namespace

void select_with_counters(Job& job, const char* name, void (*kernel)(WordRuns, CellCounters*, uint32_t),
                          const Selection& cells) {
  static_assert(sizeof(CellCounters) <= Job::kZeroBytes);
  const WordRuns runs(job, cells);
  auto* counters = static_cast<CellCounters*>(job.zeros);
  job.launch(name, kernel, runs.blocks(), runs, counters, 0U);
  job.launch("report counters", report_counters, 1, counters, cells.counts);
}

struct AtomicPerItem {
  static void select_cells(Job& job, const CellSelection& cells) {
    select_with_counters(job, "atomic", cells_by_atomics<true>, cells);
  }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    job.clear(count, sizeof *count);
    job.launch("atomic", element_by_atomic<T>, tiles_for(array.size), array, count, 0U);
  }

  template <class Producer>
  static void list_produced(Job& job, const Producer& producer, const ItemList& list) {
    job.clear(list.count, sizeof *list.count);
    job.launch("atomic", list_by_atomics<Producer>, tiles_for(producer.max_slots), producer, list, 0U);
  }
};

struct AtomicPerThread {
  static void select_cells(Job& job, const CellSelection& cells) {
    select_with_counters(job, "atomic-tuned", cells_by_atomics<false>, cells);
  }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    job.clear(count, sizeof *count);
    job.launch("atomic-tuned", elements_by_atomic<T>, LaneElements<T>::blocks(array), array, count, 0U);
  }
};

template const StrategyKernels* kernels_of<AtomicPerItem>();
template const StrategyKernels* kernels_of<AtomicPerThread>();

}  // namespace inkvis::cuda
