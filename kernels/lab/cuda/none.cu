// `none`: no list is made, so each workload visits every item and reads its flag.
#include "inkvis/lab/cuda/strategy_kernels.cuh"

namespace inkvis::cuda {

struct NoList {};

template const StrategyKernels* kernels_of<NoList>();

}  // namespace inkvis::cuda
