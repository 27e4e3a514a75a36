// Reads the selected samples of a chunked source, decoding each chunk as seldom as its cache allows.
#pragma once

#include "volume/assemble.hpp"
#include "volume/chunks/chunked_grid.hpp"

namespace inkvis::io {

/// Chunks are decoded straight into the layers that are asked for. What they hold of later layers waits in the cache.
class TileAssembler {
 public:
  /// All three must outlive it.
  TileAssembler(const RowSource& source, const Subset& subset, Progress& progress)
      : source_(source), grid_(*source.chunks), subset_(subset), progress_(progress) {}

  /// For the cache and all scratch memory. One chunk is held however large it is.
  void allow(uint64_t bytes) { room_ = bytes; }
  /// Writes `count` layers of the subset, from `first`.
  void read(int first, int count, const Layers& wanted);
  /// The first layer from `layer` on that shares no chunk with those before `layer`, or nearly none if it is binned.
  int next_seam(int layer) const;
  bool has_rounded() const { return has_rounded_; }

 private:
  /// Writes the layers from `first` up to `end`, with scratch memory of `room` bytes.
  void produce(int first, int end, const Layers& layers, uint64_t room);
  /// Of a tile that has been read.
  void convert(Tile tile, const std::byte* values, const Layers& layers);

  const RowSource& source_;
  const ChunkedGrid& grid_;
  const Subset& subset_;
  Progress& progress_;
  /// Until more is allowed.
  uint64_t room_ = uint64_t{512} << 20;
  /// The layers from `cached_` up to `cached_end_`.
  Buffer cache_;
  int cached_ = 0, cached_end_ = 0;
  bool has_rounded_ = false;
};

}  // namespace inkvis::io
