// A header of fixed size whose fields lie at known offsets.
#pragma once

#include <cassert>

#include "volume/row_source.hpp"

namespace inkvis::io {

struct BinaryHeader {
  std::string bytes;
  bool big_endian = false;

  /// Reports a truncated file unless there are `size` bytes.
  void require(size_t size) const {
    if (bytes.size() < size) fail_truncated("it ends within its header of {} bytes", size);
  }

  /// Element `index` of the array at `offset`.
  template <class T>
  T get(size_t offset, size_t index = 0) const {
    assert(offset + (index + 1) * sizeof(T) <= bytes.size());
    return value_at<T>(&bytes[offset + index * sizeof(T)], big_endian);
  }

  template <class T>
  Vec3<T> triple(size_t offset) const {
    return {get<T>(offset, 0), get<T>(offset, 1), get<T>(offset, 2)};
  }
};

}  // namespace inkvis::io
