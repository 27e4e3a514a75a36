// Rows of an HDF5 data set whose values lie in chunks. Only those that a crop box touches are decoded, and
// deflated ones on all cores, outside HDF5's lock.
#pragma once

#include "volume/hdf/objects.hpp"

namespace inkvis::io::hdf {

/// Along time, z, y, x and components.
using Index5 = std::array<uint64_t, 5>;

struct Array {
  Object data;
  Index5 shape{};
  /// Which of the five axes the data set has. The others have the size 1.
  std::vector<int> axes;
};

std::unique_ptr<RowReader> read_slabs(const Array& array, uint64_t step);

}  // namespace inkvis::io::hdf
