#include "render/gl/upload_ring.hpp"

#include "render/gl/cuda_gl.hpp"

namespace inkvis {

UploadRing::~UploadRing() {
  for (const Part& part : parts_) {
    if (part.is_pinned) cuda_gl::unpin(part.mapped);
    glDeleteSync(part.fence);
  }
}

void UploadRing::pass(const void* from, size_t bytes, const std::function<void(GLuint)>& read) {
  Part& part = parts_[turn_++ % parts_.size()];
  if (part.mapped == nullptr) {
    // Asking to read it too keeps it in ordinary, cached memory.
    constexpr GLbitfield kAccess = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    part.buffer = gl::Object(gl::Kind::buffer);
    glNamedBufferStorage(part.buffer, kPartBytes, nullptr, kAccess | GL_CLIENT_STORAGE_BIT);
    part.mapped = glMapNamedBufferRange(part.buffer, 0, kPartBytes, kAccess);
    gl::check("for a buffer");
    part.is_pinned = cuda_gl::pin(part.mapped, kPartBytes);
  }
  if (part.fence != nullptr) glClientWaitSync(part.fence, 0, GL_TIMEOUT_IGNORED);
  device_.copy(part.mapped, from, bytes);
  read(part.buffer);
  glDeleteSync(std::exchange(part.fence, glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)));
  glFlush();
}

}  // namespace inkvis
