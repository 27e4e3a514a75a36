// A grid of bits in host memory, for samples and cells that are hidden.
#pragma once

#include <bit>
#include <vector>

#include "inkvis/core/bit_grid.hpp"

namespace inkvis {

class BitGrid {
 public:
  /// All clear. Throws TooLarge.
  explicit BitGrid(Extent extent);

  Extent extent() const { return extent_; }
  BitGridView view() const { return {words_.data(), extent_}; }
  const std::vector<uint32_t>& words() const { return words_; }
  bool operator[](Int3 at) const { return view()[at]; }
  uint64_t count() const;

  void set(Int3 at) { words_[view().word_of(at)] |= 1U << at.x % 32; }
  /// Sets those that are set in the words of another grid of this extent.
  void set_all(const std::vector<uint32_t>& words) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= words[i];
  }
  /// Sets those that are clear, and clears the others.
  void invert();
  /// Taking this as a grid of cells, sets each one that has a corner among `samples`, whose extent is the same.
  void set_touching(const BitGrid& samples);

  /// Taking this as a grid of cells: the samples all of whose cells are set.
  BitGrid enclosed_samples() const;

  /// Calls `visit(at)` for each bit that is set.
  template <class Visit>
  void for_each_set(Visit visit) const {
    const Extent words{static_cast<int>(view().row_words()), extent_.y, extent_.z};
    for (size_t i = 0; i < words_.size(); ++i) {
      if (words_[i] == 0) continue;
      const Int3 word = position_of(i, words);
      for (uint32_t bits = words_[i]; bits != 0; bits &= bits - 1)
        visit(Int3{32 * word.x + std::countr_zero(bits), word.y, word.z});
    }
  }

 private:
  Extent extent_;
  std::vector<uint32_t> words_;
};

}  // namespace inkvis
