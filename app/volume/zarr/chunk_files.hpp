// Where an array's chunks lie in a store: each under a key of its own, or many in a shard.
#pragma once

#include "volume/chunks/chunked_array.hpp"
#include "volume/chunks/store.hpp"

namespace inkvis::io::zarr {

/// A shard has an index, with the offset and the length of each of its chunks.
struct Sharding {
  /// How many chunks it has along each dimension.
  Index counts;
  /// The dimensions as the index has them, the slowest first.
  std::vector<size_t> order;
  std::vector<Codec> index_codecs;
  bool is_index_big_endian = false, is_index_first = false;
};

struct ChunkFiles {
  SharedStore store;
  /// A key is the prefix, and then a place's numbers with the separator between them.
  std::string prefix, separator;
  std::vector<Codec> codecs;
  std::optional<Sharding> sharding;
  /// Older writers put slashes in keys without saying so.
  bool may_be_nested = false;
};

/// Sets `load` of an array that has all else.
void load_from(ChunkFiles files, ChunkedArray& array);

}  // namespace inkvis::io::zarr
