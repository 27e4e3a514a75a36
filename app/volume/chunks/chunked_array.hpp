// An array of any number of dimensions whose values lie in equal boxes, each of which is read and decoded whole.
#pragma once

#include <functional>

#include "inkvis/core/progress.hpp"
#include "volume/chunks/codecs.hpp"
#include "volume/io/bytes.hpp"

namespace inkvis::io {

/// One number for each dimension, the slowest first.
using Index = std::vector<uint64_t>;

struct ChunkedArray {
  Index shape, chunk;
  Stored type = Stored::uint8;
  bool big_endian = false;
  /// The dimensions as they lie within a chunk, the slowest first. Empty where that is their own order.
  std::vector<size_t> order;
  /// The value of an absent chunk's samples, in this computer's byte order.
  std::array<std::byte, 8> fill{};
  /// Above 0 where chunks come over a network: how many to ask for at once.
  size_t fetchers = 0;
  /// The decoded bytes of the chunk at that place in the grid of chunks, or none if it is absent. Any thread may call
  /// it. Its errors name the chunk.
  std::function<std::span<std::byte>(const Index& place, ChunkDecoder&, const Progress&)> load;

  /// Checks the chunks' shape against the limits.
  size_t chunk_bytes() const;
};

/// A chunk's shape for values that have no chunks of their own: up to a megabyte that lies back to back.
Index run_of(const Index& shape, size_t value_size);

/// Makes chunks of values that lie back to back in `bytes`, given the array's shape and type. Each entry of the first
/// dimension starts `record_bytes` after the one before, unless that is 0. Reports bytes that cannot hold them all.
void load_from_runs(ChunkedArray& array, const BytesOpener& bytes, uint64_t offset, uint64_t record_bytes = 0);

}  // namespace inkvis::io
