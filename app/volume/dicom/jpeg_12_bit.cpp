// Extended JPEG, through GDCM's 12-bit build of libjpeg, which needs nothing else of GDCM.
// clang-format off
#include <cstdio>
extern "C" {
#include <gdcmjpeg/12/jpeglib.h>
#include <gdcmjpeg/12/jerror.h>
}
// clang-format on

#include "volume/dicom/jpeg_decoder.hpp"

namespace inkvis::io::dicom {

void decode_jpeg_12_bit(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  JpegDecoder<JSAMPLE>(in, shape).decode(out);
}

}  // namespace inkvis::io::dicom
