// Writes the triangles of a surface net. Only .cu files may include this.
#pragma once

#include "inkvis/device/scanner.hpp"
#include "inkvis/labels/restoring.hpp"

namespace inkvis::labelling {

/// It waits for earlier work.
uint64_t count_triangles(Device& device, const NetView& net, const Spotter& spotter);

/// Triangles do not depend on where the nodes are. So a GPU writes them on a stream of their own, while it restores
/// volumes with kernels that are too short to keep it busy.
class TriangleEmitter {
 public:
  explicit TriangleEmitter(Device& device)
      : beside_(device.on_gpu() ? device.sibling() : nullptr), device_(beside_ ? *beside_ : device) {}

  /// The nodes must be complete, and stay until `wait`.
  void start(const NetView& net, const WallSpan& walls);
  void wait() { device_.wait(); }

 private:
  std::unique_ptr<Device> beside_;
  Device& device_;
  Scanner scanner_{device_};
};

}  // namespace inkvis::labelling
