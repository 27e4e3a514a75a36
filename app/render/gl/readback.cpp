#include "render/gl/readback.hpp"

namespace inkvis::gl {

std::span<const uint32_t> Readback::read(const Framebuffer& source) {
  Slot& slot = slots_[turn_++ % slots_.size()];
  if (const size_t count = static_cast<size_t>(source.width()) * source.height(); slot.pixels.size() != count) {
    constexpr GLbitfield kAccess = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    const auto bytes = static_cast<GLsizeiptr>(count * sizeof(uint32_t));
    slot = {Object(Kind::buffer)};
    glNamedBufferStorage(slot.buffer, bytes, nullptr, kAccess | GL_CLIENT_STORAGE_BIT);
    const void* mapped = glMapNamedBufferRange(slot.buffer, 0, bytes, kAccess);
    check("for reading a picture");
    slot.pixels = {static_cast<const uint32_t*>(mapped), count};
  }
  source.bind();
  glBindBuffer(GL_PIXEL_PACK_BUFFER, slot.buffer);
  glReadPixels(0, 0, source.width(), source.height(), GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glFinish();
  return slot.pixels;
}

}  // namespace inkvis::gl
