// Serves rows from slices that can only be decoded whole.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

class PictureRows : public RowReader {
 public:
  PictureRows(size_t row_bytes, int height) : row_bytes_(row_bytes), height_(height) {}

  void read(Rows rows, std::byte* out) final {
    const size_t size = checked_piece(row_bytes_ * height_);
    if (rows.count == height_) {
      decode(rows.z, {out, size});
      return;
    }
    if (rows.z != held_) decode(rows.z, {picture_.reserve_for<std::byte>(size), size});
    held_ = rows.z;
    memcpy(out, picture_.data() + rows.y * row_bytes_, rows.count * row_bytes_);
  }

 protected:
  virtual void decode(int z, std::span<std::byte> picture) = 0;

 private:
  size_t row_bytes_;
  int height_;
  int held_ = -1;
  Buffer picture_;
};

}  // namespace inkvis::io
