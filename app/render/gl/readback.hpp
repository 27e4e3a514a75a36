// Brings whole pictures to the host, many times a second.
#pragma once

#include <array>
#include <span>

#include "render/gl/objects.hpp"

namespace inkvis::gl {

/// The device writes straight into memory that stays mapped, which saves the driver's own copy.
class Readback {
 public:
  /// As Framebuffer::read_colours. The result is valid until the call after the next.
  std::span<const uint32_t> read(const Framebuffer& source);

 private:
  struct Slot {
    Object buffer;
    std::span<const uint32_t> pixels;
  };

  std::array<Slot, 2> slots_;
  size_t turn_ = 0;
};

}  // namespace inkvis::gl
