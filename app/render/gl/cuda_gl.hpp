// CUDA's side of sharing OpenGL buffers. In a build without CUDA, each function throws or does nothing.
#pragma once

#include <vector>

#include "inkvis/device/device.hpp"
#include "render/gl/objects.hpp"

namespace inkvis::cuda_gl {

/// The CUDA device that runs the current OpenGL context. Throws Error, with the reason, if none does.
int device_of_context();

/// These throw Error.
void* share_buffer(GLuint buffer);
/// The same for a 2D texture of RGBA bytes, which CUDA will only ever write whole.
void* share_texture(GLuint texture);
/// Enqueues a copy from the device's memory. OpenGL's later commands wait for it.
void fill_texture(Device& device, void* resource, const uint32_t* colours, int width, int height);
void map(Device& device, std::vector<void*> resources);
void* address(void* resource);

/// Lets CUDA copy to host memory at full speed. Returns false where it cannot, which is only slower.
bool pin(void* memory, size_t bytes) noexcept;
void unpin(void* memory) noexcept;

void unmap(Device& device, std::vector<void*> resources) noexcept;
/// Must come before the buffer is deleted.
void unshare(void* resource) noexcept;

}  // namespace inkvis::cuda_gl
