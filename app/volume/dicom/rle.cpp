// DICOM's run-length encoding (PS3.5, annex G): one PackBits segment for each byte of a pixel, high bytes first.
#include "volume/dicom/codecs.hpp"

namespace inkvis::io::dicom {

void decode_rle(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  constexpr size_t kHeaderSize = 64, kMostSegments = 15;
  const size_t segments = shape.samples * shape.value_size;
  if (in.size() < kHeaderSize || segments > kMostSegments || value_at<uint32_t>(in.data()) != segments) {
    fail_damaged("a run-length frame does not have {} segments", segments);
  }
  for (size_t segment = 0; segment < segments; ++segment) {
    size_t from = value_at<uint32_t>(&in[4 + 4 * segment]);
    const size_t end =
        segment + 1 < segments ? std::min<size_t>(value_at<uint32_t>(&in[8 + 4 * segment]), in.size()) : in.size();
    const auto next = [&] {
      if (from >= end) fail_damaged("a run-length segment ends early");
      return in[from++];
    };
    const size_t significance = segment % shape.value_size;
    for (size_t to = segment - significance + (shape.value_size - 1 - significance); to < out.size();) {
      const auto code = static_cast<int8_t>(next());
      if (code == INT8_MIN) continue;
      const uint8_t repeated = code < 0 ? next() : 0;
      for (int count = std::abs(code) + 1; count > 0 && to < out.size(); --count, to += segments) {
        out[to] = std::byte{code < 0 ? repeated : next()};
      }
    }
  }
}

}  // namespace inkvis::io::dicom
