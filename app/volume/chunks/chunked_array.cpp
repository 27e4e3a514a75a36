#include "volume/chunks/chunked_array.hpp"

#include "volume/row_source.hpp"

namespace inkvis::io {

size_t ChunkedArray::chunk_bytes() const {
  if (chunk.size() != shape.size() || std::ranges::count(chunk, 0) != 0)
    fail_damaged("the shape of its chunks does not suit its {} dimensions", shape.size());
  uint64_t bytes = size_of(type);
  for (const uint64_t side : chunk) bytes = product({bytes, side});
  return checked_piece(bytes);
}

Index run_of(const Index& shape, size_t value_size) {
  Index run(shape.size(), 1);
  uint64_t room = (1 << 20) / value_size;
  // Beyond a slice, a run would take in much that a crop does not need.
  for (size_t taken = 0; taken < std::min<size_t>(shape.size(), 3) && room > 0; ++taken) {
    const size_t i = shape.size() - 1 - taken;
    run[i] = std::clamp<uint64_t>(shape[i], 1, room);
    room = run[i] < shape[i] || (taken == 1 && shape.back() > 4) ? 0 : room / run[i];
  }
  return run;
}

void load_from_runs(ChunkedArray& array, const BytesOpener& bytes, uint64_t offset, uint64_t record_bytes) {
  array.chunk = run_of(array.shape, size_of(array.type));
  Index strides(array.shape.size());
  uint64_t stride = size_of(array.type);
  for (size_t i = strides.size(); i-- > 0; stride = product({stride, array.shape[i]})) strides[i] = stride;
  if (record_bytes != 0) strides[0] = record_bytes, array.chunk[0] = 1;
  // The offset after the last value before `end`.
  const auto end_of = [=, size = size_of(array.type)](const Index& end) {
    uint64_t last = offset;
    for (size_t i = 0; i < end.size(); ++i) last = sum({last, product({end[i] - 1, strides[i]})});
    return last + size;
  };
  if (std::ranges::count(array.shape, 0) == 0) bytes()->require(end_of(array.shape));
  array.load = [=, shape = array.shape, run = array.chunk, size = array.chunk_bytes()](
                   const Index& place, ChunkDecoder& decoder, const Progress&) {
    uint64_t start = offset;
    Index end(shape.size());
    for (size_t i = 0; i < shape.size(); ++i) {
      start += place[i] * run[i] * strides[i];
      end[i] = std::min((place[i] + 1) * run[i], shape[i]);
    }
    const std::span out(decoder.input().reserve_for<std::byte>(size), size);
    bytes()->read(start, out.first(end_of(end) - start));
    return out;
  };
}

}  // namespace inkvis::io
