// Preloaded into the program. Once a file named "fail" appears, it runs a kernel that aborts, which ends the process's
// CUDA context as any faulty kernel does.
#include <unistd.h>

#include <thread>

namespace {

__global__ void abort_kernel() { __trap(); }

[[gnu::constructor]] void watch() {
  std::thread([] {
    while (access("fail", F_OK) != 0) usleep(10000);
    abort_kernel<<<1, 1>>>();
    cudaDeviceSynchronize();
    unlink("fail");
  }).detach();
}

}  // namespace
