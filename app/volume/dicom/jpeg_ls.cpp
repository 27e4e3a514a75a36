// JPEG-LS, through CharLS.
#include <charls/charls.h>

#include "volume/dicom/codecs.hpp"

namespace inkvis::io::dicom {

void decode_jpeg_ls(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  try {
    charls::jpegls_decoder decoder;
    decoder.source(in.data(), in.size());
    decoder.read_header();
    const charls::frame_info frame = decoder.frame_info();
    shape.expect(frame.width, frame.height, frame.component_count, frame.bits_per_sample);
    const bool planar = shape.samples > 1 && decoder.interleave_mode() == charls::interleave_mode::none;
    const size_t value_size = frame.bits_per_sample > 8 ? 2 : 1;
    if (!planar && value_size == shape.value_size) {
      decoder.decode(out.data(), out.size());
      return;
    }
    std::vector<uint8_t> values(shape.values() * value_size);
    decoder.decode(values.data(), values.size());
    const size_t pixels = shape.columns * shape.rows;
    for (size_t i = 0; i < shape.values(); ++i) {
      shape.store(out, planar ? i % pixels * shape.samples + i / pixels : i,
                  value_size == 1 ? values[i] : value_at<uint16_t>(&values[2 * i]));
    }
  } catch (const charls::jpegls_error&) {
    fail_damaged("a JPEG-LS frame is corrupt or ends early");
  }
}

}  // namespace inkvis::io::dicom
