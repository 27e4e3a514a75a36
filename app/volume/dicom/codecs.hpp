// Decoders for one compressed DICOM frame. Each fills `out` with interleaved little-endian values, reports data that
// does not have the expected shape, and prints nothing.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io::dicom {

struct FrameShape {
  size_t columns = 0, rows = 0, samples = 0, value_size = 0;

  size_t values() const { return columns * rows * samples; }
  /// Reports a frame whose own header gives another size.
  void expect(size_t found_columns, size_t found_rows, size_t found_samples, size_t found_bits) const {
    if (found_columns != columns || found_rows != rows || found_samples != samples || found_bits > 32) {
      fail_damaged("a compressed frame is {}x{}x{}, but the attributes say {}x{}x{}", found_columns, found_rows,
                   found_samples, columns, rows, samples);
    }
  }
  void store(std::span<std::byte> out, size_t index, int64_t value) const {
    if (value_size == 2) {
      memcpy(&out[index * 2], &value, 2);
    } else {
      memcpy(&out[index * value_size], &value, value_size);
    }
  }
  bool operator==(const FrameShape&) const = default;
};

using Codec = void(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out);

Codec decode_rle, decode_jpeg_lossless, decode_jpeg_8_bit, decode_jpeg_12_bit, decode_jpeg_ls, decode_jpeg_2000;

struct JpegFrame {
  /// The second byte of the start-of-frame marker, which names the coding process.
  int marker = 0;
  int precision = 0;
};

JpegFrame jpeg_frame_of(std::span<const uint8_t> in);

}  // namespace inkvis::io::dicom
