// How a back end's results reach OpenGL's buffers.
#pragma once

#include "render/gl.hpp"
#include "session/machine.hpp"

namespace inkvis {

/// The device that goes with the current OpenGL context.
class GlInterop {
 public:
  /// Takes the CUDA device behind the context, and tries sharing a buffer with it.
  explicit GlInterop(const MachineOptions& options);

  Device& device() const { return *chosen_.device; }
  const std::string& fallback_reason() const { return chosen_.fallback_reason; }

  /// Whether kernels write straight into OpenGL's buffers.
  bool is_direct() const { return is_direct_; }
  /// Why not.
  const std::string& copy_reason() const { return copy_reason_; }
  /// Copies through the host from now on.
  void give_up_sharing(std::string reason);

  /// For the host-copy path. They return when they are done.
  void copy_to_gl(GLuint buffer, const std::byte* from, size_t bytes);
  void copy_from_gl(std::byte* to, GLuint buffer, size_t bytes);

 private:
  ChosenDevice chosen_;
  bool is_direct_ = false;
  std::string copy_reason_;
  Buffer staging_;
};

/// OpenGL buffers that the back end reads and writes: mapped with interop, and otherwise mirrored in its own memory.
class SharedBuffers {
 public:
  /// They count against the budget as `memory` does, which is one of the device's two.
  SharedBuffers(GlInterop& interop, size_t count, const Memory& memory);
  ~SharedBuffers();

  /// While one lives, only the back end may touch the buffers.
  class Access {
   public:
    explicit Access(SharedBuffers& buffers) : buffers_(buffers) {}
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access() { buffers_.unmap(); }

    /// The first call maps all the buffers at once. Pointers hold until a buffer grows.
    template <class T>
    T* data(size_t buffer) const {
      return static_cast<T*>(buffers_.data(buffer));
    }
    /// Lets the back end see the first bytes, as OpenGL wrote them.
    void receive(size_t buffer, size_t bytes) const;
    /// Lets OpenGL see the first bytes, as the back end wrote them.
    void publish(size_t buffer, size_t bytes) const;

   private:
    SharedBuffers& buffers_;
  };

  /// Returns whether it had to grow, which drops its contents. Throws TooLarge.
  bool reserve(size_t buffer, size_t bytes);
  void release(size_t buffer);
  size_t size(size_t buffer) const { return entries_[buffer].size; }
  GLuint id(size_t buffer) const { return entries_[buffer].object; }

 private:
  struct Entry {
    gl::Object object;
    size_t size = 0;
    /// CUDA's handle, while it is registered.
    void* resource = nullptr;
    /// For OpenGL's own storage while it is registered; the mirror counts itself.
    BudgetShare share;
    Buffer mirror;
  };

  void* data(size_t buffer);
  void unmap() noexcept;
  std::vector<void*> resources() const;

  GlInterop& interop_;
  std::vector<Entry> entries_;
  bool mapped_ = false;
};

}  // namespace inkvis
