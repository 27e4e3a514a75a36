// What it takes to use a GPU inside another library's process. Only CUDA builds include this.
#pragma once

#include "inkvis/core/cuda.hpp"

namespace inkvis::cuda {

/// Memory of that device which comes and goes in microseconds, since up to 1 GiB of it is kept for reuse. Unlike
/// `device_memory`, releasing it does not wait: no work that uses it may be under way.
Memory pooled_memory(int ordinal);
/// Gives what all devices keep back to the driver.
void trim_pools();

/// Puts the calling thread's context back as it was, since that is every library's current device.
class KeptContext {
 public:
  KeptContext();
  KeptContext(const KeptContext&) = delete;
  KeptContext& operator=(const KeptContext&) = delete;
  ~KeptContext();

 private:
  void* context_ = nullptr;
};

}  // namespace inkvis::cuda
