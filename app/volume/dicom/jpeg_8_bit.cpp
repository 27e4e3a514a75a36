// Baseline JPEG, through libjpeg.
// clang-format off
#include <cstdio>
extern "C" {
#include <jpeglib.h>
#include <jerror.h>
}
// clang-format on

#include "volume/dicom/jpeg_decoder.hpp"

namespace inkvis::io::dicom {

void decode_jpeg_8_bit(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  JpegDecoder<JSAMPLE>(in, shape).decode(out);
}

}  // namespace inkvis::io::dicom
