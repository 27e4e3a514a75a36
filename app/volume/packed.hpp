// Samples that lie back to back in a run of bytes, as most formats store them.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

enum class Role { space, component, time };

struct PackedAxis {
  Role role;
  uint64_t size;
};

struct Packed {
  BytesOpener bytes;
  /// Fastest first. Up to three are in space, and become x, y and z. Axes that share another role count as one, and
  /// must be neighbours.
  std::vector<PackedAxis> axes;
  uint64_t offset = 0;
  bool big_endian = false;

  /// All the values of all steps.
  uint64_t values() const;
};

/// The axes of a grid whose samples each hold `components` values.
std::vector<PackedAxis> grid_axes(Extent extent, uint64_t components = 1);

/// Given `source.type`, fills in its extent, components, steps and reader. Reports bytes that cannot hold all
/// that the axes claim, without reading any.
void attach_packed(RowSource& source, const Packed& packed, const Request& request);

}  // namespace inkvis::io
