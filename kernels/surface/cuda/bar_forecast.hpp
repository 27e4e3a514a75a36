// What earlier extractions tell of the next one by bars: how much room to launch for, and whether bars pay at all.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace inkvis::cuda {

class BarForecast {
 public:
  /// Each unused place costs an empty block, and one too few a second run. Several surfaces may be taking turns.
  uint64_t room() const {
    const uint32_t most = std::ranges::max(recent_);
    return most + most / 2 + kLeastRoom;
  }

  void note_bars(uint32_t active) { recent_[turn_++ % recent_.size()] = active; }

  /// Specks have few cells to a bar, so that a list of cells is both smaller and quicker.
  bool is_too_sparse(const void* samples) const { return samples == sparse_samples_; }

  /// It holds for that volume until a surface has `enough_cells`.
  void note_too_sparse(const void* samples, uint64_t enough_cells) {
    sparse_samples_ = samples;
    enough_cells_ = enough_cells;
  }

  void note_cells(uint64_t active) {
    if (active >= enough_cells_) sparse_samples_ = nullptr;
  }

 private:
  static constexpr uint64_t kLeastRoom = 1024;

  std::array<uint32_t, 16> recent_{};
  size_t turn_ = 0;
  const void* sparse_samples_ = nullptr;
  uint64_t enough_cells_ = 0;
};

}  // namespace inkvis::cuda
