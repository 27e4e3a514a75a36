// Says so when a back end is asked for that this build does not have.
#include "inkvis/backend/backend.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {

#if !INKVIS_WITH_CUDA
std::vector<DeviceInfo> cuda_devices() {
  throw Error("this build has no CUDA; install the CUDA toolkit (12 or later) and build again");
}

std::unique_ptr<Backend> make_cuda_backend(int /*ordinal*/) {
  cuda_devices();
  return nullptr;
}
#endif

#if !INKVIS_WITH_CPU
std::unique_ptr<Backend> make_cpu_backend(int /*threads*/) {
  throw Error("this build has no CPU back end; install TBB and Highway and build again");
}
#endif

}  // namespace inkvis
