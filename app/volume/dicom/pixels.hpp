// The stored values of a DICOM file's frames, in any transfer syntax.
#pragma once

#include "volume/dicom/codecs.hpp"
#include "volume/dicom/file.hpp"

namespace inkvis::io::dicom {

/// A file whose pixel attributes have been checked against each other and against its size.
class Image {
 public:
  explicit Image(File file);

  const File& file() const { return file_; }
  const FrameShape& shape() const { return shape_; }
  Stored type() const { return type_; }
  size_t frames() const { return frames_; }

  /// Fills `out` with the frame's interleaved values, cleared of unused bits. `bytes` is from `file().open()`.
  void decode(Bytes& bytes, size_t frame, std::span<std::byte> out) const;

 private:
  void check_pixels();
  void find_frames();
  void read_native(Bytes& bytes, size_t frame, std::span<std::byte> out) const;

  File file_;
  FrameShape shape_;
  Stored type_ = Stored::uint8;
  size_t frames_ = 1, bits_allocated_ = 0, bits_stored_ = 0, unused_low_bits_ = 0;
  /// Each compressed frame's first fragment, and then the count of fragments.
  std::vector<size_t> first_fragments_;
};

}  // namespace inkvis::io::dicom
