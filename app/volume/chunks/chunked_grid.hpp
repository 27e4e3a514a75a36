// One time step of a chunked array, seen as x, y, z and components. Only the chunks that a box touches are read.
#pragma once

#include "volume/chunks/chunked_array.hpp"
#include "volume/row_source.hpp"

namespace inkvis::io {

/// Which of an array's dimensions has each role, or -1 for none. Any others are taken at index 0.
struct Roles {
  Int3 space{-1, -1, -1};
  int component = -1;
  int time = -1;
};

/// The components from `first` on, of the samples in `box`.
struct Tile {
  Box box;
  int first = 0, components = 1;
};

/// Any number of threads may use one at once.
class ChunkedGrid {
 public:
  /// Where one component's slice `z` of a tile starts. Its rows lie back to back.
  using Target = std::function<std::byte*(int component, int z)>;

  /// `step` is the index along the dimension of time.
  ChunkedGrid(ChunkedArray array, Roles roles, uint64_t step);

  const ChunkedArray& array() const { return array_; }
  /// Of a chunk, within the grid's.
  Extent chunk() const;

  /// Decodes on as many cores as `room` bytes have scratch memory for, and writes in this computer's byte order.
  /// `on_chunk` is told the share that is done.
  void read(Tile tile, const Target& target, uint64_t room, const Progress& progress,
            const std::function<void(double)>& on_chunk = {}) const;
  /// The same into `buffer`, with one component after another.
  void read(Tile tile, Buffer& buffer, uint64_t room, const Progress& progress) const;

  /// Cuts `tile` into tiles of whole rows, which fit in `room` bytes and share as few chunks as that allows. Their
  /// sides are multiples of `block`, as its own are.
  std::vector<Tile> cut(Tile tile, Int3 block, uint64_t room) const;

 private:
  /// Along x, y, z and the components.
  using Four = std::array<uint64_t, 4>;

  /// `values` is null for a chunk that is absent.
  void scatter(const std::byte* values, const Four& corner, const Four& low, const Four& end,
               const Target& target) const;

  ChunkedArray array_;
  size_t chunk_bytes_;
  std::array<int, 4> dimensions_;
  Four sides_{1, 1, 1, 1}, strides_{};
  /// Of the step: its chunks' place, and where it starts in each.
  Index place_;
  size_t start_ = 0;
};

/// Fills in the source's type, extent, components and readers.
void attach_chunks(RowSource& source, ChunkedArray array, Roles roles, uint64_t step, const Progress& progress);

/// All of an array of one dimension.
std::vector<double> values_of(ChunkedArray array, const Progress& progress);

}  // namespace inkvis::io
