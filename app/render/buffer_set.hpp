// Numbered buffers that a device writes: its own, or ones that it shares with OpenGL.
#pragma once

#include "inkvis/device/device.hpp"

namespace inkvis {

class BufferSet {
 public:
  virtual ~BufferSet() = default;

  /// While one lives, only the device may touch the buffers.
  class Access {
   public:
    explicit Access(BufferSet& buffers) : buffers_(buffers) {}
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access() { buffers_.unmap(); }

    /// The first call maps all the buffers at once. Pointers hold until a buffer grows.
    template <class T>
    T* data(size_t buffer) const {
      return static_cast<T*>(buffers_.map(buffer));
    }
    /// Lets OpenGL see the first bytes, as the device wrote them.
    void publish(size_t buffer, size_t bytes) const { buffers_.publish(buffer, bytes); }

   private:
    BufferSet& buffers_;
  };

  /// Returns whether it had to grow, which drops its contents. Throws TooLarge.
  virtual bool reserve(size_t buffer, size_t bytes) = 0;
  virtual void release(size_t buffer) = 0;
  virtual size_t size(size_t buffer) const = 0;
  /// How many times each byte is held.
  virtual int copies() const { return 1; }

 private:
  virtual void* map(size_t buffer) = 0;
  virtual void unmap() noexcept {}
  virtual void publish(size_t /*buffer*/, size_t /*bytes*/) {}
};

class OwnBuffers final : public BufferSet {
 public:
  OwnBuffers(size_t count, const Memory& memory) {
    while (buffers_.size() < count) buffers_.emplace_back(memory);
  }

  bool reserve(size_t buffer, size_t bytes) override {
    if (bytes <= size(buffer)) return false;
    buffers_[buffer].reserve(bytes);
    return true;
  }
  void release(size_t buffer) override { buffers_[buffer].clear(); }
  size_t size(size_t buffer) const override { return buffers_[buffer].size(); }

 private:
  void* map(size_t buffer) override { return buffers_[buffer].data(); }

  std::vector<Buffer> buffers_;
};

}  // namespace inkvis
