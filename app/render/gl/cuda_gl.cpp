#include "render/gl/cuda_gl.hpp"

#include "inkvis/core/error.hpp"

#if INKVIS_WITH_CUDA
#include <cuda_gl_interop.h>

#include "inkvis/core/cuda.hpp"

namespace inkvis::cuda_gl {
namespace {

cudaGraphicsResource_t* handles(std::vector<void*>& resources) {
  return reinterpret_cast<cudaGraphicsResource_t*>(resources.data());
}

void check_sharing(cudaError_t status) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorMemoryAllocation) cuda::check(status, "sharing a buffer with OpenGL");
  cudaGetLastError();
  throw Error(std::string("CUDA cannot register OpenGL's buffers: ") + cudaGetErrorString(status));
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

void* share_buffer(GLuint buffer) {
  cudaGraphicsResource_t resource = nullptr;
  check_sharing(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone));
  return resource;
}

void* share_texture(GLuint texture) {
  cudaGraphicsResource_t resource = nullptr;
  check_sharing(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard));
  return resource;
}

void fill_texture(Device& device, void* resource, const uint32_t* colours, int width, int height) {
  map(device, {resource});
  cudaArray_t array = nullptr;
  const size_t row_bytes = width * sizeof(uint32_t);
  cudaError_t status =
      cudaGraphicsSubResourceGetMappedArray(&array, static_cast<cudaGraphicsResource_t>(resource), 0, 0);
  if (status == cudaSuccess) {
    status = cudaMemcpy2DToArrayAsync(array, 0, 0, colours, row_bytes, row_bytes, height, cudaMemcpyDeviceToDevice,
                                      device.queue()->stream());
  }
  unmap(device, {resource});
  cuda::check(status, "copying a picture to OpenGL");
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

bool pin(void* memory, size_t bytes) noexcept {
  return cuda::succeeded(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

void unpin(void* memory) noexcept { cuda::succeeded(cudaHostUnregister(memory)); }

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
void* share_buffer(GLuint /*buffer*/) { throw Error("this build has no CUDA"); }
void* share_texture(GLuint /*texture*/) { throw Error("this build has no CUDA"); }
void fill_texture(Device& /*device*/, void* /*resource*/, const uint32_t* /*colours*/, int /*width*/, int /*height*/) {
  throw Error("this build has no CUDA");
}
void map(Device& /*device*/, std::vector<void*> /*resources*/) { throw Error("this build has no CUDA"); }
void* address(void* /*resource*/) { throw Error("this build has no CUDA"); }
bool pin(void* /*memory*/, size_t /*bytes*/) noexcept { return false; }
void unpin(void* /*memory*/) noexcept {}
void unmap(Device& /*device*/, std::vector<void*> /*resources*/) noexcept {}
void unshare(void* /*resource*/) noexcept {}

}  // namespace inkvis::cuda_gl
#endif
