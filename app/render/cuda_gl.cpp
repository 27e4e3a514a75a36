#include "render/cuda_gl.hpp"

#include "inkvis/core/error.hpp"

#if INKVIS_WITH_CUDA
#include <cuda_gl_interop.h>

#include "inkvis/core/cuda.hpp"

namespace inkvis::cuda_gl {
namespace {

cudaGraphicsResource_t* handles(std::vector<void*>& resources) {
  return reinterpret_cast<cudaGraphicsResource_t*>(resources.data());
}

}  // namespace

int device_of_context() {
  unsigned count = 0;
  int device = 0;
  if (cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll) != cudaSuccess || count == 0) {
    cudaGetLastError();
    throw Error("OpenGL runs on " + std::string(gl::renderer_name()) + ", which CUDA cannot share buffers with");
  }
  return device;
}

void* share(GLuint buffer) {
  cudaGraphicsResource_t resource = nullptr;
  if (const cudaError_t status = cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone);
      status != cudaSuccess) {
    if (status == cudaErrorMemoryAllocation) cuda::check(status, "sharing a buffer with OpenGL");
    cudaGetLastError();
    throw Error(std::string("CUDA cannot register OpenGL's buffers: ") + cudaGetErrorString(status));
  }
  return resource;
}

void map(Device& device, std::vector<void*> resources) {
  cuda::check(
      cudaGraphicsMapResources(static_cast<int>(resources.size()), handles(resources), device.queue()->stream()),
      "mapping OpenGL's buffers");
}

void* address(void* resource) {
  void* data = nullptr;
  size_t bytes = 0;
  cuda::check(cudaGraphicsResourceGetMappedPointer(&data, &bytes, static_cast<cudaGraphicsResource_t>(resource)),
              "mapping OpenGL's buffers");
  return data;
}

void unmap(Device& device, std::vector<void*> resources) noexcept {
  cuda::succeeded(
      cudaGraphicsUnmapResources(static_cast<int>(resources.size()), handles(resources), device.queue()->stream()));
}

void unshare(void* resource) noexcept {
  cuda::succeeded(cudaGraphicsUnregisterResource(static_cast<cudaGraphicsResource_t>(resource)));
}

}  // namespace inkvis::cuda_gl
#else
namespace inkvis::cuda_gl {

int device_of_context() { throw Error("this build has no CUDA"); }
void* share(GLuint /*buffer*/) { throw Error("this build has no CUDA"); }
void map(Device& /*device*/, std::vector<void*> /*resources*/) { throw Error("this build has no CUDA"); }
void* address(void* /*resource*/) { throw Error("this build has no CUDA"); }
void unmap(Device& /*device*/, std::vector<void*> /*resources*/) noexcept {}
void unshare(void* /*resource*/) noexcept {}

}  // namespace inkvis::cuda_gl
#endif
