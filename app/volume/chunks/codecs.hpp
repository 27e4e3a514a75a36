// What is done to a chunk's bytes before they are stored, and undoing it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "inkvis/core/buffer.hpp"
#include "volume/io/stored_type.hpp"

namespace inkvis::io {

struct Codec {
  /// `lz4` is one block after its size, as numcodecs writes it. HDF5's filter has a list of blocks.
  enum class Kind { blosc, zstd, deflate, bzip2, lz4, hdf_lz4, lzf, crc32c, shuffle, delta };

  Kind kind;
  /// Of the values, for `shuffle` and `delta`. The first uses only its size.
  Stored type = Stored::uint8;
};

/// No codec makes `size` bytes longer than this.
inline uint64_t most_stored_bytes(uint64_t size) { return size + size / 8 + (64 << 10); }

/// One thread's scratch memory. What it returns holds until its next use.
class ChunkDecoder {
 public:
  /// For the bytes as they are stored.
  Buffer& input() { return buffers_[0]; }
  /// Undoes `codecs` from the last to the first. `stored` lies in `input`. Reports anything but `size` bytes.
  std::span<std::byte> decode(std::span<const Codec> codecs, std::span<std::byte> stored, size_t size);

 private:
  /// Returns how much of `out` it filled.
  size_t undo(Codec codec, std::span<const std::byte> in, std::span<std::byte> out);

  std::array<Buffer, 2> buffers_;
  std::shared_ptr<void> zstd_;
};

}  // namespace inkvis::io
