// Staging memory where the system will not pin it.
#include "inkvis/core/cuda.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

cudaError_t cannot_register(void* /*data*/, size_t /*bytes*/, unsigned flags) {
  return cudaHostRegister(nullptr, 0, flags);
}
cudaError_t cannot_allocate(void** data, size_t /*bytes*/) { return cudaMallocHost(data, size_t{1} << 60); }

TEST_F(OnGpu, StagingFallsBackToTheDriverAndThenToPageableMemory) {
  const std::pair<cuda::PinningCalls, cudaMemoryType> ways[] = {
      {{}, cudaMemoryTypeHost},
      {{cannot_register}, cudaMemoryTypeHost},
      {{cannot_register, cannot_allocate}, cudaMemoryTypeUnregistered}};
  for (const auto& [calls, kind] : ways) {
    for (const size_t bytes : {size_t{64}, size_t{4} << 20}) {
      const Buffer source = backend().upload(std::vector<uint8_t>(bytes, 7));
      auto* staging = static_cast<uint8_t*>(cuda::allocate_pinned(bytes, calls));
      cudaPointerAttributes attributes{};
      EXPECT_EQ(cudaPointerGetAttributes(&attributes, staging), cudaSuccess);
      EXPECT_EQ(attributes.type, kind);
      backend().copy(staging, source.data(), bytes);
      EXPECT_EQ(std::count(staging, staging + bytes, 7), bytes);
      cuda::pinned_memory().release(staging, bytes);
      EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
    }
  }
}

}  // namespace
}  // namespace inkvis::test
