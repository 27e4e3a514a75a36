// One bit for each sample or cell of a grid.
#pragma once

#include "inkvis/core/volume_view.hpp"

namespace inkvis {

/// Owns nothing. x runs fastest, and each row starts a new word. A cell goes by its first corner.
struct BitGridView {
  const uint32_t* words = nullptr;
  Extent extent;

  INKVIS_HD uint64_t row_words() const { return divide_up<uint64_t>(extent.x, 32); }
  INKVIS_HD uint64_t word_of(Int3 at) const {
    return (static_cast<uint64_t>(at.z) * extent.y + at.y) * row_words() + at.x / 32;
  }
  INKVIS_HD bool operator[](Int3 at) const { return (words[word_of(at)] >> at.x % 32 & 1) != 0; }
};

}  // namespace inkvis
