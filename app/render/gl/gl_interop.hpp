// How a back end's results reach OpenGL's buffers.
#pragma once

#include "render/buffer_set.hpp"
#include "render/gl/upload_ring.hpp"
#include "session/machine.hpp"

namespace inkvis {

/// The device that goes with the current OpenGL context.
class GlInterop {
 public:
  /// Takes the CUDA device behind the context, and tries sharing a buffer with it.
  explicit GlInterop(const MachineOptions& options);

  Device& device() const { return *chosen_.device; }
  const std::string& fallback_reason() const { return chosen_.fallback_reason; }

  /// Whether results reach OpenGL without leaving the GPU.
  bool is_direct() const { return is_direct_; }
  /// Why not.
  const std::string& copy_reason() const { return copy_reason_; }
  /// Copies through the host from now on.
  void give_up_sharing(std::string reason);

  /// For the host-copy path. They return when they have read `from`, which is in the device's memory.
  void copy_to_buffer(GLuint buffer, const std::byte* from, size_t bytes);
  void copy_to_texture(GLuint texture, const uint32_t* from, int width, int height);

 private:
  ChosenDevice chosen_;
  bool is_direct_ = false;
  std::string copy_reason_;
  /// Unset on the CPU, whose memory OpenGL reads for itself.
  std::optional<UploadRing> ring_;
};

/// OpenGL buffers that the back end reads and writes: mapped with interop, and otherwise mirrored in its own memory.
class SharedBuffers final : public BufferSet {
 public:
  /// They count against the budget as `memory` does, which is one of the device's two.
  SharedBuffers(GlInterop& interop, size_t count, const Memory& memory);
  ~SharedBuffers() override;

  bool reserve(size_t buffer, size_t bytes) override;
  void release(size_t buffer) override;
  size_t size(size_t buffer) const override { return entries_[buffer].size; }
  int copies() const override { return interop_.is_direct() ? 1 : 2; }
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

  void* map(size_t buffer) override;
  void unmap() noexcept override;
  void publish(size_t buffer, size_t bytes) override;
  std::vector<void*> resources() const;

  GlInterop& interop_;
  std::vector<Entry> entries_;
  bool mapped_ = false;
};

/// A framebuffer whose colours come from the back end: by interop, and otherwise through the host.
class SharedPicture {
 public:
  explicit SharedPicture(GlInterop& interop) : interop_(interop) {}
  SharedPicture(const SharedPicture&) = delete;
  SharedPicture& operator=(const SharedPicture&) = delete;
  ~SharedPicture() { unshare(); }

  /// `colours` are in the device's memory. With interop it does not wait for them. Throws TooLarge.
  void fill(const uint32_t* colours, int width, int height);
  const gl::Framebuffer& framebuffer() const { return framebuffer_; }

 private:
  void unshare() noexcept;

  GlInterop& interop_;
  gl::Framebuffer framebuffer_;
  /// CUDA's handle, while the texture is registered.
  void* resource_ = nullptr;
};

}  // namespace inkvis
