// The primitive alone: of a plain array, keep the odd elements.
#pragma once

#include <cstdint>

#include "inkvis/compaction/array_recipe.hpp"
#include "inkvis/core/portable.hpp"

namespace inkvis::lab {

struct alignas(16) WideElement {
  uint64_t low, high;
};

struct IsOdd {
  template <class T>
  INKVIS_HD bool operator()(T element) const {
    return (element & 1) != 0;
  }
  INKVIS_HD bool operator()(const WideElement& element) const { return (element.low & 1) != 0; }
};

/// An input is followed by zeros up to a multiple of this many elements.
inline constexpr uint64_t kArrayPadding = 16;

/// In the device's memory. `output` has room for every element.
template <class T>
struct Array {
  const T* input;
  T* output;
  uint64_t size;
};

struct AnyArray : Array<void> {
  /// In bytes: one of kElementWidths.
  uint32_t width;

  template <class Visitor>
  auto visit(Visitor visitor) const {
    switch (width) {
      case 1: return visitor(as<uint8_t>());
      case 2: return visitor(as<uint16_t>());
      case 4: return visitor(as<uint32_t>());
      case 8: return visitor(as<uint64_t>());
      default: return visitor(as<WideElement>());
    }
  }

 private:
  template <class T>
  Array<T> as() const {
    return {static_cast<const T*>(input), static_cast<T*>(output), size};
  }
};

/// One strategy, with its scratch memory.
class ArraySelector {
 public:
  virtual ~ArraySelector() = default;
  /// Allocates what it needs, and returns its size in bytes.
  virtual uint64_t prepare(const AnyArray& array) = 0;
  /// Returns how many elements it kept, and so has waited.
  virtual uint64_t select(const AnyArray& array) = 0;
};

}  // namespace inkvis::lab
