// Turns a run of pictures into patches: quick and lossy ones for what has changed, and exact ones when there is time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "serve/messages.hpp"

namespace inkvis::serve {

/// It works in cells of the picture. Each result is to be drawn over all earlier ones. A `budget` is in bytes.
class PictureCoder {
 public:
  /// The cells that differ from the picture before, as well as the budget allows. They pass it by at most a quarter,
  /// unless they are at their coarsest. Rows run from the bottom up, red is the lowest byte, and the highest is
  /// ignored. The picture must last until the next such call has returned.
  std::vector<Patch> changes(std::span<const uint32_t> picture, int width, int height, size_t budget);

  bool is_exact() const;
  /// Exact patches for some of the cells that are not, and for at least one.
  std::vector<Patch> refinement(size_t budget);

  int width() const { return width_; }
  int height() const { return height_; }

 private:
  enum class Cell : uint8_t { exact, lossy, changed };

  int columns() const;
  bool has_changed(int column, int row) const;
  /// Patches without bytes, of up to `longest` neighbours in a row, for the first `most` cells of a kind.
  std::vector<Patch> runs_of(Cell kind, size_t longest, size_t most) const;
  void mark(std::span<const Patch> patches, Cell kind);
  /// Returns their bytes in all. A quality of 0 is exact.
  size_t encode(std::span<Patch> patches, int shrink, int quality) const;

  int width_ = 0, height_ = 0;
  std::span<const uint32_t> picture_, earlier_;
  std::vector<Cell> cells_;
  /// The place on the ladder of qualities that suited the last picture.
  size_t rung_ = 0;
  /// Of the exact patches that were made last.
  size_t bytes_per_cell_ = 4096;
};

}  // namespace inkvis::serve
