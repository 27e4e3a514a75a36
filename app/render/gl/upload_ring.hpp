// The host-copy path from a GPU to OpenGL, for laptops with two GPUs and for WSL2.
#pragma once

#include <array>

#include "inkvis/device/device.hpp"
#include "render/gl/objects.hpp"

namespace inkvis {

/// Two OpenGL buffers that stay mapped. The GPU writes straight into one while OpenGL still reads the other.
class UploadRing {
 public:
  static constexpr size_t kPartBytes = 4 << 20;

  explicit UploadRing(Device& device) : device_(device) {}
  UploadRing(const UploadRing&) = delete;
  UploadRing& operator=(const UploadRing&) = delete;
  ~UploadRing();

  /// Copies at most kPartBytes from the device's memory, and has `read` give the commands that take them from the start
  /// of a buffer. Throws TooLarge.
  void pass(const void* from, size_t bytes, const std::function<void(GLuint buffer)>& read);

 private:
  struct Part {
    gl::Object buffer;
    void* mapped = nullptr;
    bool is_pinned = false;
    /// Behind the commands that read it last.
    GLsync fence = nullptr;
  };

  Device& device_;
  std::array<Part, 2> parts_;
  size_t turn_ = 0;
};

}  // namespace inkvis
