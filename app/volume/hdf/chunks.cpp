#include "volume/hdf/chunks.hpp"

#include <fmt/format.h>

#include <map>

namespace inkvis::io::hdf {
namespace {

/// Nothing if one of them needs HDF5 itself.
std::optional<std::vector<Codec>> codecs_for(const std::vector<Object::Filter>& filters, Stored type) {
  using enum Codec::Kind;
  static const std::map<int, Codec::Kind> kKinds{{1, deflate},   {2, shuffle},     {307, bzip2}, {32000, lzf},
                                                 {32001, blosc}, {32004, hdf_lz4}, {32015, zstd}};
  const auto is_ours = [](const Object::Filter& filter) { return kKinds.contains(filter.id); };
  if (std::ranges::all_of(filters, is_ours)) {
    std::vector<Codec> codecs;
    codecs.reserve(filters.size());
    for (const Object::Filter& filter : filters) codecs.push_back({kKinds.at(filter.id), type});
    return codecs;
  }
  for (const Object::Filter& filter : filters) {
    if (filter.is_available) continue;
    fail("it needs HDF5 filter {}{}; set HDF5_PLUGIN_PATH, or run h5repack -f GZIP=4 on it", filter.id,
         filter.name.empty() ? "" : ", " + quote(filter.name));
  }
  return std::nullopt;
}

/// A chunk may have skipped the filters that did not shrink it.
std::vector<Codec> without_skipped(const std::vector<Codec>& codecs, uint32_t skipped) {
  std::vector<Codec> applied;
  for (size_t i = 0; i < codecs.size(); ++i) {
    if ((skipped >> i & 1) == 0) applied.push_back(codecs[i]);
  }
  return applied;
}

}  // namespace

ChunkedArray chunks_of(const Object& data, const std::string& path) {
  ChunkedArray array{.shape = data.shape(), .type = data.type().value(), .big_endian = data.is_big_endian()};
  if (const auto start = data.plain_start(path)) {
    load_from_runs(array, [path] { return open_file(path); }, *start);
    return array;
  }
  const Object::Chunking chunking = data.chunking();
  const auto codecs = chunking.shape.empty() ? std::nullopt : codecs_for(chunking.filters, array.type);
  array.chunk = chunking.shape.empty() ? run_of(array.shape, size_of(array.type)) : chunking.shape;
  array.load = [data, codecs, name = data.name(), shape = array.shape, sides = array.chunk, size = array.chunk_bytes()](
                   const Index& place, ChunkDecoder& decoder, const Progress&) {
    Index corner = place, count = sides;
    for (size_t i = 0; i < place.size(); ++i) {
      corner[i] *= sides[i];
      count[i] = std::min(sides[i], shape[i] - corner[i]);
    }
    std::span<std::byte> values;
    with_file_name(fmt::format("the chunk of {} at ({})", name, fmt::join(corner, ", ")), [&] {
      if (codecs) {
        const auto [stored, skipped] = data.stored_chunk(corner, most_stored_bytes(size), decoder.input());
        if (!stored.empty()) values = decoder.decode(without_skipped(*codecs, skipped), stored, size);
      }
      if (!values.empty()) return;
      // Only the library can tell a chunk that was never written from a damaged list of chunks.
      values = {decoder.input().reserve_for<std::byte>(size), size};
      std::ranges::fill(values, std::byte{});
      data.read(corner, count, sides, values.data());
    });
    return values;
  };
  return array;
}

}  // namespace inkvis::io::hdf
