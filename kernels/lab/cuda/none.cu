// `none`: no list is made, so each workload visits every item and reads its flag.
#include "inkvis/lab/cuda/flag_runs.cuh"

namespace inkvis::cuda {

struct NoList {
  static constexpr bool kMakesList = false;

  static void select_cells(Job& job, const CellSelection& cells) {
    reduce_then_scan(job, CellFlagRuns<false>(job, cells));
  }
};

template const StrategyKernels* kernels_of<NoList>();

}  // namespace inkvis::cuda
