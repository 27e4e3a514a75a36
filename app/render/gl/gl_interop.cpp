#include "render/gl/gl_interop.hpp"

#include <algorithm>

#include "render/gl/cuda_gl.hpp"

namespace inkvis {
namespace {

/// Null if results go through the host, which they do from the first refusal on.
void* try_sharing(GlInterop& interop, void* (*share)(GLuint), GLuint object) try {
  return interop.is_direct() ? share(object) : nullptr;
} catch (const TooLarge&) {
  throw;
} catch (const Error& error) {
  interop.give_up_sharing(error.what());
  return nullptr;
}

}  // namespace

GlInterop::GlInterop(const MachineOptions& options) {
  int context_gpu = 0;
  try {
    if (options.backend != "cpu") context_gpu = cuda_gl::device_of_context();
  } catch (const Error& error) {
    copy_reason_ = error.what();
  }
  chosen_ = choose_device(options, context_gpu);
  if (device().on_gpu()) ring_.emplace(device());
  if (copy_reason_.empty() && device().info().ordinal != context_gpu) copy_reason_ = "OpenGL runs on another GPU";
  if (!device().on_gpu()) copy_reason_ = "the CPU back end is in use";
  if (options.host_copy) copy_reason_ = "--host-copy was given";
  if (!copy_reason_.empty()) return;

  is_direct_ = true;
  try {
    SharedBuffers trial(*this, 1, device().overhead_memory());
    trial.reserve(0, 1);
    SharedBuffers::Access(trial).data<void>(0);
  } catch (const Error& error) {
    give_up_sharing(error.what());
  }
}

void GlInterop::give_up_sharing(std::string reason) {
  is_direct_ = false;
  copy_reason_ = std::move(reason);
}

void GlInterop::copy_to_buffer(GLuint buffer, const std::byte* from, size_t bytes) {
  if (!ring_ && bytes > 0) return glNamedBufferSubData(buffer, 0, static_cast<GLsizeiptr>(bytes), from);
  for (size_t done = 0; done < bytes; done += UploadRing::kPartBytes) {
    const size_t size = std::min(UploadRing::kPartBytes, bytes - done);
    ring_->pass(from + done, size, [&](GLuint part) {
      glCopyNamedBufferSubData(part, buffer, 0, static_cast<GLintptr>(done), static_cast<GLsizeiptr>(size));
    });
  }
}

void GlInterop::copy_to_texture(GLuint texture, const uint32_t* from, int width, int height) {
  if (!ring_) return glTextureSubImage2D(texture, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, from);
  const size_t row_bytes = width * sizeof(uint32_t);
  const auto most_rows = static_cast<int>(UploadRing::kPartBytes / row_bytes);
  for (int first = 0; first < height; first += most_rows) {
    const int rows = std::min(most_rows, height - first);
    ring_->pass(from + static_cast<size_t>(first) * width, rows * row_bytes, [&](GLuint part) {
      glBindBuffer(GL_PIXEL_UNPACK_BUFFER, part);
      glTextureSubImage2D(texture, 0, 0, first, width, rows, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
      glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    });
  }
}

SharedBuffers::SharedBuffers(GlInterop& interop, size_t count, const Memory& memory) : interop_(interop) {
  while (entries_.size() < count)
    entries_.push_back({.share = BudgetShare(memory.budget, memory.use), .mirror = Buffer(memory)});
}

SharedBuffers::~SharedBuffers() {
  for (void* resource : resources()) cuda_gl::unshare(resource);
}

std::vector<void*> SharedBuffers::resources() const {
  std::vector<void*> all;
  for (const Entry& entry : entries_) {
    if (entry.resource != nullptr) all.push_back(entry.resource);
  }
  return all;
}

void SharedBuffers::release(size_t buffer) {
  Entry& entry = entries_[buffer];
  unmap();
  if (entry.resource != nullptr) cuda_gl::unshare(std::exchange(entry.resource, nullptr));
  entry.size = 0;
  entry.object = {};
  entry.share.clear();
  entry.mirror.clear();
}

bool SharedBuffers::reserve(size_t buffer, size_t bytes) {
  Entry& entry = entries_[buffer];
  if (bytes <= entry.size) return false;
  release(buffer);
  if (interop_.is_direct()) entry.share.reset(bytes);
  entry.object = gl::Object(gl::Kind::buffer);
  glNamedBufferStorage(entry.object, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_STORAGE_BIT);
  gl::check("for a buffer");
  entry.resource = try_sharing(interop_, cuda_gl::share_buffer, entry.object);
  if (entry.resource == nullptr) {
    entry.share.clear();
    entry.mirror.reserve(bytes);
  }
  entry.size = bytes;
  return true;
}

void* SharedBuffers::map(size_t buffer) {
  const Entry& entry = entries_[buffer];
  if (entry.resource == nullptr) return entry.mirror.data();
  if (!mapped_) cuda_gl::map(interop_.device(), resources());
  mapped_ = true;
  return cuda_gl::address(entry.resource);
}

void SharedBuffers::unmap() noexcept {
  if (std::exchange(mapped_, false)) cuda_gl::unmap(interop_.device(), resources());
}

void SharedBuffers::publish(size_t buffer, size_t bytes) {
  const Entry& entry = entries_[buffer];
  if (entry.resource == nullptr) interop_.copy_to_buffer(entry.object, entry.mirror.data(), bytes);
}

void SharedPicture::unshare() noexcept {
  if (resource_ != nullptr) cuda_gl::unshare(std::exchange(resource_, nullptr));
}

void SharedPicture::fill(const uint32_t* colours, int width, int height) {
  if (width != framebuffer_.width() || height != framebuffer_.height()) {
    unshare();
    framebuffer_.resize(width, height);
    resource_ = try_sharing(interop_, cuda_gl::share_texture, framebuffer_.texture());
  }
  if (resource_ == nullptr) return interop_.copy_to_texture(framebuffer_.texture(), colours, width, height);
  cuda_gl::fill_texture(interop_.device(), resource_, colours, width, height);
}

}  // namespace inkvis
