// Large copies between a GPU and ordinary host memory.
#pragma once

#include "inkvis/device/device.hpp"

namespace inkvis {

/// The driver would take such memory through a pinned block on one thread, at a fraction of the bus's speed. Here all
/// of the CPU's threads fill or empty one block while the other crosses. Both copies return when they are done.
class StagedCopier {
 public:
  /// Both must outlive it.
  StagedCopier(Device& gpu, Device& cpu) : gpu_(gpu), cpu_(cpu), blocks_(gpu.staging_memory()) {}

  void upload(void* to, const void* from, size_t bytes);
  void download(void* to, const void* from, size_t bytes);

 private:
  /// The one that carries the bytes from that offset.
  std::byte* block_for(size_t offset);

  Device& gpu_;
  Device& cpu_;
  Buffer blocks_;
};

}  // namespace inkvis
