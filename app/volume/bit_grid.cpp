#include "volume/bit_grid.hpp"

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {

BitGrid::BitGrid(Extent extent) : extent_(extent) {
  const uint64_t words = view().word_of({0, 0, extent.z});
  if (words * sizeof(uint32_t) > available_host_bytes())
    throw TooLarge("its hidden samples take " + describe_bytes(words * sizeof(uint32_t)) +
                   " to mark; split the volume");
  words_.resize(words);
}

uint64_t BitGrid::count() const {
  uint64_t count = 0;
  for (const uint32_t word : words_) count += std::popcount(word);
  return count;
}

void BitGrid::invert() {
  const size_t row_words = view().row_words();
  const uint32_t in_last = UINT32_MAX >> (32 * row_words - extent_.x);
  for (size_t i = 0; i < words_.size(); ++i) words_[i] ^= (i + 1) % row_words == 0 ? in_last : UINT32_MAX;
}

void BitGrid::set_touching(const BitGrid& samples) {
  const size_t row_words = view().row_words();
  for (int z = 0; z < extent_.z; ++z) {
    for (int y = 0; y < extent_.y; ++y) {
      uint32_t* cells = &words_[view().word_of({0, y, z})];
      for (int corner = 0; corner < 4; ++corner) {
        const Int3 start = lesser(Int3{0, y + corner % 2, z + corner / 2}, extent_ - Int3{1, 1, 1});
        const uint32_t* row = &samples.words_[view().word_of(start)];
        for (size_t i = 0; i < row_words; ++i)
          cells[i] |= row[i] | row[i] >> 1 | (i + 1 < row_words ? row[i + 1] << 31 : 0);
      }
    }
  }
}

BitGrid BitGrid::enclosed_samples() const {
  BitGrid samples(extent_);
  const Int3 last_cell = greater(extent_ - Int3{2, 2, 2}, Int3{});
  for (int z = 0; z < extent_.z; ++z) {
    for (int y = 0; y < extent_.y; ++y) {
      std::vector<uint32_t> row(view().row_words(), ~0U);
      for (int side = 0; side < 4; ++side) {
        const Int3 start = lesser(greater(Int3{0, y - side % 2, z - side / 2}, Int3{}), last_cell);
        for (size_t i = 0; i < row.size(); ++i) row[i] &= words_[view().word_of(start) + i];
      }
      const BitGridView cells{row.data(), extent_};
      for (int x = 0; x < extent_.x; ++x) {
        if (cells[{std::min(x, last_cell.x), 0, 0}] && cells[{std::max(x - 1, 0), 0, 0}]) samples.set({x, y, z});
      }
    }
  }
  return samples;
}

}  // namespace inkvis
