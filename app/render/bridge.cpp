#include "render/bridge.hpp"

#include <algorithm>

#include "render/interop.hpp"

namespace inkvis {
namespace {

constexpr size_t kStagingBytes = 32 << 20;

}  // namespace

Bridge::Bridge(const MachineOptions& options) : memory_limit_(options.memory_limit) {
  int device = 0;
  try {
    if (options.backend != "cpu") device = interop::device_of_context();
  } catch (const Error& error) {
    copy_reason_ = error.what();
  }
  chosen_ = choose_backend(options, device);
  staging_ = Buffer(backend().staging_memory());
  if (!backend().on_gpu()) copy_reason_ = "the CPU back end is in use";
  if (options.host_copy) copy_reason_ = "--host-copy was given";
  if (!copy_reason_.empty()) return;

  interop_ = true;
  try {
    SharedBuffers trial(*this, 1);
    trial.reserve(0, 1);
    SharedBuffers::Access(trial).data<void>(0);
  } catch (const Error& error) {
    give_up_interop(error.what());
  }
}

void Bridge::give_up_interop(std::string reason) {
  interop_ = false;
  copy_reason_ = std::move(reason);
}

void Bridge::copy_to_gl(GLuint buffer, const std::byte* from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kStagingBytes) {
    const size_t size = std::min(kStagingBytes, bytes - done);
    if (backend().on_gpu()) backend().copy(staging_.reserve_for<std::byte>(kStagingBytes), from + done, size);
    glNamedBufferSubData(buffer, static_cast<GLintptr>(done), static_cast<GLsizeiptr>(size),
                         backend().on_gpu() ? staging_.data() : from + done);
  }
}

void Bridge::copy_from_gl(std::byte* to, GLuint buffer, size_t bytes) {
  glGetNamedBufferSubData(buffer, 0, static_cast<GLsizeiptr>(bytes), staging_.reserve_for<std::byte>(bytes));
  backend().copy(to, staging_.data(), bytes);
}

SharedBuffers::SharedBuffers(Bridge& bridge, size_t count) : bridge_(bridge) {
  while (entries_.size() < count) entries_.push_back({.mirror = Buffer(bridge.backend().memory())});
}

SharedBuffers::~SharedBuffers() {
  for (void* resource : resources()) interop::unshare(resource);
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
  if (entry.resource != nullptr) interop::unshare(std::exchange(entry.resource, nullptr));
  entry.size = 0;
  entry.object = {};
  entry.mirror.clear();
}

bool SharedBuffers::reserve(size_t buffer, size_t bytes) {
  Entry& entry = entries_[buffer];
  if (bytes <= entry.size) return false;
  release(buffer);
  entry.object = gl::Object(gl::Kind::buffer);
  glNamedBufferStorage(entry.object, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_STORAGE_BIT);
  gl::check("for a buffer");
  try {
    if (bridge_.interop()) entry.resource = interop::share(entry.object);
  } catch (const TooLarge&) {
    throw;
  } catch (const Error& error) {
    bridge_.give_up_interop(error.what());
  }
  if (entry.resource == nullptr) entry.mirror.reserve(bytes);
  entry.size = bytes;
  return true;
}

void* SharedBuffers::data(size_t buffer) {
  const Entry& entry = entries_[buffer];
  if (entry.resource == nullptr) return entry.mirror.data();
  if (!mapped_) interop::map(bridge_.backend(), resources());
  mapped_ = true;
  return interop::address(entry.resource);
}

void SharedBuffers::unmap() noexcept {
  if (std::exchange(mapped_, false)) interop::unmap(bridge_.backend(), resources());
}

void SharedBuffers::Access::receive(size_t buffer, size_t bytes) const {
  const Entry& entry = buffers_.entries_[buffer];
  if (entry.resource == nullptr) buffers_.bridge_.copy_from_gl(entry.mirror.data(), entry.object, bytes);
}

void SharedBuffers::Access::publish(size_t buffer, size_t bytes) const {
  const Entry& entry = buffers_.entries_[buffer];
  if (entry.resource == nullptr) buffers_.bridge_.copy_to_gl(entry.object, entry.mirror.data(), bytes);
}

}  // namespace inkvis
